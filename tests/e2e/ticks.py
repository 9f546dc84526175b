"""Makes the timer's samples of simple patterns of access, so that a test knows which ones miss."""

import random

from made_recording import Sample, recording

EVENTS = ("mem-loads", "mem-stores", "other")
LOAD, STORE, OTHER = range(3)
PERIOD = 250_000
KIB, MIB, LINE, PAGE = 1 << 10, 1 << 20, 64, 4096
HEAP = 0x7F0000000000
BLAME_RETRIED, BLAME_PREVIOUS = 2, 4
AFTER_BRANCH, ALSO_STORES = 2, 32


class Ticks:
    """Each function has one instruction, unless `offset` is given, and memory of its own."""

    def __init__(self):
        self.samples, self.functions, self.clocks = [], {}, {}
        self.random = random.Random(1)

    def add(self, sym, at=None, event=LOAD, stand_in=None, cpu=0, **fields):
        number = self.functions.setdefault(sym, len(self.functions) + 1)
        base = HEAP + (number << 32)
        self.clocks[cpu] = self.clocks.get(cpu, cpu * 10_000) + PERIOD
        self.samples.append(Sample(**{
            "sym": sym, "start": number * PAGE, "event": event, "period": PERIOD, "cpu": cpu,
            "time": self.clocks[cpu], "blame": BLAME_PREVIOUS,
            "address": 0 if at is None else base + at,
            "stand_in": 0 if stand_in is None else base + stand_in, **fields}))

    def add_update(self, sym, at, **fields):
        """One tick on an instruction that both loads and stores."""
        self.add(sym, at, **fields)
        self.samples.append(self.samples[-1]._replace(event=STORE))

    def anywhere_in(self, size, step=LINE):
        return self.random.randrange(0, size, step)

    def add_random(self, sym, size, count, **fields):
        for _ in range(count):
            self.add(sym, self.anywhere_in(size), **fields)
        return self

    def recording(self, batch_size=2000, **description):
        batches = [sorted(self.samples[first:first + batch_size], key=lambda sample: sample.cpu)
                   for first in range(0, len(self.samples), batch_size)]
        return recording([], *batches, events=EVENTS, **description)


def a_hit_and_a_miss():
    """Of the time, `cached` has 60%, `missing` 30% and `computing` 10%."""
    ticks = Ticks().add_random("cached", 1 * KIB, 6000).add_random("missing", 1024 * MIB, 3000)
    for _ in range(1000):
        ticks.add("computing", event=OTHER)
    return ticks
