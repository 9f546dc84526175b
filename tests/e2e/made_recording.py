"""Writes a prec.data from a list of samples, so that a test knows every figure of a report."""

import struct
from typing import NamedTuple

from xxhash import xxh3_64_intdigest

BATCH, END, PACK, EXCERPT = 1, 2, 3, 4
BINARY_FILE = MODE_USER = SOURCE_TIMER = BLAME_EXACT = 1
BLAME_AMBIGUOUS, BLAME_NO_CODE = 8, 9
ROLES = {"mem-loads": 1, "mem-stores": 2, "other": 3}
WAITS = {"off-cpu": 8, "preempted": 8}
EVENT_NO_KERNEL = SOURCE_PEBS = 2
SOURCE_IBS = BINARY_ANONYMOUS = 3
EVENT_HAS_STACKS = BINARY_KERNEL = 4


class Sample(NamedTuple):
    sym: str = "main"
    dso: str = "/bin/app"
    pid: int = 1
    tid: int = 1
    process: str = "app"
    comm: str = "app"
    generation: int = 0
    cpu: int = 0
    time: int = 0
    period: int = 1
    event: int = 0
    build_id: str = ""
    start: int = 0x1000  # of the function
    offset: int = 0
    blame: int = 0
    callers: tuple = ()  # names, from the outermost
    kind: int = BINARY_FILE
    address: int = 0
    weight: int = 0
    data_source: int = 0
    stand_in: int = 0
    flags: int = 0


def usage(wall_ms, cpu_ms):
    """The properties that hold the kernel's account of a command."""
    return {"wall-time": f"{wall_ms}000000", "user-time": f"{cpu_ms}000000", "system-time": "0",
            "peak-memory": "4096", "exit-status": "0"}


def varint(number):
    return bytes([number]) if number < 0x80 else bytes([number & 0x7F | 0x80]) + varint(number >> 7)


def sized(contents):
    return varint(len(contents)) + contents


def column(values):
    """Text, or numbers as eight planes of bytes. Nothing is compressed."""
    if isinstance(values[0], str):
        text = b"".join(value.encode(errors="surrogateescape") + b"\0" for value in values)
        return varint(3) + varint(len(text)) + sized(text)
    words = struct.pack(f"<{len(values)}Q", *values)
    return varint(8 << 2) + varint(0) + b"".join(sized(words[plane::8]) for plane in range(8))


def table(rows):
    columns = [sized(column(values)) for values in zip(*rows)]
    return varint(len(rows)) + varint(len(columns)) + b"".join(columns)


def batch(samples, events, totals, properties, source=SOURCE_TIMER, event_flags=0):
    """Every sample gets a row of its own in each table."""
    numbered = list(enumerate(samples))
    functions = [(row, s.start, s.sym) for row, s in numbered]
    locations = [(row, s.offset) for row, s in numbered]
    frames, sites = [], []
    for row, s in numbered:
        stack = 0
        for caller in s.callers:
            frames.append((stack, len(locations)))
            locations.append((len(functions), 0))
            functions.append((row, Sample().start, caller))
            stack = len(frames)
        sites.append((stack, row, row, 0, 0, 0, s.event, MODE_USER, s.blame, s.flags))
    flags = event_flags | (EVENT_HAS_STACKS if frames else 0)
    tables = [
        [totals],
        list(properties.items()),
        [(name, source, ROLES.get(name, 0), flags | WAITS.get(name, 0)) for name in events],
        [(s.dso, s.build_id, s.kind) for s in samples],
        functions,
        locations,
        frames,
        [(s.pid, s.tid, s.generation, 0, s.process, s.comm) for s in samples],
        [],
        sites,
        [(row, s.cpu, s.time, s.period, s.address, s.weight, s.data_source, s.stand_in)
         for row, s in numbered],
    ]
    return b"".join(map(table, tables))


def checked(header):
    return header + struct.pack("<I", xxh3_64_intdigest(header) & 0xFFFFFFFF)


def file_header(version=1):
    return checked(b"PRECDATA" + struct.pack("<I", version))


def chunk(kind, sequence, payload, version=1):
    fields = struct.pack("<HHIQI", version, kind, sequence, xxh3_64_intdigest(payload),
                         len(payload))
    return checked(b"\xf5prec\r\n\xc4" + fields) + payload


def payloads(batches, events=("cpu-clock",), lost=0, throttles=0, properties=None, times=(0, 0),
             **event):
    """`times` are the command's CPU time, and how much of it the samples stand for."""
    before = 0
    for samples in batches:
        yield batch(samples, events, (before, lost, throttles, 0, *times), properties or {},
                    **event)
        before += len(samples)


def chunks(batches, **description):
    return [
        chunk(END if number == len(batches) - 1 else BATCH, number, payload)
        for number, payload in enumerate(payloads(batches, **description))
    ]


def with_chunks(samples, *extras, **description):
    """A recording of one batch, and then each (kind, payload)."""
    first, last = payloads([samples, []], **description)
    parts = enumerate([(BATCH, first), *extras, (END, last)])
    return file_header() + b"".join(chunk(kind, number, part) for number, (kind, part) in parts)


def recording(*batches, **description):
    return file_header() + b"".join(chunks(batches, **description))
