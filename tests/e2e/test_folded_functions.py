"""Functions that the linker folded have one identity: a name, inlined frames and lines."""

import itertools

from harness import needs_sampling
from recording_test import RecordingTest

FRUIT = """\
static inline __attribute__((always_inline)) void NAME_inline(long n) { while (n--) __asm__(""); }
__attribute__((noinline)) void NAME(long n) { NAME_inline(n); }
"""
MAIN = "void apple(long), banana(long); int main(void) { apple(1); banana(60000000); return 0; }\n"


@needs_sampling
class Folded(RecordingTest):
    def record(self, files, *flags, compiler="gcc"):
        """`files` has the functions of each. Returns the lines of each function."""
        lines = {}
        for number, names in enumerate(files):
            (self.folder / f"{number}.c").write_text(
                "".join(FRUIT.replace("NAME", name) for name in names))
            for index, name in enumerate(names):
                lines[name] = {f"{number}.c:{2 * index + line}" for line in (1, 2)}
        (self.folder / "main.c").write_text(MAIN)
        self.run_tool(compiler, "-O2", "-g", "-ffunction-sections", *flags, "main.c",
                      *(f"{number}.c" for number in range(len(files))), "-o", "program")
        self.prec("-g", "-e", "cpu-clock:u", "./program")
        return lines

    def hottest(self, *words):
        return self.report("--no-children", "--sort", "sym", *words)["rows"][0]

    def check_identity(self, lines):
        row = self.hottest()
        name = row["keys"]["sym"]
        self.assertTrue(row.get("shared"))
        self.assertIn(f";main;{name};{name}_inline ", self.prep("--format", "folded").stdout)
        self.assertLessEqual(set(self.counts("srcline", "--no-children", "-S", name)), lines[name])
        return name

    def test_each_linker_and_order(self):
        layouts = [["apple"], ["banana"]], [["banana"], ["apple"]], [["banana", "apple"]]
        for linker, files in itertools.product(("gold", "lld", "mold"), layouts):
            with self.subTest(linker=linker, files=files):
                self.check_identity(
                    self.record(files, "-fno-ipa-icf", f"-fuse-ld={linker}", "-Wl,--icf=all"))

    def test_cpp(self):
        for linker, compiler in ("gold", "g++"), ("gold", "clang++"), ("lld", "clang++"):
            with self.subTest(linker=linker, compiler=compiler):
                flags = ["-fno-ipa-icf"] if compiler == "g++" else []
                self.check_identity(self.record([["banana", "apple"]], *flags, "-Wl,--icf=all",
                                                f"-fuse-ld={linker}", compiler=compiler))

    def test_static_functions(self):
        source = "".join(FRUIT.replace("NAME", name) for name in ("banana", "apple"))
        (self.folder / "0.c").write_text(
            source.replace("__attribute__((noinline))", "static __attribute__((noipa))") + MAIN)
        for linker in "gold", "lld", "mold":
            with self.subTest(linker):
                self.run_tool("gcc", "-O2", "-g", "-ffunction-sections", f"-fuse-ld={linker}",
                              "-Wl,--icf=all", "0.c", "-o", "program")
                self.prec("-g", "-e", "cpu-clock:u", "./program")
                self.check_identity({"banana": {"0.c:1", "0.c:2"}, "apple": {"0.c:3", "0.c:4"}})

    def test_the_mark_is_in_text_and_survives_packing(self):
        name = self.check_identity(
            self.record([["banana"], ["apple"]], "-fuse-ld=lld", "-Wl,--icf=all"))
        self.prep("prec.data", "--pack", "packed.data")
        (self.folder / "program").unlink()
        self.assertIn(f"{name} (shared)", self.prep("--stdio", "packed.data").stdout)

    def test_a_lambda_has_no_linkage_name_and_is_not_shared(self):
        (self.folder / "lambda.cpp").write_text(
            'int main() { [](long n) __attribute__((noipa)) { while (n--) asm(""); }(60000000); }')
        self.run_tool("g++", "-O2", "-g", "-fuse-ld=gold", "lambda.cpp", "-o", "program")
        self.prec("-e", "cpu-clock:u", "./program")
        self.assertEqual(self.hottest()["keys"]["sym"], "main::{lambda(long)#1}::operator()")
        self.assertNotIn("shared", self.hottest())

    def test_a_second_name_is_no_second_function(self):
        self.record([["banana"]], "-fuse-ld=lld", "-Wl,--icf=all,--defsym=apple=banana")
        self.assertNotIn("shared", self.hottest())
