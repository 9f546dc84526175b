"""Ticks that can't be pinned, code that can't be decoded, and addresses that a load overwrites."""

import spec_reader
from harness import BRIEF, ToolTest, needs_sampling
from made_recording import BLAME_AMBIGUOUS, BLAME_NO_CODE, Sample, recording

BUILD_ID = "0123456789abcdef0123456789abcdef01234567"


class MadeTicks(ToolTest):
    def write(self, name, *ticks):
        program = self.compile("joins.c", f"-Wl,--build-id=0x{BUILD_ID}")
        (start,) = [int(line.split()[0], 16)
                    for line in self.run_tool("nm", program).stdout.splitlines()
                    if line.endswith(f" {name}")]
        samples = [Sample(name, str(program), build_id=BUILD_ID, start=start, offset=offset,
                          blame=blame) for offset, blame in ticks]
        (self.folder / "prec.data").write_bytes(recording(samples, events=("mem-loads",)))
        self.prep("prec.data", "--pack", "packed.data")
        return start

    def function(self, path):
        (function,) = self.report("--annotate", path)["functions"]
        return function

    def test_annotation_marks_the_candidates(self):
        self.write("either", *[(6, BLAME_AMBIGUOUS)] * 3, (0, BLAME_AMBIGUOUS))
        for path in "prec.data", "packed.data":
            function = self.function(path)
            self.assertEqual([found.get("candidate_for", {}).get("samples")
                              for found in function["instructions"]], [[3], None, [3], None])
            self.assertEqual(function["unattributed"]["samples"], [4])
            text = self.prep("--annotate", path).stdout
            self.assertRegex(text, r" \? +[0-9a-f]+:  cmpl +%eax, \(%rdi\)\n +\? ambiguous .*: 3\n")

    def test_an_ambiguous_tick_gets_what_its_candidates_have_in_common(self):
        for name, answer in (("same_member", "struct pair.second"), ("same_type", "struct pair"),
                             ("other_types", "(ambiguous)")):
            self.write(name, (8, BLAME_AMBIGUOUS))
            for path in "prec.data", "packed.data":
                (row,) = self.report("--sort", "member", path)["rows"]
                self.assertEqual(row["keys"]["member"], answer)

    def test_annotation_goes_on_past_unknown_bytes_and_says_so(self):
        start = self.write("stamp_all", (0, BLAME_AMBIGUOUS))
        unknown = [found for found in self.function("prec.data")["instructions"]
                   if found.get("undecoded")]
        self.assertEqual([found["text"] for found in unknown],
                         ["(undecoded: c4 e2 77 ff 07)", "(undecoded: 06)"])
        self.write("stamp_all", (int(unknown[0]["address"], 16) + 5 - start, BLAME_NO_CODE))
        for path in "prec.data", "packed.data":
            instructions = self.function(path)["instructions"]
            self.assertEqual([found["text"] for found in instructions if found["samples"][0]],
                             [unknown[0]["text"]])
            self.assertIn("struct page.stamp", [found.get("member") for found in instructions])
            self.assertIn("could not be decoded", self.prep("--annotate", path).stdout)


@needs_sampling
class RealTicks(ToolTest):
    def test_a_chase_has_stand_ins_and_no_addresses(self):
        for level in "-O0", "-O2":
            done = self.prec("-F", "9999", "--memory-source", "timer",
                             self.compile("chase.c", BRIEF, level))
            links = range(*(int(word, 16) for word in done.stdout.split()))
            samples = [
                sample for batch in spec_reader.batches((self.folder / "prec.data").read_bytes())
                for sample in batch["samples"] if sample["stand_in"] in links
            ]
            self.assertGreater(len({sample["stand_in"] for sample in samples}), 10, level)
            self.assertEqual({sample["address"] for sample in samples}, {0})
