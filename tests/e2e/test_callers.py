"""Types that only a caller knows, and whose memory an access is to."""

import os
import re
from collections import Counter
from pathlib import Path

from harness import ToolTest, all_members, needs_sampling

OF_STRING_ROUTINES = {
    "char, via struct entry.key, in memcmp": 2,
    "char, via struct entry.value, in memcmp": 4,
    "char, via struct entry.key, in memcpy": 8,
    "char, via struct entry.value, in memcpy": 16,
    "char, via struct entry.value, in strlen": 1,
    "char, via struct entry.value, in strcmp": 1,
    "char, via struct entry.value, in strcoll": 1,
    "struct record": 1,
    "struct record.name": 1,
}
# Each makes glibc choose other variants of its routines.
WITHOUT = "", "-AVX512F,-AVX512VL", "-AVX512F,-AVX512VL,-AVX2,-AVX_Fast_Unaligned_Load,-SSSE3"


@needs_sampling
class Callers(ToolTest):
    def record(self, *flags, options=(), without="", compiler="gcc"):
        apart = ["-fno-ipa-icf", "-fno-ipa-sra", "-fno-ipa-cp"] if compiler == "gcc" else []
        self.program = self.compile("callers.c", "-U_FORTIFY_SOURCE", *apart, *flags,
                                    compiler=compiler)
        self.prec("-e", "page-faults", "-c", "1", *options, self.program,
                  env={**os.environ, "GLIBC_TUNABLES": f"glibc.cpu.hwcaps={without}"})

    def members(self, *words):
        found = Counter()
        for row in self.report("--flat", "--sort", "member", *words)["rows"]:
            found[row["keys"]["member"]] += row["samples"][0]
        return found

    def assert_routines_are_typed(self, *words):
        found = self.members(*words)
        self.assertEqual({label: found[label] for label in OF_STRING_ROUTINES}, OF_STRING_ROUTINES)

    def test_each_variant_of_a_routine_tells_its_arguments_apart(self):
        for without in WITHOUT:
            with self.subTest(without):
                self.record(without=without)
                self.assert_routines_are_typed()

    def test_libc_needs_no_debug_info(self):
        libc = self.run_tool("gcc", "-print-file-name=libc.so.6").stdout.strip()
        build_id = re.search(r"Build ID: (\w+)", self.run_tool("readelf", "-n", libc).stdout)[1]
        unknown = Path(libc).read_bytes().replace(bytes.fromhex(build_id), b"?" * 20)
        (self.folder / "libc.so.6").write_bytes(unknown)
        self.record("-Wl,-rpath,$ORIGIN")
        self.assert_routines_are_typed()
        self.assertRegex(self.prep("--flat", "--sort", "member,sym").stdout,
                         r"in memcmp +libc\.so\.6\+0x")

    def test_any_way_of_linking_will_do(self):
        for flags in ["-fno-plt"], ["-static"], ["-no-pie", "-fno-pie"], ["-fcf-protection"]:
            with self.subTest(flags):
                self.record(*flags)
                found = self.members()
                # A static program may know a routine by another of its names.
                self.assertEqual(sum(count for label, count in found.items()
                                     if label.startswith("char, via struct entry.key, in ")), 10)

    def test_stacks_give_the_same_answers(self):
        for options in ["-g"], ["--call-graph", "fp"]:
            with self.subTest(options):
                self.record(options=options, compiler="clang")
                self.assert_routines_are_typed()

    def test_the_timer_finds_callers_too(self):
        self.program = self.compile("callers.c", "-U_FORTIFY_SOURCE")
        self.prec("-e", "{mem-loads,mem-stores}:u", self.program, "for a while")
        if self.report()["events"][0]["source"] != "timer":
            self.prec("-d", "-e", "cpu-clock:u", self.program, "for a while")
        self.assertLessEqual({f"char, via struct entry.{name}, in memcmp"
                              for name in ("key", "value")}, set(self.members()))

    def test_a_recording_without_stacks_shows_none(self):
        self.record()
        self.assertIn("\ncallers;third_word ", self.prep("--format", "folded").stdout)

    def test_two_tail_calls_that_may_have_led_there_give_no_answer(self):
        self.record()
        self.assertEqual([label for label in self.members() if "strnlen" in label], [])

    def test_a_parameter_is_typed_by_what_was_passed(self):
        self.record()
        self.assertEqual(self.members("-S", "third_word"), {"struct record.total": 1})
        self.assertEqual(self.members("-S", "first_byte"), {"char, via struct entry.key": 1})

    def test_a_result_is_typed_by_what_was_returned(self):
        self.record()
        self.assertEqual(self.members("-S", "use_result"), {"struct entry.length": 1})

    def test_a_freed_block_is_not_its_old_type(self):
        self.record()
        self.assertEqual(self.members("-S", "pool_free"), {"(unresolved)": 1})

    def test_bytes_are_named_where_nothing_else_can_be(self):
        self.record()
        labels = "char, in strrchr", "char, in memmove", "char, via realloc, in memcpy"
        found = self.members()
        self.assertEqual([found[label] for label in labels], [1, 1, 1])
        self.prep("prec.data", "--pack", "packed.data")
        self.assertEqual(self.members("packed.data"), found)

    def test_the_cxx_library_needs_no_debug_info(self):
        for compiler in "g++", "clang++":
            with self.subTest(compiler):
                self.prec("-e", "page-faults", "-c", "1",
                          self.compile("library_calls.cpp", compiler=compiler))
                labels = list(self.members())
                self.assertIn("struct std::_Rb_tree_node_base._M_right", labels)
                self.assertRegex("\n".join(labels), r"(?m)^char, in mem(cpy|move)$")

    def test_nor_does_the_cloning_of_a_rust_string(self):
        self.prec("-e", "page-faults", "-c", "1", self.compile("library_calls.rs", "-O"))
        (cloning,) = [function for function in self.report("--annotate")["functions"]
                      if function["name"].endswith("String as core::clone::Clone>::clone")]
        self.assertIn("struct alloc::string::String",
                      [line.get("type") for line in cloning["instructions"] if "samples" in line])

    def test_a_payload_is_not_charged_to_its_header(self):
        self.record()
        self.assertEqual(self.members()["struct entry"], 0)

    def test_uses_name_the_call(self):
        self.record()
        (record,) = self.report("--data-type=record")["types"]
        (whole,), (name,) = record["uses"], dict(all_members(record))["name"]["uses"]
        self.assertEqual((whole["sym"], whole["in"]), ("clear_whole", "memset"))
        self.assertEqual((name["sym"], name["in"]), ("measure_name", "strlen"))
        self.assertRegex(self.prep("--data-type=record").stdout,
                         r"// measure_name  callers\.c:\d+, in strlen\n")

    def test_a_fortified_call_has_the_line_of_the_program(self):
        self.record("-D_FORTIFY_SOURCE=2")
        (record,) = self.report("--data-type=record")["types"]
        self.assertEqual([Path(use["file"]).name for use in record["uses"]], ["callers.c"])

    def test_a_label_with_a_routine_can_be_asked_for(self):
        self.record()
        label = "char, via struct entry.key, in memcmp"
        self.assertEqual([found["name"] for found in self.report(f"--data-type={label}")["types"]],
                         [label])

    def test_a_type_lists_the_members_that_led_to_it(self):
        self.record()
        view = "--data-type=entry", "-S", "walk_bucket,peek_oldest"
        (entry,) = self.report(*view)["types"]
        self.assertEqual([(lead["member"], lead["samples"]) for lead in entry["reached_via"]],
                         [("struct table.oldest", [3]),
                          ("struct table.buckets of struct database.expiries", [1]),
                          ("struct table.buckets of struct database.keys", [1])])
        self.assertRegex(self.prep(*view).stdout, r"60\.00 +// reached via struct table\.oldest\n")

    def test_no_alternative_of_a_union_is_left_out(self):
        self.record()
        self.assertEqual(self.members("-S", "read_union"),
                         {"union word.{first|second|third|fourth|fifth|sixth}": 1})

    def test_a_pack_keeps_the_answers(self):
        self.record()
        views = ["--data-type"], ["--data-type=record,entry"]
        before = [self.report(*view)["types"] for view in views]
        self.prep("prec.data", "--pack", "packed.data")
        self.program.unlink()
        self.assert_routines_are_typed("packed.data")
        self.assertEqual([self.report("packed.data", *view)["types"] for view in views], before)
