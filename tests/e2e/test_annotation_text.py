"""How an annotation is printed: its folds, its arrows and its syntax."""

import re

from browsed_program import EVENTS, LONG_FUNCTION, browsed_samples
from harness import ROOT, ToolTest
from made_recording import recording

INSTRUCTION = r" ([0-9a-f]+):  \w"


class AnnotationTextTest(ToolTest):
    def record(self, accesses=LONG_FUNCTION):
        samples = browsed_samples(self, accesses)
        (self.folder / "prec.data").write_bytes(recording(samples, events=EVENTS))

    def text(self, *words):
        return self.prep("--annotate=migrate", *words).stdout

    def instructions(self, *words):
        return self.report("--annotate=migrate", *words)["functions"][0]["instructions"]


class Folding(AnnotationTextTest):
    def test_folds_account_for_every_instruction_and_all_the_cost(self):
        self.record()
        text = self.text()
        folds = list(map(int, re.findall(r"\.\.\. +(\d+) cold instructions,", text)))
        self.assertEqual((len(folds), len(re.findall(INSTRUCTION, text))), (2, 9))
        self.assertEqual(sum(folds) + 9, len(self.instructions()))
        self.assertIn(f"# {sum(folds)} cold instructions are folded; --no-fold", text)
        self.assertEqual(re.findall(r"^ +(\d+\.\d[1-9]|\d+\.[1-9]\d) ", text, re.M),
                         ["99.90", "0.10"])

    def test_the_first_instruction_after_a_fold_has_its_source_line(self):
        self.record()
        self.assertRegex(self.text(), r"cold instructions.*\n +browsed\.c:\d+  .*account->id")

    def test_no_fold_and_explain_show_all_that_json_has(self):
        self.record()
        addresses = [int(each["address"], 16) for each in self.instructions()]
        for option in "--no-fold", "--explain":
            text = self.text(option)
            self.assertEqual([int(each, 16) for each in re.findall(INSTRUCTION, text)], addresses)
            self.assertNotIn("cold", text)

    def test_another_event_keeps_an_instruction_but_not_with_one_stray_sample(self):
        for stores, is_shown in (1, False), (3, True):
            self.record([LONG_FUNCTION[0], ("migrate", "flags", 1, stores, 1)])
            self.assertEqual(":  ret" in self.text(), is_shown)
            self.assertRegex(self.text("--group-sort-idx", "1"), r"=>.*account\.flags")


class Arrows(AnnotationTextTest):
    def test_a_loop_gets_a_line_and_a_far_jump_its_direction(self):
        self.record()
        text = self.text("--no-fold")
        self.assertRegex(text, r"=> ,-> +(\w+):  movq .*\n(.* \| .*\n)+.* `-- +\w+:  jne +0x\1\n")
        self.assertRegex(text, r"(?s)  v +\w+:  je +0x(\w+)\n.*  > +\1:  ret")


class Syntax(AnnotationTextTest):
    def test_intel_is_in_text_in_json_and_in_packs(self):
        self.record()
        self.prep("--pack", "packed.data")
        text = self.text("-M", "intel", "--no-fold")
        self.assertRegex(text, r"mov +qword ptr \[rdi \+ 8\], 5 +# struct account\.sums\.debit")
        self.assertNotIn("%r", text)
        self.assertIn("test    rsi, rsi", [each["text"] for each in self.instructions("-Mintel")])
        self.assertEqual(self.text("--disassembler-style=Intel", "--no-fold", "packed.data"), text)
        self.assertEqual(self.text("-M", "att", "packed.data"), self.text())

    def test_a_pack_that_lacks_it_says_so(self):
        done = self.prep("--annotate", "-M", "intel", ROOT / "tests/golden/version-1-packed.data")
        self.assertIn("lock addq $1", done.stdout)
        self.assertEqual(done.stderr.count("this pack has no Intel syntax"), 1)

    def test_another_style_is_refused(self):
        self.assertIn("att, intel", self.prep("--annotate", "-M", "nasm", status=2).stderr)
