"""Debug info in the shapes that linkers and packagers leave it in, and why it can't be used."""

import re
import shutil
import unittest

from harness import needs_root, needs_sampling
from probe_test import ProbeTest

FAULTS = ("-e", "page-faults:u", "-c", "1")
LINKERS = ("bfd", "gold", "lld", "mold")
PRELUDE = """#include <sys/mman.h>
#include <unistd.h>
#define APART __attribute__((noinline))
#define REPEAT(call) for (int i = 0; i < 500; i++) call
#define FRESH mmap(0, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
struct apple { long size, pips; };
struct pear { long size, stalk; };
"""
# Two units, so that the second has offsets other than 0 in a package.
FIRST = "APART void eat(struct pear *p) { p->size = 2; }"
SECOND = """static inline void store(void *any) { struct apple *a = any; a->pips = 1; }
APART void bite(void *any, int n) { if (n > 9) munmap(any, n); store(any); munmap(any, 4096); }
int main(int n, char **words) { REPEAT(bite(FRESH, n)); }"""
VIEWS = (["--data-type"], ["--sort", "srcline"], ["--annotate"])


@needs_sampling
class DebugInfoTest(ProbeTest):
    def link(self, *texts, flags=(), compiler="gcc", suffix="c", name="app"):
        objects = []
        (self.folder / "fruit.h").write_text(PRELUDE)
        for number, text in enumerate(texts):
            (self.folder / f"unit{number}.{suffix}").write_text(f'#include "fruit.h"\n{text}\n')
            self.run_tool(compiler, "-w", "-O2", "-g", *flags, "-c", f"unit{number}.{suffix}")
            objects.append(f"unit{number}.o")
        self.run_tool(compiler, "-w", "-O2", "-g", *flags, *objects, "-o", name)
        return self.folder / name

    def top(self, key):
        return self.report("--sort", key)["rows"][0]["keys"][key]

    def top_member(self, *command):
        self.prec(*FAULTS, *command)
        return self.top("member")

    def assert_each_view_says(self, text):
        for view in VIEWS:
            self.assertIn(text, self.prep(*view).stderr, view)

    def folded(self, linker, other, linkage="", stem="set"):
        """Only the second of two functions with the same code runs."""
        unit = """{0} APART void {1}(struct {2} *p) {{ *(volatile long *)&p->size = 1; }}
                  void (*volatile {3})() = {1};"""
        names = (stem, stem) if linkage else (f"{stem}_one", f"{stem}_other")
        program = self.link(
            unit.format(linkage, names[0], "apple", "one"),
            unit.format(linkage, names[1], other, "other"),
            "extern void (*one)(), (*other)(); int main(int n) {"
            "if (n > 9) one(0); REPEAT(other(FRESH)); }",
            flags=["-ffunction-sections", f"-fuse-ld={linker}", "-Wl,--icf=all"])
        return self.top_member(program)

    def test_code_that_the_linker_folded_is_ambiguous_if_the_types_differ(self):
        for linker in LINKERS[1:]:
            with self.subTest(linker):
                self.assertEqual(self.folded(linker, "pear"), "(ambiguous)")
                self.assertIn("share this code", self.prep("--annotate", "--explain").stdout)
                self.assertEqual(self.folded(linker, "pear", "static"), "(ambiguous)")
                self.assertEqual(self.folded(linker, "pear", stem="__set"), "(ambiguous)")
                self.assertEqual(self.folded(linker, "apple"), "struct apple.size")

    def test_code_that_mold_folded_is_ambiguous_without_the_other_symbol(self):
        """mold 2 drops that symbol itself."""
        for other, answer in ("pear", "(ambiguous)"), ("apple", "struct apple.size"):
            self.folded("mold", other)
            self.run_tool("objcopy", "--strip-symbol=set_other", "app")
            self.assertEqual(self.top_member(self.folder / "app"), answer)

    def test_code_that_gcc_folded_is_ambiguous(self):
        """The function that runs is an alias of the other, or a jump to it."""
        body = "{ *(volatile long *)p = 1;" + "munmap(0, 0);" * 30 + "}"
        for linkage, flags in ("static APART", []), ("", []), ("APART", ["-flto"]):
            with self.subTest(linkage=linkage, flags=flags):
                callee = "other" if linkage else "((void (*volatile)()){ other })"
                program = self.link(
                    f"{linkage} void one(struct apple *p) {body}\n"
                    f"{linkage} void other(struct pear *p) {body}\n"
                    f"int main(int n) {{ if (n > 9) one(FRESH); REPEAT({callee}(FRESH)); }}",
                    flags=flags)
                self.assertEqual(self.top_member(program), "(ambiguous)")

    def test_a_switch_reads_a_table_that_is_named_for_its_function(self):
        text = """APART long choose(struct apple *p, int n) {
            p->pips = 1;
            switch (n) { case 0: return getpid(); case 1: return dup(1) + 1; case 2: return nice(0);
                         case 3: return p->size; case 4: return getuid() * 3L; }
            switch (p->size) { case 0: return 7; case 1: return 93; case 2: return 5;
                               case 3: return 1L << 40; case 4: return 11; }
            return 0; }
            int main(int n) { REPEAT(choose(FRESH, n + 2)); }"""
        for compiler in "gcc", "clang":
            for flags, entry in (["-fpie", "-pie"], "int32_t"), (["-fno-pie", "-no-pie"], "void*"):
                with self.subTest(compiler=compiler, flags=flags):
                    self.prec(*FAULTS, self.link(text, flags=flags, compiler=compiler))
                    self.prep("prec.data", "--pack", "packed.data")
                    listing = self.prep("--annotate=choose", "--no-fold", "packed.data").stdout
                    self.assertIn(f"# {entry}, via jump table of choose", listing)
                    self.assertIn("# int64_t, via constant table of choose", listing)

    def test_an_alias_is_not_folded_code(self):
        program = self.link(SECOND + 'void chew() __attribute__((alias("bite")));')
        self.assertEqual(self.top_member(program), "struct apple.pips")

    def test_dropped_code_lends_no_lines(self):
        dead = '#line 1 "dead.c"\nvoid dead(volatile long *p) {\n' + "p[1] += 2;\n" * 3000 + "}"
        for linker in LINKERS:
            for compiler, version in ("gcc", 4), ("clang", 5):
                with self.subTest(linker=linker, compiler=compiler):
                    self.prec(*FAULTS, self.link(f"{SECOND}\n{dead}", compiler=compiler, flags=[
                        f"-gdwarf-{version}", "-ffunction-sections", f"-fuse-ld={linker}",
                        "-Wl,--gc-sections"]))
                    self.assertEqual(self.top("srcline"), "unit0.c:2")

    def test_a_unit_that_the_table_of_addresses_leaves_out(self):
        program = self.link(FIRST, SECOND)
        self.run_tool("objcopy", "--remove-section=.debug_aranges", "unit1.o")
        self.run_tool("gcc", "unit0.o", "unit1.o", "-o", program)
        self.assertEqual(self.top_member(program), "struct apple.pips")
        self.assertEqual(self.top("srcline"), "unit1.c:2")

    def test_what_only_another_unit_describes(self):
        """The code that runs has no variable of that type, and no member of it."""
        user = "int main() {{ {0}; REPEAT(({{ {1}; *(volatile long *)(p + 8) = 1; }})); }}"
        for other, declaration, use in (
                ("struct apple *kept; APART void fill() { kept = FRESH; }",
                 "extern void *kept, fill()", "fill(); void *p = kept"),
                ("struct plum { long size, pips; }; void *fresh() { struct plum *volatile p"
                 " = FRESH; return p; }",
                 "struct plum; struct plum *fresh()", "void *p = fresh()")):
            with self.subTest(declaration):
                program = self.link(other, user.format(declaration, use), flags=["-gz"])
                self.assertRegex(self.top_member(program), r"^struct (apple|plum)\.pips$")

    def test_location_lists_that_are_unpacked_late(self):
        """--annotate opens the debug info for its lines, and asks for types afterwards."""
        program = self.link(SECOND, flags=["-gz"])
        self.prec(*FAULTS, program)
        self.assertIn("struct apple.pips", self.prep("--annotate").stdout)
        headers = self.run_tool("readelf", "-SW", program).stdout
        start, size = (int(number, 16) for number in re.search(
            r"\.debug_loclists +PROGBITS +\w+ (\w+) (\w+) \w+ +C", headers).groups())
        data = bytearray(program.read_bytes())
        data[start + size - 1] ^= 1  # the checksum
        program.write_bytes(data)
        for view in "--annotate", "--data-type":
            self.assertRegex(self.prep(view).stderr, r"is damaged: \.debug_loclists")

    def test_both_sides_of_a_comparison_share_a_binary(self):
        """The shell's samples come first on one side, so the two number their binaries apart."""
        program = self.link(SECOND, flags=["-static"])
        self.prec(*FAULTS, "-o", "shell.data", "sh", "-c", program)
        self.prec(*FAULTS, "-o", "alone.data", program)
        for base, new in ("shell.data", "alone.data"), ("alone.data", "shell.data"):
            sheet = self.prep("--diff", base, new, "--data-type", "--format", "csv").stdout
            self.assertEqual(re.findall(r"(?m)^struct apple.pips,(\w*),", sheet), [""])

    def test_a_virtual_base_is_not_padding(self):
        self.prec(*FAULTS, self.link("""struct Root { long big[8]; };
            struct Middle : virtual Root { long warm; };
            struct Leaf : Middle { long hot; };
            APART void touch(Leaf *p) { p->hot = 1; }
            int main() { Leaf *volatile kept = new Leaf; REPEAT(touch((Leaf *)FRESH)); }""",
                                     compiler="g++", suffix="cpp"))
        self.prep("--pack", "packed.data")
        for recording in "prec.data", "packed.data":
            [leaf] = self.report(recording, "--data-type=Leaf")["types"]
            self.assertEqual((leaf["padding"], leaf["virtual_bases"]), (0, 64))
            self.assertNotIn("padding", self.prep(recording, "--data-type=Leaf").stdout)

    def test_simple_template_names_get_their_arguments_back(self):
        source = """template <class T, int N, class...> struct Box { struct In { T key; }; };
            template <class T> APART void touch(T *p) { *(volatile char *)&p->key = 1; }
            int main() { REPEAT(touch((Box<long, -2>::In *)FRESH));
                         REPEAT(touch((Box<char, 3, Box<apple, 0>, bool>::In *)FRESH)); }"""
        names = []
        for flags in [], ["-gsimple-template-names"]:
            self.prec(*FAULTS, self.link(source, compiler="clang++", suffix="cpp", flags=flags))
            names.append({it["name"] for it in self.report("--data-type")["types"][:2]})
        self.assertIn("struct Box<long, -2>::In", names[0])
        self.assertEqual(names[1], names[0])

    def packaged(self, compiler, version, packager, *flags):
        program = self.link(FIRST, SECOND, compiler=compiler,
                            flags=["-gsplit-dwarf", f"-gdwarf-{version}", *flags])
        self.run_tool(packager, "unit0.dwo", "unit1.dwo", "-o", "app.dwp")
        for unit in self.folder.glob("*.dwo"):
            unit.unlink()
        return program

    def test_packages(self):
        for build in (("gcc", 4, "dwp"), ("gcc", 4, "llvm-dwp"), ("clang", 4, "llvm-dwp"),
                      ("clang", 5, "llvm-dwp"), ("clang", 5, "llvm-dwp", "-ffunction-sections")):
            with self.subTest(build):
                self.assertEqual(self.top_member(self.packaged(*build)), "struct apple.pips")
                self.assertNotIn("debug info", self.prep("--data-type").stderr)

    def test_a_package_that_is_damaged_or_gone(self):
        self.prec(*FAULTS, self.packaged("clang", 5, "llvm-dwp"))
        (self.folder / "index").write_bytes(b"\5\0\0\0" + b"\xff" * 12)
        self.run_tool("llvm-objcopy", "--update-section=.debug_cu_index=index", "app.dwp")
        self.assert_each_view_says("app.dwp is damaged")
        (self.folder / "app.dwp").unlink()
        self.assert_each_view_says("2 units: unit0.dwo and others are missing")

    def test_a_supplementary_file(self):
        for common, text in ("other", SECOND.replace("pips", "size")), ("common", SECOND):
            program = self.link(FIRST, text)
            self.run_tool("dwz", "-5", "-m", common, program, shutil.copy(program, f"{program}2"))
        self.assertEqual(self.top_member(program), "struct apple.pips")
        (self.folder / "common").unlink()
        self.assert_each_view_says("dwz moved part of it to common")

    def test_a_debug_file_from_another_build(self):
        stale = self.split(self.link(FIRST, SECOND))
        program = self.link(SECOND, flags=["-s"])
        self.run_tool("objcopy", f"--add-gnu-debuglink={stale}", program)
        self.prec(*FAULTS, program)
        for view in VIEWS[:2]:
            self.assertIn(f"{stale} is from another build", self.prep(*view).stderr)

    def test_a_table_says_why_it_has_no_lines_or_types(self):
        program = self.link(SECOND, flags=["-g0"])
        self.prec(*FAULTS, program)
        for key in "srcline", "member":
            self.assertIn("app has no usable debug info", self.prep("--sort", key).stderr)
        self.assertNotIn("debug info", self.prep("--sort", "sym").stderr)
        program.unlink()
        self.assertIn("app is gone or changed", self.prep("--sort", "srcline").stderr)

    def test_damaged_dwarf(self):
        program = self.link(SECOND)
        (self.folder / "noise").write_bytes(b"\x40\0\0\0" + b"\x77" * 64)
        self.run_tool("objcopy", "--update-section=.debug_info=noise", program)
        self.prec(*FAULTS, program)
        self.assert_each_view_says("is damaged")

    def jailed(self):
        (self.folder / "jail").mkdir()
        return self.link(SECOND.replace("REPEAT", "usleep(1000000); REPEAT"), flags=["-static"],
                         name="jail/app")

    @needs_root
    def test_a_chroot_and_its_debug_file(self):
        program = self.jailed()
        hidden = self.folder / "jail/usr/lib/debug/app.debug"
        hidden.parent.mkdir(parents=True)
        self.split(program).rename(hidden)
        self.run_tool("objcopy", f"--add-gnu-debuglink={hidden}", program)
        self.assertEqual(self.top_member("chroot", "jail", "/app"), "struct apple.pips")

    @needs_root
    def test_a_container_that_has_ended(self):
        self.jailed()
        for folder in "root", "upper", "work", "jail/old":
            (self.folder / folder).mkdir()
        layers = "lowerdir={0}/jail,upperdir={0}/upper,workdir={0}/work".format(self.folder)
        for mount in "--bind jail", f"-t overlay overlay -o {layers}":
            enter = ["unshare", "-m", "sh", "-c", f'mount {mount} root && cd root && "$@"', "sh"]
            if self.run_tool(*enter, "true", status=None).returncode:
                self.skipTest("needs a mount namespace")
            member = self.top_member(*enter, "sh", "-c", "pivot_root . old && exec /app")
            self.assertEqual(member, "struct apple.pips", mount)


if __name__ == "__main__":
    unittest.main()
