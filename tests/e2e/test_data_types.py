"""The data-type view: layouts, accounting, and what it says when it can't name a type."""

import random
import re
from pathlib import Path

from harness import BRIEF, WORKLOADS, ToolTest, all_members, needs_sampling

OWN_CODE = "--symbols=set_keys,link_and_place,read_word,clear_name"


@needs_sampling
class DataTypeTest(ToolTest):
    def record(self, *flags):
        self.program = self.compile("layouts.c", *flags)
        self.prec("-e", "page-faults", "-c", "1", self.program)

    def types(self, *words):
        return {found["name"]: found for found in self.report(*words)["types"]}

    def untyped(self):
        report = self.report("--data-type", OWN_CODE)
        return {rest["reason"]: rest["samples"][0] for rest in report["untyped"]}


class Layouts(DataTypeTest):
    def setUp(self):
        super().setUp()
        self.record()

    def test_members_have_their_true_places_sizes_and_counts(self):
        record = self.types("--data-type", OWN_CODE)["struct record"]
        members = {path: (member["offset"], member["size"], member["samples"][0])
                   for path, member in all_members(record)}
        self.assertEqual((record["size"], record["samples"], record["dso"]),
                         (4096, [100], "layouts"))
        self.assertEqual(members["key"], (8, 8, 60))
        self.assertEqual(members["run"], (16, 16, 10))
        self.assertEqual(members["run.prev"], (24, 8, 10))
        self.assertEqual(members["cell.bytes"], (32, 12, 0))
        self.assertEqual(members["corners"], (44, 16, 30))
        self.assertEqual(members["corners.x"], (44, 2, 0))
        self.assertEqual(members["corners.y"], (46, 2, 30))
        level = dict(all_members(record))["level"]
        self.assertEqual((level["offset"], level["bit_offset"], level["bit_size"]), (60, 1, 3))
        self.assertEqual(record["holes"][0], {"offset": 1, "size": 7})
        self.assertEqual(record["padding"], 12)

    def test_the_text_has_the_header_the_figures_and_the_marks(self):
        text = self.prep("--data-type", OWN_CODE).stdout
        self.assertTrue(text.startswith(
            f"Annotate type: 'struct record' in {self.program} (100 samples):\n"
            " event[0] = page-faults (software)\n====="), text)
        for line in (r"100\.00 +0 +4096  struct record \{", r"60\.00 +8 +8 +long int +key;",
                     r"/\* hole: 7 bytes \*/", r"/\* padding: 12 bytes \*/", r"level:3;",
                     r"/\* cache line 63, from offset 4032 \*/\n.*late;", r"\n +\};\n"):
            self.assertRegex(text, line)

    def test_an_anonymous_type_takes_its_typedefs_name(self):
        cell = self.types("--data-type", OWN_CODE)["cell_t"]
        self.assertEqual([(member["name"], member["samples"]) for member in cell["members"]],
                         [("word", [1]), ("bytes", [0])])

    def test_a_bare_scalar_names_the_member_that_led_to_it(self):
        self.assertIn("char, via struct record.name", self.types("--data-type", OWN_CODE))

    def test_types_and_reasons_account_for_every_sample(self):
        for words in (["--data-type"], ["--data-type=record"], ["--data-type", OWN_CODE],
                      ["--data-type", "--percent-limit", "10"]):
            report = self.report(*words)
            counted = sum(entry["samples"][0] for entry in report["types"] + report["untyped"])
            self.assertEqual(counted, report["events"][0]["samples"], words)

    def test_one_type_shows_the_code_behind_its_members(self):
        source = self.run_tool("grep", "-n", "the line of key", self.source()).stdout
        line = int(source.split(":")[0])
        for name in ("record", "struct record", " RECORD", "rec*"):
            (record,) = self.types(f"--data-type={name}", OWN_CODE).values()
            (use,) = dict(all_members(record))["key"]["uses"]
            self.assertEqual((use["sym"], use["line"], use["samples"]), ("set_keys", line, [60]))
        self.assertIn(f"// set_keys  layouts.c:{line}", self.prep("--data-type=record").stdout)

    def source(self):
        return self.report("--annotate=set_keys")["functions"][0]["instructions"][0]["file"]

    def test_a_mistyped_type_gets_a_suggestion(self):
        self.assertIn("did you mean record?", self.prep("--data-type=recrod").stderr)

    def test_a_missing_equals_sign_gets_a_hint(self):
        self.assertIn("--data-type=record", self.prep("--data-type", "record", status=2).stderr)

    def test_the_sort_keys_agree_with_the_view(self):
        rows = self.report("--sort", "type,member", OWN_CODE)["rows"]
        self.assertEqual(
            [(row["keys"]["member"], row["samples"][0]) for row in rows[0]["rows"]],
            [("struct record.key", 60), ("struct record.corners.y", 30),
             ("struct record.run.prev", 10)])


class Lookalikes(DataTypeTest):
    def setUp(self):
        super().setUp()
        if " avx " not in Path("/proc/cpuinfo").read_text():
            self.skipTest("needs AVX")
        program = self.compile("lookalikes/main.c", WORKLOADS / "lookalikes/other_unit.c", "-mavx",
                               "-fdata-sections", "-ffunction-sections", "-Wl,--gc-sections")
        self.prec("-e", "page-faults", "-c", "1", program)

    def members_in(self, function):
        [listing] = self.report(f"--annotate={function}")["functions"]
        return {line["member"] for line in listing["instructions"] if "member" in line}

    def test_a_typedef_finds_its_type_in_units_that_lack_it(self):
        [node] = self.types("--data-type=node_t", "--symbols=set_*").values()
        self.assertEqual([member["samples"] for member in node["members"]], [[1], [1]])

    def test_a_discarded_thread_local_lends_its_type_to_no_other(self):
        self.assertIn("struct node.value", self.members_in("use_thread_local"))

    def test_a_struct_that_returns_in_a_vector_register_shifts_no_argument(self):
        self.assertNotIn("struct node.value", self.members_in("pass_on"))

    def test_pointers_to_members(self):
        self.prec("-e", "page-faults", "-c", "1", self.compile("lookalikes/members.cpp"))
        members = self.types("--data-type=Accessors")["struct Accessors"]["members"]
        self.assertEqual([(each["type"], each["size"], each["samples"]) for each in members],
                         [("long int Shape::*", 8, [1]), ("long int() Shape::*", 16, [0]),
                          ("long int", 8, [0])])


class WithoutAnAnswer(DataTypeTest):
    def test_a_binary_without_debug_info_is_named(self):
        self.record("-g0")
        self.assertGreaterEqual(self.untyped()["no-debug-info"], 102)
        self.assertRegex(self.prep("--data-type", OWN_CODE).stdout,
                         rf"{re.escape(str(self.program))} has no debug info.* -g")

    def test_a_rebuilt_binary_is_never_used(self):
        self.record()
        self.compile("layouts.c", "-O1")
        self.assertEqual(self.types("--data-type", OWN_CODE), {})
        self.assertGreaterEqual(self.untyped()["no-code"], 102)
        self.assertIn("not the file that was recorded", self.prep("--data-type", OWN_CODE).stdout)

    def test_an_event_with_unknown_skid_gets_no_types(self):
        self.prec("-e", "{cpu-clock,page-faults}:S", "-F", "20000",
                  self.compile("first_touch.c", BRIEF))
        report = self.report("--data-type")
        self.assertFalse(any(found["samples"][1] for found in report["types"]))
        imprecise = next(rest for rest in report["untyped"] if rest["reason"] == "imprecise")
        self.assertEqual(imprecise["samples"], [0, report["events"][1]["samples"]])

    def section(self, name):
        table = self.run_tool("readelf", "-SW", self.program).stdout
        found = re.search(rf"{re.escape(name)} +\w+ +\w+ (\w+) (\w+)", table)
        return int(found[1], 16), int(found[2], 16)

    def test_types_that_contain_themselves_do_not_hang(self):
        self.record()
        start, _ = self.section(".debug_info")
        dump = self.run_tool("readelf", "--debug-dump=info", self.program).stdout
        image = bytearray(self.program.read_bytes())
        for entry in re.finditer(r"<\d+><(\w+)>: Abbrev.*\n((?: {3,}<.*\n)*)", dump):
            if reference := re.search(r"<(\w+)> +DW_AT_type", entry[2]):
                at = start + int(reference[1], 16)
                image[at:at + 4] = int(entry[1], 16).to_bytes(4, "little")
        self.program.write_bytes(image)
        self.assertGreaterEqual(self.untyped()["unresolved"], 102)

    def test_damaged_dwarf_gives_a_report_all_the_same(self):
        self.record()
        sound = self.program.read_bytes()
        sections = [self.section(f".debug_{name}") for name in ("info", "abbrev", "loclists")]
        chance = random.Random(1)
        for _ in range(40):
            image = bytearray(sound)
            for start, size in chance.choices(sections, k=4):
                image[start + chance.randrange(size)] = chance.randrange(256)
            self.program.write_bytes(image)
            self.prep("--data-type=*", OWN_CODE)
