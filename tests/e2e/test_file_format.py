"""prec.data(5) says enough to write a reader from."""

import collections

import spec_reader
from harness import MEMORY_EVENTS, ToolTest, needs_sampling


@needs_sampling
class SpecificationTest(ToolTest):
    def setUp(self):
        super().setUp()
        self.prec("-e", MEMORY_EVENTS, self.compile("false_sharing.c"))
        self.data = (self.folder / "prec.data").read_bytes()
        self.batches = spec_reader.batches(self.data)

    def test_an_independent_reader_counts_what_prep_counts(self):
        counted = collections.Counter()
        for batch in self.batches:
            for sample in batch["samples"]:
                site = batch["sites"][sample["site"]]
                function = batch["functions"][batch["locations"][site["location"]]["function"]]
                if function["name"].startswith(b"count_"):
                    tid = batch["tasks"][site["task"]]["tid"]
                    key = (sample["cpu"], tid, function["name"].decode(), site["event"])
                    counted[key] += sample["period"]
        report = self.report("--flat", "--sort", "cpu,tid,sym", "--symbols", "count_*")
        reported = {
            (*row["keys"].values(), event): period
            for row in report["rows"] for event, period in enumerate(row["period"]) if period
        }
        self.assertGreaterEqual(len(reported), 4)
        self.assertEqual(dict(counted), reported)

    def test_data_addresses_lead_to_the_global(self):
        symbols = self.run_tool("nm", "false_sharing").stdout.splitlines()
        counters = next(int(line.split()[0], 16) for line in symbols if line.endswith(" counters"))
        offsets = collections.Counter()
        for batch in self.batches:
            for sample in batch["samples"]:
                mapping = batch["sites"][sample["site"]]["data_mapping"]
                if mapping:
                    image = batch["mappings"][mapping - 1]
                    offsets[sample["address"] - image["start"] + image["base"] - counters] += 1
        self.assertEqual({offset for offset, _ in offsets.most_common(2)}, {8, 16})

    def test_the_last_chunk_ends_the_file_and_has_the_totals(self):
        kinds = [kind for _, kind, _ in spec_reader.chunks(self.data)]
        self.assertEqual(kinds, [1] * (len(kinds) - 1) + [2])
        self.assertEqual(self.batches[-1]["totals"][0]["samples_before"],
                         sum(len(batch["samples"]) for batch in self.batches[:-1]))
