#!/usr/bin/env python3
"""lifetimes.py RECORDING SLACK_NS [FIRST_NS LAST_NS] < REPORT

Holds the JSON of `report --weight elapsed --sort tid,symbol` against the records, as perf reads
them. A thread that was forked and has exited must add up to that time, and every thread must be off
the CPU for as long as its switch records say, up to its exit. Each switch and each end may be off
by SLACK_NS.
"""
import json
import re
import subprocess
import sys
from collections import defaultdict

recording, slack = sys.argv[1], int(sys.argv[2])
first, last = map(int, sys.argv[3:]) if sys.argv[3:] else (0, 1 << 64)
records = subprocess.run(
    ["perf", "script", "-f", "-i", recording, "--no-itrace", "--ns", "-F", "tid,time",
     "--show-task-events", "--show-switch-events"],
    check=True, stdout=subprocess.PIPE, text=True, errors="replace").stdout


def length(start: int, end: int) -> int:
    return max(0, min(end, last + 1) - max(start, first))


forks: dict[int, int] = {}
exits: dict[int, int] = {}
left: dict[int, int] = {}
waits: dict[int, list[tuple[int, int]]] = defaultdict(list)
for tid, seconds, nanoseconds, kind, rest in re.findall(
        r"(-?\d+) +(\d+)\.(\d{9}): +PERF_RECORD_(FORK|EXIT|SWITCH)(.*)", records):
    tid, time = int(tid), int(seconds + nanoseconds)
    if kind != "SWITCH":
        tid = int(re.findall(r"\d+", rest)[1])
    if kind == "FORK" and time:
        forks[tid] = left[tid] = time
    elif kind == "EXIT":
        exits[tid] = time
    elif kind == "SWITCH" and " OUT" in rest:
        left[tid] = time
    elif kind == "SWITCH" and tid in left and tid not in exits:
        waits[tid].append((left.pop(tid), time))

elapsed: dict[int, int] = defaultdict(int)
off_cpu: dict[int, int] = defaultdict(int)
for row in json.load(sys.stdin)["events"][0]["rows"]:
    time = row.get("self_elapsed_ns", row["self"])
    elapsed[row["tid"]] += time
    off_cpu[row["tid"]] += time if row["symbol"] == "[off CPU]" else 0

checks = [(tid, "lives", elapsed[tid], length(forks[tid], exits[tid]), 2)
          for tid in elapsed if tid in forks and tid in exits]
checks += [(tid, "waits", off_cpu[tid], sum(length(*wait) for wait in waits[tid]),
            2 * len(waits[tid]) + 2) for tid in elapsed if tid in exits]
wrong = [check for check in checks if abs(check[2] - check[3]) > check[4] * slack]
for tid, what, got, expected, ends in wrong:
    print(f"{tid} {what} for {got} ns, and not {expected}; it has {ends} ends")
print(f"{len(wrong)} of {len(checks)} are wrong")
sys.exit(bool(wrong) or not checks)
