#!/usr/bin/env python3
"""Writes a perf.data with a sample every STEP bytes of a file, to ask perf what it calls each place.

usage: sample_everywhere.py FILE STEP > perf.data

The file is mapped at BASE, so a sample's offset is the low 32 bits of its address.
"""
import os
import struct
import sys

BASE = 0x7F00_0000_0000
PID = 7
RECORD_MMAP, RECORD_SAMPLE = 1, 9
MISC_USER = 2
TYPE_SOFTWARE = 1
SAMPLE_IP_AND_TID = 3


def record(kind: int, body: bytes) -> bytes:
    body += bytes(-len(body) % 8)
    return struct.pack("<IHH", kind, MISC_USER, 8 + len(body)) + body


def main() -> None:
    path, step = os.path.abspath(sys.argv[1]), int(sys.argv[2])
    size = os.path.getsize(path)
    mapping = struct.pack("<IIQQQ", PID, PID, BASE, size, 0) + os.fsencode(path) + b"\0"
    data = record(RECORD_MMAP, mapping) + b"".join(
        record(RECORD_SAMPLE, struct.pack("<QII", BASE + offset, PID, PID))
        for offset in range(0, size, step)
    )
    attr = struct.pack("<IIQQQ48x", TYPE_SOFTWARE, 64, 0, 1, SAMPLE_IP_AND_TID)
    header = struct.pack(
        "<8s6Q48x", b"PERFILE2", 104, len(attr), 104, len(attr), 104 + len(attr), len(data)
    )
    sys.stdout.buffer.write(header + attr + data)


if __name__ == "__main__":
    main()
