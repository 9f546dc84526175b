"""Writes the records of a jitdump."""

import struct

HEADER = struct.pack("<6I2Q", 0x4A695444, 1, 40, 62, 0, 0, 0, 0)
HEADER_OF_V8 = struct.pack("<6I2Q", 0x4A695444, 1, 40, 62, 0xDEADBEEF, 0, 0, 0)


def record(kind, time, body):
    return struct.pack("<IIQ", kind, 16 + len(body), time) + body


def load(time, address, name, code, number=0):
    return record(0, time, struct.pack("<8x4Q", address, address, len(code), number)
                  + name.encode() + b"\0" + code)


def move(time, old, new, size):
    return record(1, time, struct.pack("<8x5Q", new, old, new, size, 0))


def lines(time, address, *entries):
    """For the next load. Each entry is an offset, a line, a column and a file, as bytes."""
    return record(2, time, struct.pack("<2Q", address, len(entries)) + b"".join(
        struct.pack("<QII", address + offset, line, column) + file + b"\0"
        for offset, line, column, file in entries))


def frames(time, code_size, frame_size):
    """For the next load: a table by which the frame has that size throughout."""
    common = struct.pack("<IB", 0, 1) + b"zR\0" + bytes([1, 0x78, 16, 1, 0x1B, 0x0C, 7, frame_size,
                                                        0x90, 1, 0, 0])
    table = struct.pack("<I", len(common)) + common
    start = -(code_size + -code_size % 8) - len(table) - 8
    table += struct.pack("<IIiI4x", 16, len(table) + 4, start, code_size)
    return record(4, time, struct.pack("<3Q", len(table) + 20, 20, 0) + table + bytes(20))
