#!/usr/bin/env python3
"""Writes two recordings of a process that generated 200,000 functions, in no order of address.

usage: jit_functions.py FOLDER

jitdump.data takes their names from a jitdump, and map.data from a perf map. Both are in symfs/.
"""
import random
import struct
import subprocess
import sys
from pathlib import Path

FUNCTIONS, SAMPLES, SIZE, BASE, PID = 200_000, 1000, 64, 0x10000000, 7
JITDUMP_MAGIC, EM_X86_64, JIT_CODE_LOAD = 0x4A695444, 62, 0
SAMPLED = Path(__file__).parent.parent / "scenario/sampled.py"


def name_of(address: int) -> str:
    return f"JS:*function_{address:x} /srv/app/index.js:1:1"


def code_load(index: int, address: int) -> bytes:
    body = struct.pack("<IIQQQQ", PID, PID, address, address, SIZE, index)
    body += name_of(address).encode() + b"\0" + b"\x90" * SIZE
    return struct.pack("<IIQ", JIT_CODE_LOAD, 16 + len(body), 1000 * index) + body


def record(path: Path, maps: str) -> None:
    step = FUNCTIONS // SAMPLES * SIZE
    script = f"""event cycles clockid=1
        map //anon start={BASE} size={FUNCTIONS * SIZE}
        {maps}
        sample ip={BASE} step={step} times={SAMPLES}"""
    path.write_bytes(subprocess.check_output(SAMPLED, input=script.encode()))


def main() -> None:
    folder = Path(sys.argv[1])
    files = folder / "symfs/tmp"
    addresses = [BASE + i * SIZE for i in range(FUNCTIONS)]
    random.Random(1).shuffle(addresses)
    files.mkdir(parents=True)
    (files / f"perf-{PID}.map").write_text(
        "".join(f"{address:x} {SIZE:x} {name_of(address)}\n" for address in addresses))
    (files / f"jit-{PID}.dump").write_bytes(
        struct.pack("<6I2Q", JITDUMP_MAGIC, 1, 40, EM_X86_64, 0, PID, 0, 0)
        + b"".join(code_load(*load) for load in enumerate(addresses)))
    record(folder / "map.data", "")
    record(folder / "jitdump.data", f"map /tmp/jit-{PID}.dump start=0x1000 size=0x1000")


if __name__ == "__main__":
    main()
