#!/usr/bin/env python3
"""Compares ptdecode's stacks with the true ones, at every 251st instruction of each CPU.

The recording must be per CPU and without gaps. A frame that made a tail call has no return address
and is not compared.
"""
import argparse
import json
import subprocess
import sys
from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Json = dict[str, Any]

LEAST_SHARE_RIGHT = 0.998


def lines(*command: str | Path) -> Iterator[str]:
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as child:
        assert child.stdout
        yield from child.stdout
    if child.returncode:
        sys.exit(f"{command[0]} failed")


def true_stacks(path: Path) -> dict[int, deque[list[int]]]:
    """For each CPU in order of time: the address of an instruction, and the return addresses."""
    stacks: dict[int, deque[list[int]]] = defaultdict(deque)
    for line in lines("zstdcat", path):
        cpu, _, *addresses = line.split()
        stacks[int(cpu)].append([int(address, 16) for address in addresses])
    if all(stack[0] >> 63 for of_cpu in stacks.values() for stack in of_cpu):
        for of_cpu in stacks.values():  # user space was not traced
            for stack in of_cpu:
                stack[:] = [address for address in stack if address >> 63]
    return stacks


def first_difference(frames: list[Json], returns: list[int]) -> str | None:
    """From the leaf up."""
    callers = [frame for frame in frames[1:] if not frame.get("tail_call")]
    for i, address in enumerate(returns):
        callee = (callers[i - 1] if i else frames[0]).get("symbol")
        if i == len(callers):
            return f"no caller for {callee}"
        if int(callers[i]["ip"], 16) != address:
            return f"{callee} is wrongly under {callers[i].get('symbol')}"
    if len(callers) > len(returns):
        return f"extra root {callers[len(returns)].get('symbol')}"
    return None


def verify(ptdecode: str, out: Path, name: str) -> bool:
    truth = true_stacks(out / f"{name}.stacks.zst")
    right = 0
    wrong: Counter[str] = Counter()
    examples: dict[str, str] = {}
    script = [ptdecode, "script", "--itrace=i251ig1024", "--json"]
    script += [f"--buildid-dir={out}/.debug", f"--binary={out}/symfs/usr/local/bin"]
    for sample in map(json.loads, lines(*script, out / name)):
        if sample.get("kind") != "instruction":
            continue
        place = f"{sample['time']} cpu {sample['cpu']}"
        stacks = truth[sample["cpu"]]
        if not stacks or stacks[0][0] != int(sample["ip"], 16):
            print(f"{name}: out of step with the truth at {place}")
            return False
        returns = stacks.popleft()[1:]
        if difference := first_difference(sample["stack"], returns):
            wrong[difference] += 1
            examples.setdefault(difference, place)
        else:
            right += 1
    if left := sum(map(len, truth.values())):
        wrong["not decoded"] = left
    print(f"{name}: {right} stacks right, {wrong.total()} not")
    for difference, count in wrong.most_common(15):
        print(f"  {count:6} {difference} ({examples.get(difference, 'at the end')})")
    return right > 0 and right >= LEAST_SHARE_RIGHT * (right + wrong.total())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ptdecode")
    parser.add_argument("out", type=Path, help="the folder that record wrote")
    parser.add_argument("cases", nargs="+")
    args = parser.parse_args()
    sys.exit(not all([verify(args.ptdecode, args.out, name) for name in args.cases]))


if __name__ == "__main__":
    main()
