#!/usr/bin/env python3
"""Copies a little-endian recording in pipe form, with its COMPRESSED2 records as COMPRESSED ones.

The compressed bytes stay as they are, and perf before 6.16 can then read them. Whatever follows
the last whole record is left out.
"""
import struct
import sys

PIPE_HEADER_SIZE = 16
COMPRESSED, COMPRESSED2 = 81, 83
HEADER, LENGTH = struct.Struct("<IHH"), struct.Struct("<Q")


def main() -> None:
    data, out = sys.stdin.buffer.read(), sys.stdout.buffer
    out.write(data[:PIPE_HEADER_SIZE])
    at = PIPE_HEADER_SIZE
    while at + HEADER.size <= len(data):
        kind, misc, size = HEADER.unpack_from(data, at)
        if not HEADER.size <= size <= len(data) - at:
            break
        body = data[at + HEADER.size:at + size]
        if kind == COMPRESSED2:
            kind, body = COMPRESSED, body[LENGTH.size:][:LENGTH.unpack_from(body)[0]]
        out.write(HEADER.pack(kind, misc, HEADER.size + len(body)) + body)
        at += size


if __name__ == "__main__":
    main()
