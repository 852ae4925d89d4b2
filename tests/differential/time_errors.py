#!/usr/bin/env python3
"""Compares the times of a report or a tree with those that ptgen --times has listed.

usage: ptdecode report --json ... | time_errors.py CASE

Prints the true and the reported nanoseconds of each function, inlined function or line, and then
the percentage of all time that is in the wrong place.
"""
import json
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

case = Path(sys.argv[1])
report = json.load(sys.stdin)
event = report["events"][0]
rows = event.get("rows") or event["nodes"]
by_line = any("srcline" in row for row in rows)
by_inlined = any(row.get("inlined") for row in rows)


def places(binary: str, addresses: list[str]) -> list[str]:
    """Where addr2line puts each address, or "??"."""
    command = ["addr2line", "-afie", f"{case}/symfs{binary}"]
    listing = subprocess.check_output(command, input="\n".join(addresses), text=True)
    found = [answer.splitlines()[1:] for answer in f"\n{listing}".split("\n0x")[1:]]
    if by_line:
        return [Path(frames[1].split()[0]).name for frames in found]
    return [frames[0 if by_inlined else -2] for frames in found]


listed: dict[str, dict[str, float]] = defaultdict(dict)
for line in (case / "times.txt").read_text().splitlines():
    address, nanoseconds, binary = line.split(maxsplit=2)
    listed[binary][address] = float(nanoseconds)

true: dict[str, float] = defaultdict(float)
ours: dict[str, float] = defaultdict(float)
for binary in {row["dso"] for row in rows if row.get("self")}:
    for place, taken in zip(places(binary, list(listed[binary])), listed[binary].values()):
        true[place] += taken
for row in rows:
    ours[Path(row.get("srcline") or "").name if by_line else row.get("symbol")] += row["self_ns"]

for place in sorted(true, key=lambda name: -true[name])[:20]:
    print(round(true[place]), round(ours[place]), place)
print(round(100 * sum(max(0, true[place] - ours[place]) for place in true) / sum(true.values()), 1))
