"""prep's tables, from recordings whose every figure is known."""

import os
import random
import unittest

from harness import ToolTest, samples_by
from made_recording import Sample, recording

SECOND = 10**9
SERVER = Sample(dso="/srv/server", pid=41, tid=41, process="server", comm="server")
WORKER = SERVER._replace(tid=42, comm="worker")
INDEXER = Sample(dso="/lib/libmerge.so", pid=50, tid=50, process="indexer", comm="indexer")


def accesses(task, sym, cpu, second, loads, stores):
    sample = task._replace(sym=sym, cpu=cpu, time=second * SECOND, period=10)
    return [sample] * loads + [sample._replace(event=1)] * stores


class MadeRecordingTest(ToolTest):
    def write(self, *batches, **description):
        (self.folder / "prec.data").write_bytes(recording(*batches, **description))

    def column(self, key, *words):
        return [row["keys"][key] for row in self.report("--sort", key, *words)["rows"]]


class Tables(MadeRecordingTest):
    def setUp(self):
        super().setUp()
        self.write(
            accesses(SERVER, "walk", 0, 1, 42, 1) + accesses(INDEXER, "merge", 1, 2, 20, 50),
            accesses(WORKER, "insert", 0, 3, 18, 9) + accesses(INDEXER, "merge", 0, 5, 20, 40),
            events=("loads", "stores"),
            properties={"host": "example", "command": "prec -a"},
            lost=7,
            throttles=2,
        )

    def rows(self, *words):
        lines = self.prep(*words).stdout.splitlines()
        return [" ".join(line.split()) for line in lines if not line.startswith("#")]

    def counts(self, key, *words):
        return samples_by(self.report("--sort", key, *words), key)

    def test_several_keys_nest_and_each_row_is_a_share_of_its_parent(self):
        self.assertEqual(
            self.prep("--stdio", "--sort", "cpu,pid,sym").stdout.splitlines(),
            [
                "# Samples: 100 loads (timer), 100 stores (timer); 7 lost; throttled 2 times",
                "#",
                "# loads    stores        CPU  PID         Symbol",
                "# ................       ...  ..........  ......",
                "  80.00%   50.00%        0",
                "     75.00%   20.00%          41:server",
                "        70.00%   10.00%                   walk",
                "        30.00%   90.00%                   insert",
                "     25.00%   80.00%          50:indexer",
                "       100.00%  100.00%                   merge",
                "  20.00%   50.00%        1",
                "    100.00%  100.00%          50:indexer",
                "       100.00%  100.00%                   merge",
            ],
        )

    def test_the_default_is_flat_by_command_binary_and_symbol(self):
        self.assertEqual(
            self.rows(),
            [
                "42.00% 1.00% server server walk",
                "40.00% 90.00% indexer libmerge.so merge",
                "18.00% 9.00% worker server insert",
            ],
        )
        self.assertEqual(self.rows("--sort", "comm,dso,sym", "--flat"), self.rows())
        self.assertEqual(self.rows("--sort", "comm,dso,sym"), self.rows("-H"))

    def test_each_key_divides_the_samples(self):
        expected = {
            "cpu": {0: 130, 1: 70},
            "pid": {41: 70, 50: 130},
            "tid": {41: 43, 42: 27, 50: 130},
            "comm": {"server": 43, "worker": 27, "indexer": 130},
            "dso": {"server": 70, "libmerge.so": 130},
            "sym": {"walk": 43, "insert": 27, "merge": 130},
            "time": {1: 43, 2: 70, 3: 27, 5: 60},
        }
        for key, counts in expected.items():
            with self.subTest(key):
                self.assertEqual(self.counts(key), counts)

    def test_all_keys_nest_at_once(self):
        keys = ["time", "cpu", "pid", "tid", "comm", "dso", "sym", "type", "member"]
        row = self.report("--sort", ",".join(keys))
        for key in keys:
            (row, *_) = row["rows"]
            self.assertEqual((list(row["keys"]), row["samples"]), ([key], [42, 1]))
        self.assertNotIn("rows", row)

    def test_time_goes_in_order_and_in_slices(self):
        self.assertEqual(self.column("time"), [1, 2, 3, 5])
        self.assertEqual(self.counts("time", "--time-quantum", "2s"), {0: 43, 2: 97, 4: 60})

    def test_rows_can_be_ordered_by_any_event(self):
        self.assertEqual(self.column("sym"), ["walk", "merge", "insert"])
        self.assertEqual(self.column("sym", "--group-sort-idx", 1), ["merge", "insert", "walk"])
        self.assertIn("no event 2", self.prep("--group-sort-idx", 2, status=2).stderr)

    def test_percent_of_total(self):
        self.assertEqual(
            self.rows("-s", "pid,sym", "--percent-of", "total")[:3],
            ["60.00% 10.00% 41:server", "42.00% 1.00% walk", "18.00% 9.00% insert"],
        )

    def test_percent_limit_hides_rows_that_are_below_it_in_every_column(self):
        self.assertEqual(self.column("sym", "--percent-limit", 42), ["walk", "merge"])
        self.assertEqual(self.column("sym", "--percent-limit", "42.1%"), ["merge"])
        self.assertEqual(
            self.rows("-s", "pid,sym", "--percent-limit", 70),
            ["40.00% 90.00% 50:indexer", "100.00% 100.00% merge"],
        )

    def test_n_shows_the_number_of_samples(self):
        self.assertEqual(self.rows("-s", "sym", "-n")[0], "42.00% 1.00% 42 1 walk")

    def test_each_filter_keeps_only_what_it_names(self):
        cases = [
            (["--comms", "worker,index*"], {"insert": 27, "merge": 130}),
            (["--dsos", "server"], {"walk": 43, "insert": 27}),
            (["--dsos", "/lib/*"], {"merge": 130}),
            (["--symbols", "w?lk", "--symbols", "insert"], {"walk": 43, "insert": 27}),
            (["--pid", "41"], {"walk": 43, "insert": 27}),
            (["--tid", "42-49"], {"insert": 27}),
            (["--cpu", "1"], {"merge": 70}),
            (["--time", "2,3"], {"merge": 70, "insert": 27}),
            (["--time", "75%-100%"], {"merge": 60}),
            (["--cpu", "0", "--comms", "indexer"], {"merge": 60}),
        ]
        for words, counts in cases:
            with self.subTest(words):
                self.assertEqual(self.counts("sym", *words), counts)

    def test_the_header_says_where_and_how(self):
        text = self.prep("--header").stdout
        for line in "host +example", "command +prec -a", "time +1.000000 to 5.000000", "lost +7":
            self.assertRegex(text, f"(?m)^# {line}$")
        self.assertEqual(self.report("--header")["header"][0]["host"], "example")

    def test_json_follows_the_schema(self):
        costs = {"samples": [20, 50], "period": [200, 500]}
        report = self.report("--sort", "cpu,sym")
        self.assertEqual(
            [report[field] for field in ("schema", "complete", "lost", "sort")],
            [1, True, 7, ["cpu", "sym"]],
        )
        self.assertEqual(
            report["events"][1],
            {"name": "stores", "source": "timer", "samples": 100, "period": 1000},
        )
        self.assertEqual(
            report["rows"][1],
            {
                "keys": {"cpu": 1},
                **costs,
                "percent": [20.0, 50.0],
                "rows": [{"keys": {"sym": "merge"}, **costs, "percent": [100.0, 100.0]}],
            },
        )
        self.assertEqual(
            self.report("--sort", "pid,dso", "--flat")["rows"][0]["keys"],
            {"pid": 41, "dso": "server"},
        )

    def test_several_files_add_up_with_events_matched_by_name(self):
        other = recording([SERVER._replace(sym="walk")] * 5, events=("stores",))
        (self.folder / "other.data").write_bytes(other)
        report = self.report("--sort", "sym", "prec.data", "other.data")
        self.assertEqual(report["rows"][0]["samples"], [42, 6])

    def test_the_report_can_go_to_a_file(self):
        self.assertEqual(self.prep("-o", "report.txt").stdout, "")
        self.assertEqual((self.folder / "report.txt").read_text(), self.prep().stdout)


class Rows(MadeRecordingTest):
    def test_shares_weigh_samples_by_period(self):
        self.write([Sample("light")] * 10 + [Sample("heavy", period=30)])
        rows = self.report("--sort", "sym")["rows"]
        self.assertEqual([(row["keys"]["sym"], row["percent"]) for row in rows],
                         [("heavy", [75.0]), ("light", [25.0])])

    def test_ties_break_by_the_other_events_and_then_by_key(self):
        self.write([Sample("c"), Sample("z"), Sample("a"), Sample("z", event=1)], events="xy")
        self.assertEqual(self.column("sym"), ["z", "a", "c"])

    def test_namesakes_are_different_rows(self):
        self.write([Sample("init", "/a/lib.so"), Sample("init", "/b/lib.so", generation=1)])
        self.assertEqual(self.column("sym"), ["init", "init"])
        self.assertEqual(self.column("pid"), [1, 1])

    def test_ties_between_copies_of_one_binary_do_not_depend_on_the_order_read(self):
        copies = [Sample(dso="/a", build_id="abcd"), Sample(dso="/b", build_id="abcd")]
        self.write(copies)
        forward = self.prep("--sort", "sym,dso").stdout
        self.write(copies[::-1])
        self.assertEqual(self.prep("--sort", "sym,dso").stdout, forward)

    def test_a_process_goes_by_its_last_name(self):
        self.write([Sample(process="sh", comm="sh")], [Sample(process="make", comm="make")])
        self.assertIn(" 1:make\n", self.prep("--sort", "pid").stdout)
        self.assertEqual(self.column("comm"), ["make", "sh"])

    @unittest.skipUnless(len(os.sched_getaffinity(0)) > 1, "needs two CPUs")
    def test_one_core_and_all_cores_give_the_same_report(self):
        pick = random.Random(1).randrange
        self.write(*(
            [
                Sample(f"f{pick(50)}", f"/lib{pick(3)}/same.so", pick(5), pick(9),
                       f"p{pick(9)}", f"c{pick(4)}", pick(2), pick(4), pick(SECOND))
                for _ in range(100)
            ]
            for _ in range(150)
        ))
        one_core = {min(os.sched_getaffinity(0))}
        for words in ["-s", "cpu,pid,sym"], ["-s", "time,dso,tid,comm", "--flat"], ["-H"]:
            alone = self.prep(*words, preexec_fn=lambda: os.sched_setaffinity(0, one_core))
            for _ in range(2):
                self.assertTrue(self.prep(*words).stdout == alone.stdout, words)
