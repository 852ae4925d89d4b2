#!/usr/bin/env python3
"""Writes pairs of saved call trees into old/ and new/, the second a random edit of the first.

usage: random_trees.py COUNT
"""
import json
import random
import sys
from pathlib import Path
from typing import Any

NAMES = ["a", "b", "c", "d", "a.cold", "b.part.0", "c@plt", "std::e", "0x10", "[unknown]"]
LINKS = ["call"] * 8 + ["cold_part", "interrupt"]


def node(chance: random.Random, depth: int) -> dict[str, Any]:
    return {"depth": depth, "dso": chance.choice(["/app", "/app", "/lib/libc.so.6"]),
            "symbol": chance.choice(NAMES), "link": chance.choice(LINKS),
            "self": chance.randrange(10**4), "calls": chance.randrange(4)}


def write(path: Path, nodes: list[dict[str, Any]]) -> None:
    path.parent.mkdir(exist_ok=True)
    event = {"name": "pt", "unit": "instructions", "nodes": nodes,
             "total": sum(each["self"] for each in nodes)}
    path.write_text(json.dumps({"schema": "ptdecode.tree/1", "sort": ["dso", "symbol"],
                                "quality": {"complete": True}, "events": [event]}))


def main() -> None:
    for seed in range(int(sys.argv[1])):
        chance = random.Random(seed)
        old = [node(chance, 0)]
        while len(old) < 25:
            old.append(node(chance, max(0, old[-1]["depth"] + chance.choice([1, 1, 1, 0, -1, -2]))))
        new = [dict(each) for each in old]
        for _ in range(chance.randrange(8)):
            edited, member = chance.choice(new), chance.choice(["symbol", "self", "calls"])
            edited[member] = node(chance, 0)[member]
        if chance.random() < 0.5:
            del new[chance.randrange(len(new))]
        write(Path(f"old/{seed}.json"), old)
        write(Path(f"new/{seed}.json"), new)


if __name__ == "__main__":
    main()
