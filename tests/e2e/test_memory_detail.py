"""Cache levels and latencies, on made-up PEBS samples."""

from made_perf_file import file_form, sample
from perf_file_test import LOADS, PerfFileTest

HIT, MISS = 2 << 5, 4 << 5
REMOTE = 1 << 37


class Levels(PerfFileTest):
    def levels(self, *sources):
        self.write(file_form([sample(source=source) for source in sources], [LOADS]))
        return self.counts("mem")

    def test_the_old_encoding_has_a_bit_for_each_level(self):
        l1, lfb, l2, l3, ram = (1 << bit for bit in range(8, 13))
        self.assertEqual(
            self.levels(l1 | HIT, l1 | HIT, l1 | MISS, lfb | HIT, l2 | HIT, l3 | HIT, ram | HIT, 0),
            {"L1 hit": 2, "L1 miss": 1, "LFB hit": 1, "L2 hit": 1, "L3 hit": 1, "RAM hit": 1,
             "N/A": 1})

    def test_the_new_encoding_has_a_number(self):
        l1, l3, lfb, ram, unknown = (number << 33 for number in (1, 3, 12, 13, 15))
        self.assertEqual(
            self.levels(l1 | HIT, l3 | MISS, lfb | HIT, ram | HIT, ram | HIT | REMOTE, unknown),
            {"L1 hit": 1, "L3 miss": 1, "LFB hit": 1, "RAM hit": 1, "remote RAM hit": 1, "N/A": 1})

    def test_the_encodings_share_their_rows(self):
        self.assertEqual(self.levels(1 << 10 | HIT, 2 << 33 | HIT, 15 << 33 | 1 << 10 | HIT),
                         {"L2 hit": 3})


class Latencies(PerfFileTest):
    def setUp(self):
        super().setUp()
        program = self.build()
        often = [sample(self.at["read_left"], weight=weight) for weight in (10, 20, 45)]
        self.write_run(program, [*often, sample(self.at["read_right"], weight=425)], events=[LOADS])

    def test_members_have_their_average(self):
        text = self.prep("--data-type").stdout
        self.assertRegex(text, r"75\.00 +25 +0 +8 +long int +left;")
        self.assertRegex(text, r"25\.00 +425 +8 +8 +long int +right;")

    def test_instructions_have_their_average(self):
        self.assertRegex(self.prep("--annotate=read_left").stdout, r"100\.00 +25 .*mov")

    def test_weight_ranks_by_latency(self):
        def ranking(*words):
            return [(row["keys"]["sym"], row["percent"])
                    for row in self.report("--sort=sym", *words)["rows"]]

        self.assertEqual(ranking(), [("read_left", [75]), ("read_right", [25])])
        self.assertEqual(ranking("--weight"), [("read_right", [85]), ("read_left", [15])])

    def test_a_converted_copy_keeps_them(self):
        self.prep("--convert", "copy.data")
        self.assertEqual(self.report("--weight", "copy.data")["rows"][0]["period"], [425])
