"""Made-up samples in a real program, whose hottest instruction depends on how one asks."""

from made_recording import BLAME_EXACT, Sample, recording

EVENTS = ("mem-loads", "mem-stores")
BUILD_ID = "0123456789abcdef0123456789abcdef01234567"
# Function, member, event, samples, and the period of each.
ACCESSES = [
    ("settle", "sums.debit", 0, 8, 75),
    ("settle", "id", 0, 24, 10),
    ("settle", "sums.credit", 0, 16, 10),
    ("settle", "sums.credit", 1, 8, 90),
    ("settle", "id", 1, 8, 10),
    ("audit", "flags", 0, 8, 125),
]
# The last store to `flags` has too little cost to be shown.
LONG_FUNCTION = [("migrate", "sums.debit", 0, 999, 1), ("migrate", "flags", 0, 1, 1)]


def browsed_samples(test, accesses=ACCESSES):
    program = test.compile("browsed.c", f"-Wl,--build-id=0x{BUILD_ID}")
    symbols = [line.split() for line in test.run_tool("nm", program).stdout.splitlines()]
    starts = {words[2]: int(words[0], 16) for words in symbols if len(words) == 3}
    entries = {
        name: Sample(name, str(program), build_id=BUILD_ID, start=starts[name], blame=BLAME_EXACT)
        for name in ("settle", "audit", "migrate")
    }
    (test.folder / "entries.data").write_bytes(recording(list(entries.values())))
    addresses = {
        (function["name"], instruction.get("member")): int(instruction["address"], 16)
        for function in test.report("--annotate", "-i", "entries.data")["functions"]
        for instruction in function["instructions"]
    }
    samples = []
    for name, member, event, count, period in accesses:
        offset = addresses[name, f"struct account.{member}"] - starts[name]
        samples += [entries[name]._replace(offset=offset, event=event, period=period)] * count
    return samples
