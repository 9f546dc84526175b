"""Writes the seeds of each fuzz target into FOLDER/TARGET. Usage: seeds.py FOLDER"""

import itertools
import re
import struct
import subprocess
import sys
from pathlib import Path

TESTS = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(TESTS / "e2e"))

import made_counts  # noqa: E402
import made_jit_dump  # noqa: E402
import made_perf_file as perf  # noqa: E402
import made_recording as made  # noqa: E402

VIEWS = len(re.findall(r'^\t\t"--', (TESTS / "fuzz" / "views.h").read_text(), re.MULTILINE))
BUILD_ID = "5eed" * 10
STACK = 0x7FFE_0000_0000


def output_of(*words):
    return subprocess.run(words, check=True, capture_output=True, text=True).stdout


def build(folder, source, *flags):
    """Returns the program, and the address of each of its functions."""
    program = folder / Path(source).stem
    output_of("gcc", "-O2", "-g", "-pthread", "-D_GNU_SOURCE", "-fPIE", "-pie", *flags,
              f"-I{TESTS / 'workloads'}", f"-Wl,--build-id=0x{BUILD_ID}",
              TESTS / "workloads" / source, "-o", program)
    symbols = map(str.split, output_of("nm", "--defined-only", program).splitlines())
    return program, {name: int(address, 16) for address, kind, name in symbols if kind in "tT"}


def in_each_view(files):
    return [bytes([view]) + file for file in files for view in range(VIEWS)]


def strings_in(*tests):
    """Whatever is in quotes in those tests, good and bad."""
    text = "".join((TESTS / test).read_text() for test in tests)
    return sorted({string.encode() for string in re.findall(r'"((?:[^"\\\n]|\\.)+)"', text)})


def kernel_recording():
    """A load, a static key, a call, a store by way of %gs, a trap and a return."""
    code = bytes.fromhex("488b4708 0f1f440000 e8f2ffffff 6548890500100000 0f0b c3")
    name, origin = "[kernel.kallsyms]", 2**64 - 2**31
    start = origin + made.Sample().start
    tables = [[(name, BUILD_ID, origin)], [(start, len(code))], [(byte,) for byte in code],
              [(start, len(code), "tick", 1, 0), (origin + 0x2016, 8, "ticks", 1, 1)],
              [(start + 4, 20, 0), (start + 22, 0, 1)]]
    samples = [made.Sample("tick", name, build_id=BUILD_ID, kind=made.BINARY_KERNEL, offset=offset,
                           blame=made.BLAME_EXACT) for offset in (0, 14)]
    return made.with_chunks(samples, (made.EXCERPT, b"".join(map(made.table, tables))))


def prec_data(_):
    samples = [made.Sample("walk", callers=("main", "run"), blame=made.BLAME_EXACT, time=5),
               made.Sample("_ZN1a1bEv", "/lib/b.so", pid=2, tid=3, cpu=1, event=1, time=9)]
    plain = made.recording([], samples, samples[:1], events=("mem-loads", "mem-stores"), lost=1,
                           properties={"host": "here", "started": "1", "cpus": "2"})
    # None that needs binaries, since that would have each run read the debug info of libc.
    golden = [TESTS / "golden" / f"version-{name}.data" for name in ("1", "1-packed", "2")]
    return in_each_view([plain, kernel_recording(), *(path.read_bytes() for path in golden)])


def perf_data(folder):
    program, functions = build(folder, "list_walk.c")
    walk, main = (perf.BASE + functions[name] for name in ("walk", "main"))
    start = [perf.kernel_mapping(2**64 - 2**31), perf.comm("app"), perf.mapping(program, BUILD_ID),
             perf.mapping("//anon", start=1 << 40),
             perf.side_band(7, perf.task(perf.PID) + perf.words(1), 0, perf.PID + 1, 1)]
    end = [perf.END_OF_ROUND, perf.record(2, perf.words(1, 3)), perf.record(5, perf.words(1, 1, 1)),
           perf.side_band(4, perf.task(perf.PID) + perf.words(2**40), 0, perf.PID, 2**40)]
    events = perf.Event(stacks=True), perf.Event("mem-loads", perf.RAW, 0x1CD, precise=2)
    records = [*start, *(perf.sample(walk + at, callers=[main + 9]) for at in range(0, 30, 7)),
               perf.sample(2**64 - 2**30, callers=[], misc=perf.KERNEL),
               perf.sample(walk, event=1, weight=30, source=0x1042), *end]
    description = {"build_ids": [perf.build_id_entry(program, BUILD_ID)], "more": {
        7: perf.words(2 << 32), 11: struct.pack("<I", 1) + perf.string("perf"),
        16: struct.pack("<II", 1, 9) + perf.string("ibs_op")}}
    full = [*start, *(perf.full_sample(walk + at, STACK, perf.words(main + 9, STACK + 32) * 4)
                      for at in range(0, 40, 3)), *end]
    pieces = [*start, perf.sample(walk, chain=[perf.CONTEXT_DEFERRED, 7]),
              perf.deferred_frames(7, [walk, main + 9]),
              perf.sample(event=1, time=2**64 - 9, more=perf.wait_payload(5, [walk, main + 9])),
              perf.sample(walk, event=2, callers=[], more=perf.call_stack((main + 4, walk))),
              perf.sample(walk, event=3, more=perf.words(6, 0, 0, 1, 2, 0, 0, 0, 0)),
              perf.injected_mapping(2**64 - 2**31, 1 << 20, "[kernel.kallsyms]", BUILD_ID), *end]
    return in_each_view([
        perf.file_form(pieces, [perf.DEFERRING, perf.OFF_CPU, perf.LBR, perf.WITH_REGISTERS],
                       **description),
        perf.file_form(records, events, **description),
        perf.file_form(records, events, finished=False),
        perf.pipe_form(perf.compressed(records, piece=400), events, **description),
        perf.pipe_form(perf.compressed(records, kind=83, piece=400), events),
        perf.pipe_form(full, [perf.Event(full=True)]),
    ])


def event_syntax(_):
    return strings_in("unit/test_event_syntax.c", "unit/test_event_lookup.c")


def callgrind(folder):
    program, functions = build(folder, "list_walk.c")
    real = made_counts.TEXT.replace("/gone/app", str(program)).replace(
        "0x1000 10", f"{functions['main']:#x} 0").replace("+4 *", "* *").replace("+5 -3", "* *")
    return in_each_view([made_counts.TEXT.encode(), real.encode()])


def filter_expressions(_):
    return strings_in("e2e/test_filters.py")


def prec_options(_):
    return [line.replace(" ", "\n").encode() for line in (
        "--runs 3 -o out a --versus b", "-m 4MB -z3 -k mono -u root -G /a true", "enable disable",
        "--switch-output=signal,1.5G,10min --switch-max-files 2 --max-size 1T -a",
        "-D -1 --control fd:3,4 --call-graph dwarf,800 -C 0-3 -F 99")]


def frame_search(_):
    return [bytes.fromhex(code) for code in (
        "55 4889e5 53 4883ec18 e8f0ffffff 7402 eb00 488b5df8 c9 c3", "31ed 4883e4f0 ffd0 f4",
        "c3 4157 4881ec00010000 ffe0 90 e800000000 488d642408 415f ff2500000000")]


def jit_dumps(_):
    dump = made_jit_dump
    return [dump.HEADER + dump.frames(1, 40, 16) + dump.load(1, 0x10000, "first", bytes(40))
            + dump.record(2, 2, bytes(16)) + dump.move(20, 0x10000, 0x10040, 40)
            + dump.load(30, 0x10010, "second", bytes(9)),
            dump.HEADER_OF_V8 + b"".join(
                dump.lines(1, start, (64, 2, 1, b"a.js"), (70, 3, 5, b"a.js"))
                + dump.load(1, start, f"JS:{tier}f a.js:2:1", bytes(32)) + b"spliced"
                for start, tier in ((0x10000, "^"), (0x10020, "*")))]


def gates(_):
    return [*strings_in("e2e/test_gates.py", "e2e/test_names.py", "e2e/test_perf_options.py"),
            b"10%/2,20%-30%", b"1.5,2.25", b"10ms"]


def jit_maps(_):
    return [string.decode("unicode_escape").encode("latin-1")
            for string in strings_in("unit/test_jit_map.c")]


def unwind_rules(folder):
    """As fuzz_unwind.c reads them. The words on the stack lead back into the code."""
    for source, flags in [("stacks/shapes.c", ()), ("list_walk.c", ("-O0",)),
                          ("list_walk.c", ("-fexceptions", "-mstackrealign"))]:
        program, _ = build(folder, source, *flags)
        output_of("objcopy", "-O", "binary", "-j", ".eh_frame", program, folder / "frames")
        registers = perf.words(0x1000, *(STACK + 8 * abs(4 - n) for n in range(1, 16)))
        stack = perf.words(*(STACK + 8 * n + 16 if n % 3 else 0xF00 + 16 * n for n in range(32)))
        yield b"\xff\xff" + registers + stack + (folder / "frames").read_bytes()


def debug_sections(folder, *names):
    """Of several builds of one program."""
    for build in (["gcc", "-gdwarf-5"], ["gcc", "-gdwarf-4"], ["gcc", "-g", "-gdwarf64"],
                  ["clang", "-gdwarf-5", "-gembed-source", "-gdwarf-aranges"]):
        output_of(*build, "-O2", "-D_GNU_SOURCE", TESTS / "workloads" / "list_walk.c",
                  "-o", folder / "program")
        for name in names:
            output_of("objcopy", f"--dump-section=.debug_{name}={folder / name}",
                      folder / "program")
        yield [(folder / name).read_bytes() for name in names]


def line_headers(folder):
    return (lines for lines, in debug_sections(folder, "line"))


def address_ranges(folder):
    return (ranges for ranges, in debug_sections(folder, "aranges"))


def outlines(folder):
    for abbreviations, dies in debug_sections(folder, "abbrev", "info"):
        yield len(abbreviations).to_bytes(2, "little") + abbreviations + dies


def package_indexes(folder):
    for version in 4, 5:
        output_of("clang", f"-gdwarf-{version}", "-gsplit-dwarf", "-c", "-D_GNU_SOURCE",
                  TESTS / "workloads" / "list_walk.c", "-o", folder / "unit.o")
        output_of("llvm-dwp", folder / "unit.dwo", "-o", folder / "unit.dwp")
        output_of("objcopy", f"--dump-section=.debug_cu_index={folder / 'index'}",
                  folder / "unit.dwp")
        yield (folder / "index").read_bytes()


def manglings(_):
    return strings_in("unit/test_demangle.c")


def dynamic_tables(folder):
    for style in "gnu", "sysv":
        program, _ = build(folder, "list_walk.c", "-s", "-rdynamic", f"-Wl,--hash-style={style}")
        output_of("llvm-objcopy", "--strip-sections", program)
        yield program.read_bytes()


def go_tables(_):
    """One function with two lines and an inlined call, in each format."""
    for magic, entry in (0xFFFFFFFA, "Q"), (0xFFFFFFF0, "I"), (0xFFFFFFF1, "I"):
        record = (struct.pack(f"<{entry}8I", 16, 0, 0, 0, 1, 1, 4, 3, 0)
                  + bytes(7 if magic == 0xFFFFFFF1 else 3)
                  + struct.pack("<B7I", 4, 0, 0, 9, *[0] * 4))
        index = struct.pack(f"<3{entry}", 16, 3 * struct.calcsize(entry), 48)
        parts = [b"main.f\0", bytes(4), b"f.go\0",
                 bytes([0, 2, 32, 0, 8, 16, 2, 16, 0, 0, 16, 2, 16, 0])]
        counts = [1, 1] if entry == "Q" else [1, 1, 0]
        offsets = itertools.accumulate(map(len, parts), initial=8 * (len(counts) + 6))
        yield (struct.pack("<IHBB", magic, 0, 1, 8) + perf.words(*counts, *offsets)
               + b"".join(parts) + index + record)


MAKERS = {"prec_options": prec_options, "frame_search": frame_search, "jit_dump": jit_dumps,
          "prec_data": prec_data, "perf_data": perf_data, "event_syntax": event_syntax,
          "filter": filter_expressions, "gate": gates, "jit_map": jit_maps, "unwind": unwind_rules,
          "line_header": line_headers, "package_index": package_indexes, "callgrind": callgrind,
          "outline": outlines, "address_ranges": address_ranges, "go_table": go_tables,
          "dynamic_table": dynamic_tables, "mangling": manglings}


def main(folder):
    for target, make in MAKERS.items():
        programs = folder / "programs" / target
        programs.mkdir(parents=True, exist_ok=True)
        (folder / target).mkdir(exist_ok=True)
        for number, seed in enumerate(make(programs)):
            (folder / target / f"seed-{number}").write_bytes(seed)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
