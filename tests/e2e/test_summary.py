"""prep --summary."""

import unittest

from harness import MEMORY_EVENTS, ToolTest, needs_sampling, needs_two_cpus
from made_counts import TEXT
from made_recording import BINARY_ANONYMOUS, Sample, recording, usage

MS = 10**6
PROPERTIES = {"started": "2026-03-04T05:06:07Z", "command": "prec app --password=swordfish",
              "processor": "Example CPU", "cpus": "8"}


def run_of(**milliseconds):
    names = [name for name, count in milliseconds.items() for _ in range(count)]
    return [Sample(name, time=(1000 + place) * MS, period=MS) for place, name in enumerate(names)]


class SummaryTest(ToolTest):
    def write(self, samples, name="prec.data", **description):
        (self.folder / name).write_bytes(recording(samples, **description))

    def summary(self, *words):
        return self.report("--summary", *words)["summary"]

    def findings(self, *words):
        return [(found["kind"], found.get("sym"), found.get("gain_percent"))
                for found in self.summary(*words)["findings"]]

    def test_says_what_was_recorded_and_when_but_not_the_arguments(self):
        self.write(run_of(parse=501), properties=PROPERTIES)
        summary = self.summary()
        self.assertEqual(summary["programs"], "app")
        self.assertEqual(summary["recorded"], "prec.data, 0.500 s long, recorded on 2026-03-04 at "
                         "05:06 UTC, on Example CPU with 8 CPUs.")
        for form in "text", "json", "markdown", "html":
            self.assertNotIn("swordfish", self.prep("--summary", "--format", form).stdout)

    def test_few_functions_are_findings_and_the_costliest_comes_first(self):
        self.write(run_of(small=2, parse=30, print=60, read=8))
        self.assertEqual(self.findings(), [("function", "print", 60), ("function", "parse", 30),
                                           ("function", "read", 8)])

    def test_a_flat_profile_has_one_finding(self):
        self.write(run_of(top=2, **{f"f{number}": 1 for number in range(98)}))
        self.assertEqual(self.findings(), [("function", "top", 2)])

    def test_every_format_has_the_same_sentences(self):
        self.write(run_of(parse=75, print=25))
        sentence = self.summary()["findings"][0]["text"]
        self.assertEqual(sentence, "parse takes 75.0% of the run.")
        self.assertIn(f"  75.0%  {sentence}\n", self.prep("--summary").stdout)
        self.assertIn(f"| 75.0% | {sentence} |", self.prep("--summary", "--format=markdown").stdout)

    def test_filters_are_named_and_shares_stay_those_of_the_run(self):
        self.write(run_of(parse=75, print=25))
        self.assertEqual(self.findings("-S", "print"), [("function", "print", 25)])
        self.assertRegex(self.summary("-S", "print")["filters"][0], "--symbols print .* 25.00%")
        self.assertRegex(self.summary("--time", "1.05,", "-C", "0")["filters"][0],
                         "--cpu 0 --time 1.050000, ")
        self.assertIn("--time 10%-20%", self.summary("--time", "10%/2")["filters"][0])

    def test_a_function_that_grew_is_found_though_its_share_did_not(self):
        self.write(run_of(parse=200, print=200), "base.data")
        self.write(run_of(parse=600, print=200, serve=400))
        self.assertEqual(self.findings("--diff", "base.data"), [
            ("growth", "parse", 33.3333), ("growth", "serve", 33.3333),
            ("function", "print", 16.6667)])
        self.assertRegex(self.prep("--summary", "--diff", "base.data").stdout, r"Total: .* \+200")

    def test_growth_within_sampling_error_is_no_finding(self):
        self.write(run_of(parse=50, print=50), "base.data")
        self.write(run_of(parse=60, print=50))
        self.assertNotIn("growth", [kind for kind, _, _ in self.findings("--diff", "base.data")])

    def test_waits_come_last_and_claim_no_gain(self):
        wait = Sample("read", event=1, time=9000 * MS, period=8000 * MS)
        self.write([*run_of(parse=10), wait], events=("cpu-clock", "off-cpu"))
        self.assertEqual(self.findings(), [("function", "parse", 100), ("wait", "read", None)])

    def test_the_longer_wait_comes_first(self):
        waits = [Sample(name, event=event, time=9000 * MS, period=length * MS)
                 for name, event, length in [("read", 1, 600), ("poll", 1, 400), ("spin", 2, 20)]]
        self.write([*run_of(parse=10), *waits], events=("cpu-clock", "off-cpu", "preempted"))
        self.assertEqual([name for _, name, _ in self.findings()], ["parse", "read", "spin"])

    def test_a_part_of_the_run_is_not_called_the_run(self):
        def sentence(*words):
            return self.summary(*words)["findings"][0]["text"]

        self.write(run_of(parse=75, print=25))
        for words in ["-S", "print", "--percentage", "relative"], ["--time", "1.08,"]:
            self.assertEqual(sentence(*words), "print takes 100.0% of the selected time.")
        self.write(run_of(serve=100), "memory.data", events=("other", "mem-loads"))
        self.assertEqual(sentence("memory.data", "prec.data"),
                         "serve takes 100.0% of the time with memory events.")
        self.write([*run_of(parse=10), Sample(event=1, time=9000 * MS, period=8000 * MS)],
                   events=("cpu-clock", "off-cpu"))
        self.assertEqual(sentence(), "parse takes 100.0% of the CPU time.")

    def test_a_run_that_only_waits_longer_has_that_as_its_first_finding(self):
        self.write(run_of(parse=100), "base.data", properties=usage(100, 100))
        self.write(run_of(parse=100), properties=usage(1000, 100))
        found = self.summary("--diff", "base.data")["findings"]
        [growth] = [each for each in found if each["kind"] == "growth"]
        self.assertEqual(growth["gain_percent"], 90)
        self.assertIn("wall time grew from 0.100 s to 1.000 s", growth["text"])

    def test_a_jit_function_is_one_finding_in_all_its_processes(self):
        self.write([sample._replace(dso=f"[jit:{pid}]", build_id="0.1", kind=BINARY_ANONYMOUS,
                                    pid=pid, start=0x1000 * pid)
                    for pid in (7, 8) for sample in run_of(parse=30, print=20)])
        self.assertEqual(self.findings(), [("function", "parse", 60), ("function", "print", 40)])

    def test_counts_are_not_called_time(self):
        (self.folder / "counts").write_text(TEXT)
        self.assertRegex(self.summary("counts")["findings"][0]["text"], r"% of Ir\.")

    def test_no_samples_give_no_findings(self):
        self.write([])
        self.assertEqual(self.findings(), [])

    @needs_sampling
    def test_a_member_is_found_with_its_line_and_the_figure_of_the_table(self):
        self.prec("-e", "page-faults", "-c", "1", self.compile("layouts.c"))
        found = next(found for found in self.summary()["findings"] if found["kind"] == "member")
        row = next(row for row in self.report("--sort", "type")["rows"]
                   if row["keys"]["type"] == found["type"])
        self.assertIn(f"{row['percent'][0]:.1f}% of page-faults", found["text"])
        self.assertTrue(found["member"].startswith(found["type"]))
        self.assertIn(f"{found['sym']} at layouts.c:{found['line']}", found["text"])

    @needs_sampling
    def test_a_plain_timer_promises_no_gain_from_a_member(self):
        self.prec("-e", "cpu-clock", self.compile("list_walk.c"))
        found = self.findings()
        self.assertEqual(found[0][:2], ("function", "walk"))
        self.assertIn(("member", "walk", None), found)

    @needs_sampling
    def test_a_member_that_misses_comes_first(self):
        self.prec("-e", MEMORY_EVENTS, self.compile("list_walk.c"))
        found = self.summary()["findings"][0]
        self.assertEqual((found["kind"], found["type"], found["sym"]),
                         ("member", "struct node", "walk"))

    @needs_sampling
    @needs_two_cpus
    def test_a_contended_line_is_one_finding(self):
        self.prec("-e", MEMORY_EVENTS, self.compile("layout/sharing.c", "-fno-ipa-icf"), "global")
        line = self.report("--contention")["contention"]["lines"][0]
        found = next(each for each in self.summary()["findings"] if each["kind"] == "contention")
        self.assertEqual(found["gain_percent"], line["time_percent"])
        self.assertIn("false sharing of struct counters.hits and struct counters.misses",
                      found["text"])


if __name__ == "__main__":
    unittest.main()
