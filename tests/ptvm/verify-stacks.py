#!/usr/bin/env python3
"""Compares ptdecode's stacks with the true ones, at every 251st instruction of each CPU.

The recording must be per CPU and without gaps. A frame that made a tail call has no return address
and is not compared. A stack that is not right is one of these, by its first difference from the leaf:

  short     it ends there, as callers are not known yet
  inferred  that frame, or one before it, is marked as inferred
  wrong     neither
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

# For a while these keep their return address in a register, where the truth cannot see it.
HIDE_THEIR_CALLER = {"__vfork", "return_to_handler"}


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


def first_difference(frames: list[Json], returns: list[int]) -> tuple[str, str] | None:
    """Its kind and a description."""
    callee, kind, count = frames[0].get("symbol"), "wrong", 0
    for frame in frames[1:]:
        if frame.get("origin") == "inferred":
            kind = "inferred"
        if frame.get("tail_call"):
            continue
        if callee in HIDE_THEIR_CALLER and returns[count:count + 1] != [int(frame["ip"], 16)]:
            callee = frame.get("symbol")
            continue
        if count == len(returns):
            return kind, f"extra root {frame.get('symbol')}"
        if int(frame["ip"], 16) != returns[count]:
            return kind, f"{callee} under {frame.get('symbol')}"
        callee, count = frame.get("symbol"), count + 1
    return ("short", f"no caller for {callee}") if count < len(returns) else None


def verify(ptdecode: str, out: Path, name: str) -> None:
    truth = true_stacks(out / f"{name}.stacks.zst")
    kinds = dict.fromkeys(["right", "short", "inferred", "wrong"], 0)
    differences: Counter[tuple[str, str]] = Counter()
    examples: dict[tuple[str, str], str] = {}
    script = [ptdecode, "script", "--itrace=i251ig1024", "--json"]
    script += [f"--buildid-dir={out}/.debug", f"--binary={out}/symfs/usr/local/bin"]
    for sample in map(json.loads, lines(*script, out / name)):
        if sample.get("kind") != "instruction":
            continue
        place = f"{sample['time']} cpu {sample['cpu']}"
        stacks = truth[sample["cpu"]]
        if not stacks or stacks[0][0] != int(sample["ip"], 16):
            sys.exit(f"{name}: out of step with the truth at {place}")
        difference = first_difference(sample["stack"], stacks.popleft()[1:])
        kinds[difference[0] if difference else "right"] += 1
        if difference:
            differences[difference] += 1
            examples.setdefault(difference, place)
    if any(truth.values()) or not kinds["right"]:
        sys.exit(f"{name}: the decoded stacks end before the true ones")
    share = f"{100 * kinds['right'] / sum(kinds.values()):.2f}%"
    print(name, share, *(f"{kind} {count}" for kind, count in kinds.items()))
    for difference, count in differences.most_common(15):
        print(f"  {count:6} {': '.join(difference)} ({examples[difference]})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ptdecode")
    parser.add_argument("out", type=Path, help="the folder that record wrote")
    parser.add_argument("cases", nargs="+")
    args = parser.parse_args()
    for name in args.cases:
        verify(args.ptdecode, args.out, name)


if __name__ == "__main__":
    main()
