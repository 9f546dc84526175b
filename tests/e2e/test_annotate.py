"""The annotation view."""

import os
import shutil
import time

from harness import BRIEF, MEMORY_EVENTS, WORKLOADS, ToolTest, needs_sampling


def hottest(function):
    (instruction,) = [found for found in function["instructions"] if found["hottest"]]
    return instruction


@needs_sampling
class AnnotateTest(ToolTest):
    def function(self, name, *words):
        (function,) = self.report(f"--annotate={name}", *words)["functions"]
        return function


class ExactSamples(AnnotateTest):
    def setUp(self):
        super().setUp()
        shutil.copy(WORKLOADS / "layouts.c", self.folder)
        self.program = self.compile(self.folder / "layouts.c")
        self.prec("-e", "page-faults", "-c", "1", self.program)

    def test_each_access_has_its_cost_member_and_source(self):
        function = self.function("link_and_place")
        sampled = [(found["member"], found["samples"], found["percent"], found["source"])
                   for found in function["instructions"] if found["samples"][0]]
        self.assertEqual(sampled, [
            ("struct record.run.prev", [10], [25.0], "records[i].run.prev = records;"),
            ("struct record.corners.y", [30], [75.0], "records[i].corners[corner].y = 1;")])
        self.assertEqual(hottest(function)["member"], "struct record.corners.y")

    def explanations(self, *words):
        instructions = self.function("link_and_place", "--explain", *words)["instructions"]
        return [" ".join(found["explanation"]) for found in instructions if found["samples"][0]]

    def test_explain_says_how_each_access_got_its_type(self):
        for explanation in self.explanations():
            self.assertRegex(explanation, r"address = .*struct record")
        self.assertRegex(self.prep("--annotate", "--explain").stdout, r"\n +\| address = ")
        self.assertNotIn("| address", self.prep("--annotate").stdout)
        self.assertIn("--annotate", self.prep("--explain", status=2).stderr)

    def test_explain_says_why_it_cannot(self):
        self.prep("--pack", "packed.data")
        self.assertIn("pack", self.explanations("packed.data")[0])
        self.run_tool("strip", "--strip-debug", self.program)
        self.assertIn("no-debug-info", self.explanations()[0])

    def test_debug_sections_may_be_compressed_with_zstd(self):
        self.run_tool("objcopy", "--compress-debug-sections=zstd", self.program)
        self.assertIn("ZSTD", self.run_tool("readelf", "-t", self.program).stdout)
        found = hottest(self.function("link_and_place"))
        self.assertEqual(found["member"], "struct record.corners.y")

    def test_the_instructions_are_objdumps(self):
        listing = self.run_tool("objdump", "--disassemble=link_and_place", "--no-show-raw-insn",
                                self.program).stdout
        addresses = [int(line.split(":")[0], 16) for line in listing.splitlines() if ":\t" in line]
        instructions = self.function("link_and_place")["instructions"]
        self.assertEqual([int(found["address"], 16) for found in instructions], addresses)

    def test_the_text_marks_the_hottest_instruction(self):
        text = self.prep("--annotate=link_and_place").stdout
        self.assertRegex(text, r"75\.00 =>\W+[0-9a-f]+:  movw .*# struct record\.corners\.y\n")
        self.assertRegex(text, r"layouts\.c:\d+  records\[i\]\.run\.prev = records;\n")
        self.assertEqual(text.count("=>"), 1)

    def test_global_percentages_are_of_the_whole_recording(self):
        report = self.report("--annotate=set_keys", "--percent-type", "global-hits")
        self.assertAlmostEqual(hottest(report["functions"][0])["percent"][0],
                               100 * 60 / report["events"][0]["samples"], places=3)

    def test_without_a_name_all_functions_come_hottest_first(self):
        functions = self.report("--annotate", "--dsos", "layouts")["functions"]
        self.assertEqual([found["name"] for found in functions[:2]], ["set_keys", "link_and_place"])

    def test_source_that_was_edited_since_the_build_is_left_out(self):
        later = time.time() + 60
        os.utime(self.folder / "layouts.c", (later, later))
        instruction = hottest(self.function("set_keys"))
        self.assertIn("line", instruction)
        self.assertNotIn("source", instruction)

    def test_a_mistyped_function_gets_a_suggestion(self):
        self.assertIn("did you mean set_keys?", self.prep("--annotate=setkeys").stderr)

    def test_a_missing_binary_is_explained(self):
        self.program.unlink()
        self.assertIn("is gone", self.prep("--annotate=set_keys").stdout)


class ChangedSource(AnnotateTest):
    """The binary is copied after each edit, so the files' times say nothing."""

    def source_after(self, edit, compiler, *flags, is_newer=False):
        source = self.folder / "layouts.c"
        shutil.copy(WORKLOADS / "layouts.c", source)
        program = self.compile(source, *flags, compiler=compiler)
        source.write_text(edit(source.read_text()))
        os.utime(source, (time.time() + (60 if is_newer else -60),) * 2)
        self.prec("-e", "page-faults", "-c", "1", program)
        return hottest(self.function("link_and_place")).get("source")

    def test_a_digest_decides_whatever_the_times(self):
        for flags in [], ["-gsplit-dwarf"], ["-gz", "-gdwarf64"]:
            with self.subTest(flags):
                self.assertIsNone(self.source_after(
                    lambda text: text.replace(".y = 1;", ".y = 2;"), "clang", *flags))
                self.assertIn("seems to have changed", self.prep("--annotate").stderr)
                self.assertIn(".y = 1;", self.source_after(str, "clang", *flags, is_newer=True))

    def test_without_a_digest_tokens_that_have_moved_tell(self):
        self.assertIn(".y = 1;", self.source_after(str, "gcc"))
        self.assertIsNone(self.source_after(lambda text: "\n" + text, "gcc"))
        self.assertIsNone(self.source_after(
            lambda text: text.replace("corners[corner].y = 1", "never_compiled_at_all = 1"), "gcc"))

    def test_an_edit_after_the_recording_tells_even_if_no_token_moved(self):
        self.source_after(lambda text: text.replace(".y = 1;", ".y = 2;"), "gcc")
        for name, later in ("layouts.c", 60), ("layouts", 120):
            os.utime(self.folder / name, (time.time() + later,) * 2)
        self.assertNotIn("source", hottest(self.function("link_and_place")))


class TimerSamples(AnnotateTest):
    def test_the_instruction_that_stalled_is_charged_and_not_the_next(self):
        for events in (MEMORY_EVENTS, "cpu-clock"):
            self.prec("-e", events, self.compile("list_walk.c", BRIEF))
            self.assertEqual(hottest(self.function("walk"))["member"], "struct node.key", events)
