#!/usr/bin/env python3
"""Writes each opcode of each map under each common prefix, with random operands, 32 bytes apart.

usage: opcodes.py SEED > FILE

With "groups" for SEED, it writes every member of the groups in which new instructions appear,
and the instructions whose size only prefixes tell, with each set of those.
"""
import itertools
import random
import sys
from collections.abc import Iterator

rng = random.Random(sys.argv[1])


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


def opcodes() -> Iterator[bytes]:
    for lead in leads():
        for opcode in range(256):
            for modrm in (rng.randrange(0xC0), rng.randrange(0xC0, 0x100)):
                yield lead + bytes([opcode, modrm])


def groups() -> Iterator[bytes]:
    for prefix in ["", "66", "f2", "f3", "48", "f3 41"]:
        for opcode in [0x00, 0x01, 0x0D, *range(0x18, 0x20), 0xAE, 0xC7]:
            for modrm in [*range(0, 0x40, 8), *range(5, 0x40, 8), *range(0xC0, 0x100)]:
                yield bytes.fromhex(prefix) + bytes([0x0F, opcode, modrm])
    for prefixes in itertools.product(["", "67"], ["", "66"], ["", "f2", "f3"], ["", "48"]):
        for opcode in [0x50, 0x58, *range(0x6C, 0x70), 0x9C, 0x9D, *range(0xA4, 0xB0)]:
            yield bytes.fromhex("".join(prefixes)) + bytes([opcode])


for start in groups() if sys.argv[1] == "groups" else opcodes():
    sys.stdout.buffer.write((start + rng.randbytes(6)).ljust(32, b"\x90"))
