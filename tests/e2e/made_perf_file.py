"""Writes a perf.data, in each of its forms, from a list of records."""

import struct
from typing import NamedTuple

SOFTWARE, RAW = 1, 4
CPU_CLOCK, PAGE_FAULTS, DUMMY, BPF_OUTPUT = 0, 2, 9, 10
KERNEL, USER, EXACT_IP, MMAP_BUILD_ID, BUILD_ID_SIZE = 1, 2, 1 << 14, 1 << 14, 1 << 15
MMAP_DATA = 1 << 13
CONTEXT_KERNEL, CONTEXT_USER, CONTEXT_DEFERRED = 2**64 - 128, 2**64 - 512, 2**64 - 640
PAYLOAD, BRANCHES, USER_REGISTERS, USER_STACK = 1 << 10, 1 << 11, 1 << 12, 1 << 13
EXEC = 1 << 13
PID = 4242
BASE = 0x55550000_0000


class Event(NamedTuple):
    name: str = "cpu-clock"
    type: int = SOFTWARE
    config: int = CPU_CLOCK
    precise: int = 0
    stacks: bool = False
    full: bool = False  # its samples are from full_sample()
    addresses: bool = False  # its samples have one, and three latencies in their weight
    fields: int = 0  # more of sample_type, which sample() takes as `more`
    flags: int = 0
    branch_type: int = 0
    is_monotonic: bool = False
    registers: int = 3  # the mask, with USER_REGISTERS


DEFERRING = Event(stacks=True, flags=3 << 38)
OFF_CPU = Event("offcpu-time", config=BPF_OUTPUT, fields=PAYLOAD)
LBR = Event("cycles", 0, 0, stacks=True, fields=BRANCHES, branch_type=1 | 1 << 11 | 1 << 17)
WITH_REGISTERS = Event(fields=USER_REGISTERS)  # two of them


def attr(event, size):
    """Every sample has an identifier, ip, tid, time, CPU, period, weight and data source."""
    sample_type = 0x1C187 | event.stacks << 5 | event.fields
    if event.addresses:
        sample_type ^= 1 << 3 | 1 << 14 | 1 << 24
    sample_id_all = 1 << 18
    if event.full:
        sample_type, group_with_ids, registers = 0x1FDBF, 12, 0xFF03FF
        return struct.pack("<IIQQQQQ32xQI", event.type, size, event.config, 1, sample_type,
                           group_with_ids, sample_id_all | event.precise << 15, registers,
                           64).ljust(size, b"\0")
    flags = event.flags | event.is_monotonic << 25
    known = struct.pack("<IIQQQQQ24xQQ4xI", event.type, size, event.config, 1, sample_type, 0,
                        sample_id_all | event.precise << 15 | flags, event.branch_type,
                        event.registers if event.fields & USER_REGISTERS else 0,
                        event.is_monotonic)[:size]
    return known.ljust(min(size, 144), b"\0").ljust(size, b"\xff")


def words(*numbers):
    return struct.pack(f"<{len(numbers)}Q", *numbers)


def padded(text):
    return text.encode() + bytes(8 - len(text.encode()) % 8)


def string(text):
    return struct.pack("<I", len(padded(text))) + padded(text)


def record(kind, body=b"", misc=0):
    return struct.pack("<IHH", kind, misc, 8 + len(body)) + body


def task(pid, tid=None):
    return struct.pack("<II", pid, tid or pid)


def side_band(kind, body, misc, pid, time):
    return record(kind, task(pid) + body + task(pid) + words(time, 0, 1), misc)


def comm(name, pid=PID, time=0, misc=0):
    return side_band(3, padded(name), misc, pid, time)


def thread_exit(time, pid=PID):
    return side_band(4, task(pid) + words(time), 0, pid, time)


def deferred_frames(cookie, frames, time=2 * 10**9, pid=PID):
    return record(22, words(cookie, len(frames), *frames) + task(pid) + words(time, 0, 1), USER)


def wait_payload(period, frames, pid=PID):
    data = task(pid) + words(period, 1 + len(frames), CONTEXT_USER, *frames, 0) + bytes(4)
    return struct.pack("<I", len(data)) + data


def call_stack(*calls):
    """For LBR. Each call is from one address to another, and the latest is first."""
    return words(len(calls), 0) + b"".join(words(*call, 0) for call in calls)


def mapping(path, build_id="", status=None, start=BASE, time=0, pid=PID):
    """Maps a file from its first byte. `status` is its os.stat()."""
    if build_id:
        identity = struct.pack("<I20s", len(build_id) // 2, bytes.fromhex(build_id))
    else:
        identity = words(0, status.st_ino if status else 0, 0)
    body = words(start, 1 << 20, 0) + identity + struct.pack("<II", 5, 2) + padded(str(path))
    return side_band(10, body, USER | (MMAP_BUILD_ID if build_id else 0), pid, time)


def fork(pid, time=1):
    return record(7, struct.pack("<IIIIQ", pid, PID, pid, PID, time) + task(pid)
                  + words(time, 0, 1))


def shared_mapping(pid, start, path, inode, generation=0, offset=0, device=1, time=2):
    body = words(start, 1 << 20, offset, device << 32, inode, generation)
    return side_band(10, body + struct.pack("<II", 3, 1) + padded(path), USER | MMAP_DATA, pid,
                     time)


def kernel_mapping(start):
    return side_band(1, words(start, 1 << 30, start) + padded("[kernel.kallsyms]_text"), KERNEL,
                     2**32 - 1, 0)


def injected_mapping(start, size, name, build_id):
    """Of the kernel or a module, as perf inject --mmap2-buildids writes it."""
    body = words(start, size, 0) + struct.pack("<I20s8x", 20, bytes.fromhex(build_id))
    return side_band(10, body + padded(name), KERNEL | MMAP_BUILD_ID, PID, 1)


def sample(ip=BASE, event=0, period=1, time=10**9, cpu=0, weight=0, source=0, callers=None,
           misc=USER | EXACT_IP, chain=None, address=None, pid=PID, tid=None, more=b""):
    chain = chain if callers is None else [CONTEXT_USER, ip, *callers]
    stack = b"" if chain is None else words(len(chain), *chain)
    data = b"" if address is None else words(address)
    return record(9, words(event + 1, ip) + task(pid, tid) + words(time) + data
                  + words(cpu, period) + stack + more + words(weight, source), misc)


def full_sample(ip, stack_pointer, stack, chain=None):
    """Also has an address, counts, callers, raw data, a branch, registers and a stack."""
    chain = [CONTEXT_USER, ip] if chain is None else chain
    registers = [*[stack_pointer] * 8, ip, 0x246, *[BASE] * 8]
    return record(9, words(1, ip) + task(PID) + words(ip, BASE, 0, 1) + words(1, ip, 1)
                  + words(len(chain), *chain) + words(4) + words(1, ip, ip, 0)
                  + words(2, *registers) + words(len(stack)) + stack + words(len(stack), 0, 0),
                  USER)


END_OF_ROUND = record(68)


def compressed(records, kind=81, piece=100):
    """One zstd frame, never ended, of stored blocks. It is cut in the middle of records."""
    plain = b"".join(records)
    blocks = [plain[at:at + piece] for at in range(0, len(plain), piece)]
    pieces = [(len(block) << 3).to_bytes(3, "little") + block for block in blocks]
    pieces[0] = b"\x28\xb5\x2f\xfd\x00\x38" + pieces[0]
    if kind == 81:
        return [record(kind, data) for data in pieces]
    return [record(kind, words(len(data)) + data + bytes(-len(data) % 8)) for data in pieces]


def build_id_entry(path, build_id, sized=True):
    """Before Linux 5.11, perf gave no size, and filled a short build-id up with zeros."""
    size = len(build_id) // 2 if sized else 0
    body = struct.pack("<i20sI", -1, bytes.fromhex(build_id), size) + padded(str(path))
    return record(67, body, USER | (BUILD_ID_SIZE if sized else 0))


def features(events, attr_size, host="elsewhere", release="6.1.0", build_ids=(), more=None):
    names = struct.pack("<II", len(events), attr_size) + b"".join(
        attr(event, attr_size) + struct.pack("<I", 1) + string(event.name) + words(number + 1)
        for number, event in enumerate(events))
    return {2: b"".join(build_ids), 3: string(host), 4: string(release), 6: string("x86_64"),
            12: names, **(more or {})}


def file_form(records, events=(Event(),), attr_size=128, finished=True, **description):
    sections = features(events, attr_size, **description) if finished else {}
    header_size = 104
    ids = words(*range(1, len(events) + 1))
    attrs = b"".join(attr(event, attr_size) + words(header_size + 8 * number, 8)
                     for number, event in enumerate(events))
    data = b"".join(records)
    data_start = header_size + len(ids) + len(attrs)
    table, contents = b"", b""
    for _, section in sorted(sections.items()):
        table += words(data_start + len(data) + 16 * len(sections) + len(contents), len(section))
        contents += section
    header = b"PERFILE2" + words(header_size, attr_size + 16, header_size + len(ids), len(attrs),
                                 data_start, len(data) if finished else 0, 0, 0)
    bits = sum(1 << feature for feature in sections).to_bytes(32, "little")
    return header + bits + ids + attrs + data + table + contents


def pipe_form(records, events=(Event(),), attr_size=128, **description):
    attrs = [record(64, attr(event, attr_size) + words(number + 1))
             for number, event in enumerate(events)]
    sections = [record(80, words(feature) + section)
                for feature, section in features(events, attr_size, **description).items()]
    return b"PERFILE2" + words(16) + b"".join([*attrs, *sections, *records])


def write_directory_form(folder, records, *parts, events=(Event(),)):
    folder.mkdir()
    (folder / "data").write_bytes(file_form(records, events, more={24: words(1)}))
    for number, part in enumerate(parts):
        (folder / f"data.{number}").write_bytes(b"".join(part))
