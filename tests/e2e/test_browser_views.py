"""The browser's screen for any view's text: the summary, contention, advice and comparisons."""

from browsed_program import EVENTS, browsed_samples
from made_recording import recording
from terminal_test import TerminalTest

ACCOUNT = 0x7000_0000
WRITES = [("settle", "id", 1, 1, 1000), ("audit", "flags", 1, 1, 1000)]


class ViewTest(TerminalTest):
    def setUp(self):
        """In prec.data, two threads take turns to write to one account."""
        super().setUp()
        first, second = browsed_samples(self, WRITES)
        writes = [first._replace(address=ACCOUNT),
                  second._replace(address=ACCOUNT + 24, tid=2, cpu=1)]
        self.samples = [writes[turn % 2]._replace(time=1000 * turn) for turn in range(200)]
        self.write("prec.data", self.samples)
        self.write("base.data", [*self.samples[::2] * 3, first._replace(sym="removed", start=1)])

    def write(self, name, samples):
        (self.folder / name).write_bytes(recording(samples, events=(*EVENTS, "other")))

    def browse(self, *words, size=(160, 40), **options):
        self.open("--tui", *words, size=size, **options)
        self.see(r"\?: help")

    def see_text_view(self, *words):
        done = self.prep("--stdio", *words)
        notes = [line.removeprefix("prep: ") for line in done.stderr.splitlines()]
        self.see_rows(*done.stdout.splitlines(), *notes)


class Views(ViewTest):
    def test_each_has_a_key_and_can_be_the_first_screen(self):
        for key, options in ("S", ["--summary"]), ("L", ["--contention"]), ("A", ["--advise"]):
            with self.subTest(key):
                self.browse(*options)
                self.see_text_view(*options)
                self.press("q")
                self.see("Enter: unfold")
                self.browse()
                self.press("?")
                self.see(rf"^   {key}  +\w")
                self.press(key)
                self.see_text_view(*options)

    def test_the_name_after_one_view_is_not_taken_for_another(self):
        self.browse("--annotate=settle")
        self.press("A")
        self.see_text_view("--advise")
        self.browse("--advise=nothing")
        self.see("no type called 'nothing'|no such type")

    def test_contention_leads_to_members_and_code(self):
        self.browse("--contention")
        self.press("Enter")
        self.see("names no function or member")
        for line, goal in ((r"account\.id", " id;"), ("at settle", r"movq .*account\.id"),
                           (r"account\.flags", " flags;"), ("at audit", r"movq .*account\.flags")):
            self.press("Tab")
            self.see_cursor_on(line)
            self.press("Enter")
            self.see_cursor_on(goal)
            self.press("Escape")
            self.see("^ Contention")

    def test_contention_leads_to_the_function_of_its_own_binary(self):
        twin = [self.samples[0]._replace(dso="/gone/twin", build_id="ab", address=0)] * 500
        self.write("prec.data", [*twin, *self.samples])
        self.browse("--contention")
        self.press("Tab", "Tab", "Enter")
        self.see_cursor_on(r"movq .*account\.id")

    def test_findings_and_advice_lead_to_what_they_name(self):
        for view, goal in ("--summary", " (id|flags);"), ("--advise", "struct account {"):
            self.browse(view)
            self.press("Tab", "Enter")
            self.see_cursor_on(goal)

    def test_a_zoom_narrows_contention(self):
        self.browse("--sort", "sym")
        self.press("t", "L")
        self.see("only thread")
        self.see("of 100 samples")

    def test_sentences_wrap_to_the_terminal(self):
        self.write("prec.data", [sample._replace(address=0) for sample in self.samples])
        self.browse("--contention")
        self.resize(40, 20)
        self.see(r"^For addresses, record with -e\n'{mem-loads,mem-stores}'\.$")

    def test_the_summary_is_wrapped_afresh_and_loses_no_word(self):
        words = self.prep("--summary").stdout.split()
        self.browse("--summary", size=(70, 40))
        lines = self.expect(lambda lines: words == " ".join(ln.text for ln in lines[2:-1]).split(),
                            "the summary's words")
        fuller = [f"{line.text} {below.text.split()[0]}" for line, below in zip(lines, lines[1:])
                  if below.text.startswith(" " * 9) and not line.text.endswith(".")]
        self.assertGreater(min(map(len, fuller)), 70)

    def test_search_steps_through_the_matches(self):
        self.browse("--contention")
        self.type_in("/WRITTEN by\n")
        for key, thread in ("n", 2), ("n", 1), ("N", 2):
            self.press(key)
            self.see_cursor_on(f"written by {thread}")

    def test_a_pipe_is_kept_only_for_the_first_screen(self):
        self.browse("-", feeder="cat prec.data |")
        self.press("L")
        self.see("A pipe can't be read again: start with --tui --contention")
        self.browse("--advise", "-", feeder="cat prec.data |")
        self.press("L")
        self.see_text_view("--contention")

    def test_a_recording_that_is_gone_leaves_the_browser_running(self):
        self.browse()
        (self.folder / "prec.data").unlink()
        self.press("L")
        self.see("cannot open prec.data")
        self.see_cursor_on("settle|audit")


class Comparisons(ViewTest):
    def test_it_is_as_in_the_text_whatever_the_zoom(self):
        self.browse("--diff", "base.data")
        self.see_text_view("--diff", "base.data")
        self.press("q", "t")
        self.see("only thread")
        self.press("D")
        self.see_text_view("--diff", "base.data")

    def test_the_summary_takes_in_the_base(self):
        self.browse("--diff", "base.data")
        self.press("S")
        self.see_text_view("--summary", "--diff", "base.data")
        self.browse("--summary", "--diff", "base.data")
        self.press("D")
        self.see_text_view("--diff", "base.data")

    def test_rows_lead_to_the_new_sides_code_and_members(self):
        self.browse("--diff", "base.data", "--sort", "sym,tid")
        self.move_to(" removed")
        self.press("Enter")
        self.see("no samples in the code of removed")
        self.move_to(" audit")
        self.press("Down", "Enter")
        self.see_cursor_on(r"account\.flags")
        self.browse("--diff", "base.data", "--data-type")
        self.move_to(" flags")
        self.press("Enter")
        self.see_cursor_on(" flags;")

    def test_a_base_from_a_pipe_is_read_once(self):
        self.browse("--diff", "-", feeder="cat base.data |")
        self.press("1")
        self.see("save the base to a file")
        self.see(r"audit  \(new\)")

    def test_what_cannot_be_compared_is_explained(self):
        self.browse()
        self.press("D")
        self.see("start with --tui --diff BASE")
        self.open("--tui", "--diff", "missing.data")
        self.assertEqual(self.exit_status(), 2)
        self.assertIn("cannot open missing.data", self.messages())
        for gate in "--fail-on-growth=1", "--fail-on-slowdown=1", "--fail-if=sym=audit>1":
            done = self.prep("--tui", "--diff", "base.data", gate, status=2)
            self.assertIn("a gate can't go with --tui", done.stderr)

    def test_names_stay_text(self):
        self.write("base.data", [self.samples[0]._replace(sym="a\x1b[31mb", start=1)])
        self.browse("--diff", "base.data")
        self.see(r"a\\x1b\[31mb")
