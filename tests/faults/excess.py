#!/usr/bin/env python3
"""Writes a recording in pipe form that has so many of something.

usage: excess.py cpus|events|ids|changes|names|name-length COUNT
"""
import struct
import sys
from collections.abc import Iterator

MMAP, COMM, SAMPLE, ATTR, FEATURE, NRCPUS = 1, 3, 9, 64, 80, 7
SAMPLE_IP, SAMPLE_IDENTIFIER = 1, 1 << 16
IDS_PER_EVENT = 8000


def record(kind: int, body: bytes) -> bytes:
    return struct.pack("<IHH", kind, 2, 8 + len(body)) + body


def event(ids: range) -> bytes:
    attr = struct.pack("<IIQQQ32x", 1, 64, 0, 1, SAMPLE_IP | SAMPLE_IDENTIFIER)
    return record(ATTR, attr + struct.pack(f"<{len(ids)}Q", *ids))


def records(what: str, count: int) -> Iterator[bytes]:
    yield b"PERFILE2" + struct.pack("<Q", 16) + event(range(1, 2))
    if what == "cpus":
        yield record(FEATURE, struct.pack("<QII", NRCPUS, count, count))
    elif what == "events":
        yield from (event(range(n, n + 1)) for n in range(2, count + 1))
    elif what == "ids":
        yield from (event(range(n, min(n + IDS_PER_EVENT, count + 1)))
                    for n in range(2, count + 1, IDS_PER_EVENT))
    elif what == "changes":
        yield record(COMM, struct.pack("<II8s", 1, 1, b"app")) * count
    elif what == "names":
        yield from (record(COMM, struct.pack("<II8s", 1, 1, b"%x" % n)) for n in range(count))
    else:
        yield record(MMAP, struct.pack(f"<IIQQQ{count // 8 * 8 + 8}s", 1, 1, 4096, 4096, 0,
                                       b"/" * count))
    yield record(SAMPLE, struct.pack("<QQ", 1, 4096))


if __name__ == "__main__":
    sys.stdout.buffer.write(b"".join(records(sys.argv[1], int(sys.argv[2]))))
