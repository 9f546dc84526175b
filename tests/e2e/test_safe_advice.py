"""--advise must not break a program, or bring together what its threads keep apart."""

from harness import ROOT, ToolTest, needs_sampling

FAULTS = ("-e", "page-faults:u", "-c", "1")


class AdviceTest(ToolTest):
    def advice(self, *words):
        return self.report("--advise", *words)["advice"]

    def assert_pack_agrees(self, program):
        expected = self.prep("--advise")
        self.prep("prec.data", "--pack", "packed.data")
        program.rename(self.folder / "hidden")
        packed = self.prep("--advise", "packed.data")
        self.assertEqual((packed.stdout, packed.stderr), (expected.stdout, expected.stderr))
        (self.folder / "hidden").rename(program)
        (self.folder / "packed.data").unlink()


@needs_sampling
class Threads(AdviceTest):
    def setUp(self):
        super().setUp()
        self.program = self.compile("layout/apart.c")

    def test_what_threads_keep_apart_stays_apart(self):
        for way in ("writers", "processes", "reader", "atomic", "unseen", "nested", "slots",
                    "around", "padded", "aligned"):
            for addresses in ["-d"], []:
                with self.subTest(way, addresses=addresses):
                    self.prec(*FAULTS, *addresses, self.program, way)
                    self.assertEqual(self.advice(), [])
                    self.assertIn("different threads", self.prep("--advise").stderr)

    def test_two_programs_may_share_memory(self):
        other = self.compile("layout/apart.c", "-O1", name="other")
        self.prec(*FAULTS, "sh", "-c", f"{self.program} alone; {other} reading")
        self.assertEqual(self.advice(), [])

    def test_a_filter_does_not_hide_the_other_thread(self):
        self.prec(*FAULTS, self.program, "unseen")
        self.assertIn("different threads",
                      self.prep("--advise", "--symbols", "read_both_one").stderr)
        done = self.prep("--advise", "--symbols", "read_both_one", "--percentage", "relative")
        self.assertIn("hides what other threads do", done.stderr)
        self.assertNotIn("struct", done.stdout)

    def test_threads_that_cannot_disturb_each_other_get_advice(self):
        for way in "alone", "bystander", "readers":
            with self.subTest(way):
                self.prec(*FAULTS, self.program, way)
                [advice] = self.advice()
                self.assertEqual(advice["order"][:2], ["first", "last"])
                self.assertEqual(advice["order"][2], "middle" if way == "alone" else "text")

    def test_a_pack_knows_the_threads(self):
        for way in "unseen", "padded", "readers":
            with self.subTest(way):
                self.prec(*FAULTS, self.program, way)
                self.assert_pack_agrees(self.program)

    def test_one_thread_has_its_holes_closed(self):
        self.prec(*FAULTS, self.program, "holes")
        [advice] = self.advice()
        self.assertEqual(advice["after"]["size"], 40)


@needs_sampling
class Order(AdviceTest):
    def apply(self, way, *flags, compiler="gcc"):
        """Returns the advice, after checking that the program does the same with it."""
        flags = (f"-D{way}", "-fno-ipa-cp", *flags) if compiler == "gcc" else (f"-D{way}", *flags)
        before = self.prec(*FAULTS, self.compile("layout/ordered.c", *flags, compiler=compiler))
        advice = self.advice()
        if advice:
            (self.folder / "advised.h").write_text(self.prep("--advise").stdout)
            after = self.compile("layout/ordered.c", f'-DADVISED="{self.folder}/advised.h"', *flags,
                                 compiler=compiler)
            self.assertEqual(self.run_tool(after).stdout, before.stdout)
        return advice

    def test_a_whole_object_may_have_any_order(self):
        for way in "WHOLE", "COPY", "FIRST_WORD":
            for compiler in "gcc", "clang":
                with self.subTest(way, compiler=compiler):
                    [advice] = self.apply(way, compiler=compiler)
                    self.assertEqual(advice["order"][0], "id")
                    self.assertCountEqual(advice["order"][1:4], ["key", "b", "last"])

    def test_a_block_moves_as_one(self):
        for compiler, *flags in ["gcc"], ["clang"], ["gcc", "-fno-builtin"], ["gcc", "-O0"]:
            with self.subTest(compiler, flags=flags):
                [advice] = self.apply("MIDDLE", *flags, compiler=compiler)
                self.assertIn("a b c d", " ".join(advice["order"]))
                self.assertIn("one block: a to d.", advice["checks"][-1])

    def test_code_that_depends_on_the_order_still_works(self):
        for way in ("LONG", "PREFIX", "SUFFIX", "THEN_THE_REST", "COMPARE", "OWN_FUNCTION",
                    "UNKNOWN_LENGTH", "INDEXED", "CAST", "CAST_IN_CALLEE", "HEADER", "TABLE",
                    "LOCAL", "FILE_FORMAT"):
            for compiler in "gcc", "clang":
                with self.subTest(way, compiler=compiler):
                    self.apply(way, compiler=compiler)

    def test_string_instructions(self):
        for way in "LONG", "PREFIX":
            for strategy in "rep_byte", "rep_8byte":
                with self.subTest(way, strategy=strategy):
                    self.apply(way, f"-mstringop-strategy={strategy}")

    def test_a_pack_knows_the_code_that_was_not_sampled(self):
        program = self.compile("layout/ordered.c", "-DMIDDLE")
        self.prec(*FAULTS, program)
        self.assert_pack_agrees(program)

    def test_the_advice_says_what_to_check(self):
        self.prec(*FAULTS, self.compile("layout/ordered.c"))
        [advice] = self.advice()
        self.assertIn("memset", advice["checks"][0])
        for check in advice["checks"]:
            self.assertIn(f"// {check}\n", self.prep("--advise").stdout)


class OlderPack(ToolTest):
    def test_it_gets_no_advice(self):
        """workloads/layout/ordered.c with -DMIDDLE, in a pack without ties, as those of 0.1 are."""
        done = self.prep(ROOT / "tests/golden/no-ties.data", "--advise")
        self.assertEqual(done.stdout, "")
        self.assertIn("no advice for struct record: its code can't be checked", done.stderr)

    def test_one_of_version_0_1_has_its_types(self):
        done = self.prep(ROOT / "tests/golden/version-1-no-ties.data", "--advise")
        self.assertEqual(done.stdout, "")
        self.assertIn("struct record misses for 94.4% of all counted misses", done.stderr)


def has_type(member, spelling):
    return f"__builtin_types_compatible_p(__typeof__(&((subject *)0)->{member}), {spelling})"


@needs_sampling
class Declarations(AdviceTest):
    def advise(self, members, compiler, head="typedef struct", foot="subject", check="1"):
        """Returns the advice, after checking that it compiles alone and in the old one's place."""
        header = self.folder / "subject.h"
        header.write_text("#include <pthread.h>\n#include <stdint.h>\nstruct other;\n"
                          f"{head} {{\nlong first;\nchar cold[200];\nlong last;\n{members}\n"
                          f"}} {foot};\n")
        flags = f'-DDECLARATION="{header}"', f"-DCHECK={check}"
        self.prec(*FAULTS, self.compile("layout/declared.c", *flags, compiler=compiler))
        [advice] = self.advice()
        header.write_text(self.prep("--advise").stdout)
        self.run_tool(compiler, "-fsyntax-only", "-Werror", "-xc", header)
        if not advice["by_hand"]:
            after = self.compile("layout/declared.c", *flags, "-Werror", compiler=compiler)
            self.assertEqual(int(self.run_tool(after).stdout), advice["after"]["size"])
        return advice

    def test_a_tail_stays_last(self):
        for tail in ("long tail[];", "long tail[0];", "long tail[1];", "long tail[4];",
                     "union { char bytes[0]; long word; } tail;",
                     "struct { long size; long items[1]; } tail;",
                     "union { struct { long items[2]; } tail; long word; };"):
            for compiler in "gcc", "clang":
                with self.subTest(tail, compiler=compiler):
                    advice = self.advise(tail, compiler)
                    self.assertEqual((advice["order"][-1], advice["by_hand"]), ("tail", False))

    def test_members_keep_their_types(self):
        members = """
            uint32_t small : 3; pthread_mutex_t lock; void (*call)(struct other *);
            char *const fixed[2]; int *restrict only; int *const volatile both;
            _Atomic(long *) shared; void (*_Atomic handler)(void); subject *next;
            _Alignas(32) union { int whole; char bytes[3]; };"""
        check = " && ".join([
            has_type("fixed", "char *const (*)[2]"), has_type("only", "int *restrict *"),
            has_type("both", "int *const volatile *"), has_type("shared", "_Atomic(long *) *"),
            has_type("handler", "void (*_Atomic *)(void)"),
        ])
        for compiler in "gcc", "clang":
            with self.subTest(compiler):
                head = "typedef struct node subject;\nstruct node"
                self.assertFalse(self.advise(members, compiler, head, "", check)["by_hand"])

    def test_what_a_replacement_would_lose_is_left_to_the_user(self):
        for members in ("enum { RED, GREEN } colour;", "enum colour { RED } colour;",
                        "struct inner { int x; } *inner;", "struct { int x; } pair[2];",
                        "struct { int x; } one, other;", "struct { } nothing; long word;",
                        "_Complex float number;"):
            for compiler in "gcc", "clang":
                with self.subTest(members, compiler=compiler):
                    self.assertTrue(self.advise(members, compiler)["by_hand"])
