"""A reader of prec.data that follows prec.data(5), and shares nothing with the C code."""

import io
import itertools
import struct

import xxhash
import zstandard

MARKER = bytes.fromhex("f5707265630d0ac4")
MASK = 2**64 - 1
TABLES = {
    "totals": "samples_before lost throttles dropped command_time sampled_time",
    "properties": "name value",
    "events": "name source role flags frequency period",
    "binaries": "path build_id kind unread is_shared_memory",
    "functions": "binary start name",
    "locations": "function offset",
    "frames": "parent location",
    "tasks": "pid tid generation execs process_name comm",
    "mappings": "binary start size base",
    "sites": "stack location task mapping data_mapping blame_offset event mode blame flags"
             " caller",
    "samples": "site cpu time period address weight data_source stand_in",
}


def varint(stream):
    value = shift = 0
    while True:
        (byte,) = stream.read(1)
        value |= (byte & 127) << shift
        shift += 7
        if byte < 128:
            return value


def unzigzag(number):
    return number >> 1 ^ -(number & 1)


def block(stream, size):
    stored = stream.read(varint(stream))
    return stored if len(stored) == size else zstandard.decompress(stored, size)


def numbers(stream, rows, planes):
    blocks = [block(stream, rows) for _ in range(planes)]
    return [sum(plane[row] << 8 * i for i, plane in enumerate(blocks)) for row in range(rows)]


def column(data, rows, keys):
    if not data:
        return [0] * rows
    stream = io.BytesIO(data)
    is_listed, form = divmod(varint(stream), 64)
    planes, encoding = divmod(form, 4)
    if encoding == 3:
        return block(stream, varint(stream)).split(b"\0")[:rows]
    base = varint(stream)
    step = unzigzag(varint(stream)) if encoding == 1 else 0
    if is_listed:
        length = varint(stream)
        listed = list(itertools.accumulate(numbers(stream, length, varint(stream))))
    values, last = [], {}
    for row, number in enumerate(numbers(stream, rows, planes)):
        stored = listed[number] if is_listed else number
        key = keys[row] if encoding == 2 else None
        last[key] = (last.get(key, base) + step + unzigzag(stored) if encoding else base + stored)
        values.append(last[key] & MASK)
    return values


def all_columns(payload):
    """Yields each table's columns, known or not."""
    stream = io.BytesIO(payload)
    while stream.tell() < len(payload):
        rows, columns = varint(stream), []
        for _ in range(varint(stream)):
            columns.append(column(stream.read(varint(stream)), rows, columns and columns[0]))
        yield columns


def batch(payload):
    return {
        table: [dict(zip(names.split(), row)) for row in zip(*columns)]
        for (table, names), columns in zip(TABLES.items(), all_columns(payload))
    }


def checked(data):
    (check,) = struct.unpack("<I", data[-4:])
    if check != xxhash.xxh3_64_intdigest(data[:-4]) & 0xFFFFFFFF:
        raise ValueError("a header fails its check")
    return data[:-4]


def chunks(data):
    """Yields (offset, type, payload)."""
    if struct.unpack("<8sI", checked(data[:16])) not in ((b"PRECDATA", 1), (b"PRECDATA", 2)):
        raise ValueError("not version 1 or 2")
    offset = 16
    while offset < len(data):
        marker, _, kind, _, digest, size = struct.unpack("<8sHHIQI", checked(data[offset:][:32]))
        payload = data[offset + 32:offset + 32 + size]
        if marker != MARKER or digest != xxhash.xxh3_64_intdigest(payload):
            raise ValueError("a chunk fails its check")
        yield offset, kind, payload
        offset += 32 + size


def batches(data):
    return [batch(payload) for _, kind, payload in chunks(data) if kind in (1, 2)]
