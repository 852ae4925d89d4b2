#!/usr/bin/env python3
"""Writes each opcode of each map under each common prefix, with random operands, 32 bytes apart.

usage: opcodes.py SEED > FILE
"""
import random
import sys
from collections.abc import Iterator

rng = random.Random(int(sys.argv[1]))


def leads() -> Iterator[bytes]:
    for prefix in ["", "66", "f2", "f3", "48", "66 41", "f3 49", "64", "67"]:
        for escape in ["", "0f", "0f 38", "0f 3a"]:
            yield bytes.fromhex(prefix + escape)
    for fields in range(256):
        # W, the vector's length and the implied prefix; an unused register must be all ones.
        if fields & 0x78 == 0x78:
            yield from (bytes([0xC4, 0xE0 | table, fields]) for table in (1, 2, 3))
        if fields & 0x7C == 0x7C:
            for table in (1, 2, 3, 5, 6):
                for length in (0x08, 0x29, 0x48, 0x5A, 0xCB):
                    yield bytes([0x62, rng.choice([0xF0, 0xC0, 0xE0]) | table, fields, length])


for lead in leads():
    for opcode in range(256):
        for modrm in (rng.randrange(0xC0), rng.randrange(0xC0, 0x100)):
            code = lead + bytes([opcode, modrm]) + rng.randbytes(6)
            sys.stdout.buffer.write(code.ljust(32, b"\x90"))
