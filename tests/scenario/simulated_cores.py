#!/usr/bin/env python3
"""Runs a program under qemu, and prints for sampled.py what two simple cores would sample.

    simulated_cores.py PROGRAM

Thread 7 on CPU 0 is a run without arguments, and thread 8 on CPU 1 a run with one. They take turns
at each instruction. Every access to a global variable is sampled, and so is every direct jump that
is taken. A load finds its line modified if the other thread wrote to it last, and a jump is
predicted to do what it did the time before. PROGRAM is linked with -no-pie.
"""
import re
import subprocess
import sys
from collections.abc import Iterator
from itertools import zip_longest

L1_LOAD, HITM_LOAD, L1_STORE, LOCKED = 0x10268100142, 0x629800842, 0x229080144, 1 << 25
MISPREDICTED, PREDICTED, CYCLES_SHIFT, PENALTY = 1, 2, 4, 15


def run(*command: str) -> str:
    return subprocess.run(command, check=True, text=True, stdout=subprocess.PIPE).stdout


def samples(program: str, cpu: int, code: dict[int, str], writers: dict[int, int]) -> Iterator[str]:
    log = run("qemu-x86_64", "-singlestep", "-d", "exec,nochain", "-D", "/dev/stdout",
              "-dfilter", "0x401000+0x1000", program, *["second"] * cpu)
    ips = [int(ip, 16) for ip in re.findall(r"\[\w+/(\w+)/", log)]
    was_taken: dict[int, bool] = {}
    cycles = 0
    for ip, after in zip(ips, ips[1:]):
        sample = f"sample ip={ip} tid={7 + cpu} cpu={cpu}"
        cycles += 1
        if jump := re.match(r"j\w+ +([0-9a-f]+) <", code[ip]):
            taken = after == int(jump[1], 16)
            missed = taken != was_taken.get(ip, True)
            was_taken[ip] = taken
            if taken:
                flags = MISPREDICTED if missed else PREDICTED
                yield f"{sample} event=1 branches={ip}:{after}:{flags | cycles << CYCLES_SHIFT}"
                cycles = 0
            cycles += PENALTY * missed
        elif access := re.match(r"(?!lea).*\(%rip\)(,?).*# ([0-9a-f]+)", code[ip]):
            address, locked = int(access[2], 16), code[ip].startswith("lock")
            stores = not access[1] and code[ip].startswith("mov")
            modified = writers.pop(address // 64, cpu) != cpu and not stores
            if stores or locked:
                writers[address // 64] = cpu
            source = L1_STORE if stores else HITM_LOAD if modified else L1_LOAD
            cost = 0 if stores else 200 if modified else 5
            yield f"{sample} addr={address} data_src={source | LOCKED * locked} weight={cost}"
        else:
            yield ""


def main(program: str) -> None:
    listing = run("objdump", "-d", "--no-show-raw-insn", program)
    code = {int(ip, 16): text for ip, text in re.findall(r"(?m)^ +(\w+):\t(.*)", listing)}
    writers: dict[int, int] = {}
    print("cpuid GenuineIntel,6,85,4")
    print("event loads config=0x1cd precise=2 fields=addr,data_src,weight,cpu")
    print("event cycles type=0 fields=branches,cpu")
    for offset, start, size in re.findall(r"LOAD +(\w+) (\w+) \w+ \w+ (\w+)",
                                          run("readelf", "-lW", program)):
        print(f"map {program} start={start} size={size} offset={offset}")
    for turn in zip_longest(*(samples(program, cpu, code, writers) for cpu in (0, 1)), fillvalue=""):
        print(*filter(None, turn), sep="\n")


if __name__ == "__main__":
    main(sys.argv[1])
