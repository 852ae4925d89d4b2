#!/usr/bin/env python3
"""Compares the stacks at checkpoint() with the generator's, in the folder of a case.

usage: ptdecode report --tree --json --symbols checkpoint | compare.py stacks.jsonl
"""
import json
import sys
from collections import Counter
from typing import Any

Stack = tuple[str, ...]


def own(functions: list[str], names: set[str]) -> Stack:
    """The generator may choose other aliases in libraries, so only their depth is compared."""
    return tuple(name if name in names else "?" for name in functions)


def decoded_stacks(nodes: list[Any], names: set[str]) -> Counter[Stack]:
    """The truth has the functions that hold open call instructions, and no others."""
    stacks: Counter[Stack] = Counter()
    path: list[Any] = []
    for node in nodes:
        path[node["depth"] :] = [node]
        if node["symbol"] == "checkpoint":
            # What a coroutine returns to at its end is learnt as its caller, but made no call.
            frames = path if path[0]["dso"].endswith("/program") else path[1:]
            pairs = zip(frames, frames[1:])
            callers = [caller["symbol"] for caller, callee in pairs if callee["link"] == "call"]
            stacks[own(callers, names)] += node["entered"]
    return stacks


def main() -> int:
    nodes = json.load(sys.stdin)["events"][0]["nodes"]
    names = {node["symbol"] for node in nodes if node["dso"].endswith("/program")}
    names = {name for name in names if "::" not in name}  # the generator does not demangle
    with open(sys.argv[1], encoding="utf-8") as lines:
        truth = Counter(own(json.loads(line)["callers"][::-1], names) for line in lines)
    decoded = decoded_stacks(nodes, names)
    for label, stacks in ("missing", truth - decoded), ("wrong", decoded - truth):
        for stack, count in stacks.items():
            print(label, count, ";".join(stack))
    return 0 if truth and truth == decoded else 1


sys.exit(main())
