"""The browser's table, on recordings whose every figure is known."""

from made_recording import Sample, recording
from terminal_test import GREEN, RED, TerminalTest

EVENTS = ("cycles", "faults")
SERVER = {"pid": 10, "process": "server", "comm": "server", "dso": "/bin/server"}
CLIENT = {"pid": 20, "tid": 20, "process": "client", "comm": "client", "cpu": 1}
SAMPLES = [
    Sample("parse", tid=10, period=500, **SERVER),
    Sample("reply", tid=11, period=300, **SERVER),
    Sample("copy", dso="/lib/libc.so", period=196, **CLIENT),
    Sample("ask", dso="/bin/client", period=4, **CLIENT),
    Sample("parse", tid=10, period=1, event=1, **SERVER),
    Sample("copy", dso="/lib/libc.so", period=9, event=1, **CLIENT),
]
PARSE, REPLY = "50.00% 10.00% parse", "30.00% 0.00% reply"
COPY, ASK = "19.60% 90.00% copy", "0.40% 0.00% ask"


class TableTest(TerminalTest):
    def browse(self, *words, samples=SAMPLES, events=EVENTS, **options):
        (self.folder / "prec.data").write_bytes(recording(samples, events=events))
        self.open(*words, **options)
        self.see(r"\?: help")

    def text_rows(self, *words):
        lines = self.prep("--stdio", *words).stdout.splitlines()
        return [line for line in lines if not line.startswith("#")]


class Folding(TableTest):
    def test_every_level_folds_and_unfolds(self):
        server = "100.00% 100.00% 10:server"
        self.browse("--sort", "cpu,pid,sym")
        cpus = self.text_rows("--sort", "cpu")
        self.see_rows(*cpus)
        self.press("Enter")
        self.see_rows(cpus[0], server, cpus[1])
        self.press("Down", "Right")
        unfolded = cpus[0], server, "62.50% 100.00% parse", "37.50% 0.00% reply", cpus[1]
        self.see_rows(*unfolded)
        self.press("Up", "Enter")
        self.see_rows(*cpus)
        self.press("+")
        self.see_rows(*unfolded)
        self.press("Down", "Down", "Down", "Left")
        self.see_cursor_on(r"^-.*10:server")
        self.press("Left")
        self.see_cursor_on(r"^\+.*10:server")
        self.press("C")
        self.see_rows(*cpus)

    def test_the_figures_are_those_of_the_text_view(self):
        options = ["--sort", "cpu,pid,sym"]
        self.browse(*options)
        for key, more in (
            ("E", []),
            ("1", ["--group-sort-idx", "1"]),
            ("n", ["-n"]),
            ("%", ["--percent-of", "total"]),
            ("F", ["--flat"]),
        ):
            options += more
            self.press(key)
            self.see_rows(*self.text_rows(*options))

    def test_a_function_unfolds_to_its_call_trees(self):
        samples = [
            Sample("copy", callers=("main", "load"), period=6),
            Sample("copy", callers=("main", "save"), period=3),
            Sample("save", callers=("main",)),
        ]
        self.browse("--sort", "sym", samples=samples, events=["cycles"])
        self.press("Enter")
        self.see_rows("90.00% copy", "60.00% <- load", "30.00% <- save", "10.00% save")
        self.press("Down", "Enter")
        self.see_rows(
            "90.00% copy", "60.00% <- load", "60.00% <- main", "30.00% <- save", "10.00% save"
        )
        self.press("c", "E")
        self.see_rows(*self.text_rows("--sort", "sym", "--children", "-g"))


class Keys(TableTest):
    def test_a_digit_orders_by_its_event(self):
        self.browse("--sort", "sym")
        self.see(r"Samples: 6, sorted by \[0\] cycles")
        self.press("1")
        self.see(r"sorted by \[1\] faults")
        self.see_rows(COPY, PARSE, REPLY, ASK)
        self.press("2")
        self.see("There is no event 2")
        self.press("0")
        self.see_rows(PARSE, REPLY, COPY, ASK)

    def test_a_digit_orders_large_periods_and_keeps_the_order_of_time(self):
        periods = {"a": (1 << 40, 255), "b": (256, 256), "c": (255, 1 << 40), "d": (256, 256)}
        samples = [
            Sample(name + str(second), time=second * 10**9, event=event, period=period + second)
            for name, pair in periods.items() for event, period in enumerate(pair)
            for second in (0, 1)
        ]
        self.browse("--sort", "time,sym", "--flat", samples=samples)
        for key, order in ("1", "cbda"), ("0", "abdc"):
            self.press(key)
            self.see(r"\n.* ".join(f"{name}{second}" for second in (0, 1) for name in order))

    def test_the_filter_follows_the_typing(self):
        self.browse("--sort", "sym")
        self.type_in("/P")
        self.see_rows(PARSE, REPLY, COPY)
        self.type_in("lé")
        self.see_rows()
        self.press("BSpace", "Enter")
        self.see_rows(REPLY)
        self.press("/", "Escape")
        self.see_rows(PARSE, REPLY, COPY, ASK)

    def test_the_filter_finds_rows_that_are_folded_away(self):
        self.browse("--sort", "pid,sym")
        self.type_in("/ask\n")
        self.see_rows("20.00% 90.00% 20:client", "2.00% 0.00% ask")

    def test_zooms_nest_and_come_back_out(self):
        self.browse("--sort", "sym")
        self.press("Down", "t")
        self.see("only thread 11:server")
        self.see_rows(REPLY)
        self.press("Escape")
        self.see_rows(PARSE, REPLY, COPY, ASK)
        self.see_cursor_on("reply")
        self.press("Down", "p")
        self.see_rows(COPY, ASK)
        self.press("d")
        self.see("only process 20:client in libc.so")
        self.see_rows(COPY)
        self.press("Left")
        self.see_rows(COPY, ASK)
        self.press("q")
        self.see_no("only")

    def test_the_sort_keys_change(self):
        self.browse()
        for keys, message in ("symbl", "symbl'"), ("time", "time must be given with --sort"):
            self.type_in(f"s{keys}\n")
            self.see(message)
        self.type_in("sdso,tid\nE")
        self.see_rows(*self.text_rows("--sort", "dso,tid"))
        self.type_in("scomm\n")
        self.see_rows(*self.text_rows("--sort", "comm"))

    def test_help_lists_the_keys_of_every_screen(self):
        self.browse("--sort", "sym", size=(80, 50))
        self.press("?")
        for keys in "0 to 9", "/", "t p", "s", "a", "H", "Tab Shift-Tab", "p b", "z", "f":
            self.see(rf"^   {keys}  +\w")
        self.see_no(">$")
        self.press("q")
        self.see_rows(PARSE, REPLY, COPY, ASK)

    def test_moving_through_many_rows(self):
        samples = [Sample(f"f{n}", period=1000 - n) for n in range(1, 101)]
        self.browse(samples=samples, size=(80, 24))
        for key, row in (("Up", 1), ("NPage", 22), ("j", 23), ("End", 100), ("Down", 100),
                         ("PPage", 79), ("k", 78), ("Home", 1)):
            self.press(key)
            self.see_cursor_on(f" f{row}$")
            self.see(f" {row}/100$")


class Looks(TableTest):
    def colours(self, **variables):
        samples = [Sample(f"f{period}", period=period) for period in (896, 50, 49, 5)]
        self.browse(samples=[*samples, Sample("cold", period=0)], **variables)
        return [line.style & {RED, GREEN} for line in self.see("cold")[3:7]]

    def test_hot_rows_have_colour(self):
        self.assertEqual(self.colours(), [{RED}, {GREEN}, {GREEN}, set()])

    def test_no_color_is_honoured(self):
        self.assertEqual(self.colours(NO_COLOR=1), [set()] * 4)

    def test_long_wide_and_hostile_names_keep_to_their_rows(self):
        names = "long" * 2000, "漢" * 45 + "end", "x" + "漢" * 45, "clear\x1b[2J"
        samples = [Sample(name, period=9 - n) for n, name in enumerate(names)]
        self.browse("--sort", "sym", samples=samples, size=(80, 24))
        lines = self.see(r"long\w*>\n.*漢 ?>\n.*x漢+ ?>\n.*clear\\x1b\[2J$")
        self.assertEqual(len(lines[2].text), 80)
        self.press(">", ">", ">")
        self.see("漢end$")
        self.press("<", "<", "<")
        self.see("clear")

    def test_resizing(self):
        self.browse("--sort", "sym")
        self.press("End")
        for columns, rows in (60, 5), (1, 1), (200, 50), (3, 2), (80, 24):
            self.resize(columns, rows)
            if columns > 3:
                self.expect(
                    lambda lines: len(lines) == rows and len(lines[-1].text) == columns - 1
                    and lines[-1].text.endswith("4/4"), "the place in the corner")
                self.see_cursor_on("ask")
        self.see_rows(PARSE, REPLY, COPY, ASK)

    def test_a_table_fits_a_size_that_changed_while_it_was_covered(self):
        self.browse(samples=[Sample(dso="/lib/a-library-with-a-long-name.so")], size=(80, 24))
        self.see("a-library[-a-z]*>")
        self.press("?")
        self.see("PgDn: more")
        self.resize(200, 24)
        self.see(r"^.{190,}1/\d+$")
        self.press("q")
        self.see("a-library-with-a-long-name.so")
