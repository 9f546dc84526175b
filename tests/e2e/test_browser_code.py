"""The browser's annotations and data types, and the ways between them."""

from browsed_program import ACCESSES, EVENTS, LONG_FUNCTION, browsed_samples
from harness import ROOT
from made_recording import recording
from terminal_test import TerminalTest

ID, DEBIT, CREDIT = (rf"# struct account\.{name}$" for name in ("id", "sums.debit", "sums.credit"))


class CodeTest(TerminalTest):
    def browse(self, *words, size=(160, 60), accesses=ACCESSES):
        samples = browsed_samples(self, accesses)
        (self.folder / "prec.data").write_bytes(recording(samples, events=EVENTS))
        self.open(*words, size=size)
        self.see(r"\?: help")

    def see_text_view(self, *words, first):
        self.see_body(self.prep("--stdio", *words).stdout.splitlines(), first)


class Annotation(CodeTest):
    def test_a_opens_the_function_of_the_row_at_its_hottest_instruction(self):
        self.browse("--sort", "sym", size=(120, 8))
        self.press("a")
        self.see_cursor_on(DEBIT)
        self.press("q", "Down", "Enter")
        self.see_cursor_on(r"account\.flags")

    def test_the_hottest_depends_on_the_event_and_the_percent_type(self):
        self.browse("--annotate=settle")
        for key, percent_type, hottest in (
            ("0", "local-period", rf"60.00 +0.00 =>.*{DEBIT}"),
            ("b", "local-hits", rf"50.00 +50.00 =>.*{ID}"),
            ("p", "global-hits", rf"42.86 +50.00 =>.*{ID}"),
            ("b", "global-period", rf"30.00 +0.00 =>.*{DEBIT}"),
            ("1", "global-period", rf"8.00 +90.00 =>.*{CREDIT}"),
            # The stores tie by hits, and so the loads decide.
            ("b", "global-hits", rf"42.86 +50.00 =>.*{ID}"),
        ):
            self.press(key, "Home", "H")
            self.see(rf"^ \[{percent_type}\]")
            self.see_cursor_on(hottest)

    def test_tab_steps_through_the_hottest_in_both_directions(self):
        self.browse("--annotate=settle")
        for keys, place in (
            ("Tab", ID), ("Tab", CREDIT), ("Tab", DEBIT), ("BTab", CREDIT), ("BTab", ID),
            ("b Tab", CREDIT), ("Tab", DEBIT), ("Home Tab", ID),
        ):
            self.press(*keys.split())
            self.see_cursor_on(place)

    def test_enter_follows_a_jump_and_a_call_and_left_returns(self):
        self.browse("--annotate=settle")
        self.press("Enter")
        self.see("no jump or call")
        for origin, target in (r":  jn", ID), (r":  call", r"=>.*account\.flags"):
            self.press("Home")
            self.move_to(origin)
            self.press("Enter")
            self.see_cursor_on(target)
            self.press("Left")
            self.see_cursor_on(origin)

    def test_an_instruction_leads_to_its_member(self):
        self.browse("--annotate=settle")
        self.press("T")
        self.see_cursor_on(" debit;")
        self.press("q", "Tab", "T")
        self.see_cursor_on(" id;")
        self.press("q", "Home", "T")
        self.see("accesses no known type")

    def test_i_switches_the_syntax(self):
        self.browse("--annotate=settle")
        self.press("i")
        self.see_cursor_on(r"mov +qword ptr \[rdi \+ 8\], 2")
        self.press("i")
        self.see_cursor_on(r"movq +\$2, 8\(%rdi\)")

    def test_i_says_if_there_is_no_other_syntax(self):
        self.open(ROOT / "tests/golden/version-1-packed.data", "--annotate=count_hits")
        self.press("i")
        self.see("this pack has no Intel syntax")
        self.see_cursor_on(r"lock addq \$1")


class LongFunction(CodeTest):
    def setUp(self):
        super().setUp()
        self.browse("--annotate=migrate", accesses=LONG_FUNCTION, size=(160, 40))

    def see_folds(self, count):
        self.expect(lambda lines: count == sum("cold instructions," in line.text for line in lines),
                    f"{count} folds")

    def see_length_of(self, *words):
        """The browser has all of the text view but for what follows the last function."""
        text = self.prep("--stdio", "--annotate=migrate", *words).stdout
        length = text[:text.index("\n\n")].count("\n") + 2
        self.see(rf" \d+/{length}$")

    def test_all_unfolds_and_folds_around_the_cursor(self):
        self.see_length_of()
        self.press("E")
        self.see_length_of("--no-fold")
        self.see_cursor_on(DEBIT)
        self.press("End", "Up", "Up", "C")
        self.see_cursor_on(r"0\.10 .* cold instructions")
        self.see_length_of()

    def test_one_stretch_unfolds_and_folds(self):
        self.move_to("cold instructions")
        self.press("Enter")
        self.see_cursor_on("testq")
        self.press("p", "H")
        self.see(r"\[global-period\]")
        self.see_folds(1)
        self.press("PPage", "-")
        self.see_cursor_on("cold instructions")
        self.see_folds(2)
        self.press("E", "-", "H")
        self.see_folds(1)

    def test_tab_reaches_a_sample_in_a_fold(self):
        self.press("Tab")
        self.see_cursor_on(r"0\.10 .*account\.flags")

    def test_the_jump_under_the_cursor_gets_an_arrow_however_far_it_goes(self):
        self.move_to("cold instructions")
        self.press("Enter", "Down")
        self.see_cursor_on(r",-+ +\w+:  je ")
        self.see(r":  je .*\n(.* \| .*\n){20}")
        self.press("Up")
        self.see(r" v +\w+:  je ")
        self.see_no(r" \| ")
        self.press("Down", "Enter")
        self.see_cursor_on(r"> +\w+:  ret")
        self.press("Left")
        self.see_cursor_on(":  je ")

    def test_search_looks_into_folds_whatever_the_case_and_spacing(self):
        self.type_in("/ MOVQ $6,\n")
        self.see("Match 1 of 100 ")
        for key, rank in ("n", 2), ("N", 1), ("N", 100):
            self.press(key)
            self.see(f"Match {rank} of 100 ")
        self.press("Escape")
        self.see("H: hottest")
        self.see_cursor_on(r"0\.10 .*account\.flags")
        self.press("n")
        self.see_cursor_on(r"0\.10 .* 1 .*account\.flags")

    def test_a_search_in_vain_or_called_off_leaves_all_as_it_was(self):
        self.type_in("/testq")
        self.see_cursor_on("testq")
        self.press("Escape")
        self.see_cursor_on(DEBIT)
        self.see_length_of()
        self.type_in("/teštq\n")
        self.see("No line has 'teštq'")
        self.see_cursor_on(DEBIT)


class DataTypes(CodeTest):
    def test_all_is_as_in_the_text_view(self):
        self.browse("--data-type")
        self.see(r"Annotate type: 'struct account' in .*browsed \(72 samples\)")
        self.see(r"38.00 +90.00 +8 +16 ")
        self.see_text_view("--data-type", first=1)
        self.press("n")
        self.see_text_view("--data-type", "-n", first=1)
        self.type_in("/accou\n")
        self.see_text_view("--data-type=account", "-n", first=1)

    def test_members_fold(self):
        self.browse()
        self.press("T")
        self.see("debit;")
        self.move_to(" sums {")
        self.press("Enter")
        self.see(r"^\+.* sums { \.\.\. };\n.* flags;")
        self.press("Right")
        self.see(r"^-.* sums {\n.* debit;")
        self.press("C")
        self.see_no("debit")
        self.move_to(r"struct account {")
        self.press("Left")
        self.see_no(" id;")
        self.press("E")
        self.see_text_view("--data-type", first=1)

    def test_tab_steps_through_the_headings(self):
        self.browse("--data-type")
        self.press("Tab")
        self.see_cursor_on("# Samples")
        self.press("BTab")
        self.see_cursor_on("Annotate type")

    def test_a_member_leads_to_its_hottest_code_and_back(self):
        self.browse("--data-type")
        for member, keys, code in (
            (" credit;", "a", CREDIT),
            (" flags;", "Enter", r"100.00 .*account\.flags"),
            (" sums {", "a", DEBIT),
            (" sums {", "1 a", CREDIT),
        ):
            self.move_to(member)
            self.press(*keys.split())
            self.see_cursor_on(code)
            self.press("q")
            self.see_cursor_on(member)
