#!/usr/bin/env python3
"""Holds the LBR stacks of ptdecode and of perf --stitch-lbr against the true ones of ptgen cases.

usage: lbr_stacks.py [--json] PTDECODE CASE...

A stack is complete if its call sites are the true ones, all of them and no others. An added frame
is wrong unless the true stack has the same call site at the same distance from the leaf.
"""

import argparse
import json
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

Key = tuple[int, str]  # the tid and the time


@dataclass
class Stack:
    sites: list[int]
    recorded: int  # how many of them the sample itself holds


def output(*command: str | Path) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def true_stacks(case: Path) -> dict[Key, list[int]]:
    lines = map(json.loads, (case / "stacks.jsonl").read_text().splitlines())
    return {(s["tid"], s["time"]): [int(site, 16) for site in s["call_sites"]] for s in lines}


def our_stacks(ptdecode: Path, case: Path, *options: str) -> Iterator[tuple[Key, Stack]]:
    command = "script", "--json", "--symfs", case / "symfs"
    for line in output(ptdecode, *command, *options, case / "perf.data").splitlines():
        sample = json.loads(line)
        if sample["type"] == "sample":
            callers = sample["stack"][1:]
            recorded = sum(frame["origin"] == "recorded" for frame in callers)
            sites = [int(frame["ip"], 16) for frame in callers]
            yield (sample["tid"], sample["time"]), Stack(sites, recorded)


def perf_stacks(case: Path, *options: str) -> Iterator[tuple[Key, list[int]]]:
    """With no binaries perf prints each frame's offset in its file, and so only the low bits hold."""
    with tempfile.TemporaryDirectory() as empty:
        command = "perf", "--buildid-dir", empty, "script", "--symfs", empty, "--ns"
        text = output(*command, "-F", "tid,time,ip", *options, "-i", case / "perf.data")
    for sample in text.strip().split("\n\n"):
        tid, time, *frames = sample.split()
        yield (int(tid), time.rstrip(":")), [int(frame, 16) for frame in frames[1:]]


def score(stacks: dict[Key, Stack], truth: dict[Key, list[int]], mask: int) -> dict[str, float]:
    if stacks.keys() != truth.keys():
        raise SystemExit("lbr_stacks.py: the samples are not those of stacks.jsonl")
    complete = short = added = wrong = 0
    for key, stack in stacks.items():
        sites = [site & mask for site in stack.sites]
        true = [site & mask for site in truth[key]]
        complete += sites == true
        short += len(sites) < len(true)
        added += len(sites) - stack.recorded
        wrong += sum(sites[i : i + 1] != true[i : i + 1] for i in range(stack.recorded, len(sites)))
    return {
        "complete_percent": round(100 * complete / len(truth), 1),
        "short_percent": round(100 * short / len(truth), 1),
        "added_frames": added,
        "wrong_percent": round(100 * wrong / max(added, 1), 2),
    }


def measure(ptdecode: Path, case: Path) -> dict[str, dict[str, float]]:
    truth = true_stacks(case)
    plain = dict(perf_stacks(case))
    stitched = {k: Stack(s, len(plain[k])) for k, s in perf_stacks(case, "--stitch-lbr")}
    return {
        "perf": score(stitched, truth, mask=0xFFF),
        "ptdecode": score(dict(our_stacks(ptdecode, case)), truth, mask=-1),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--json", action="store_true")
    parser.add_argument("ptdecode", type=Path)
    parser.add_argument("cases", type=Path, nargs="+")
    options = parser.parse_args()
    for case in options.cases:
        scores = measure(options.ptdecode.resolve(), case)
        if options.json:
            print(json.dumps({"case": case.name, **scores}))
            continue
        for tool, s in scores.items():
            print(
                f"{case.name:12} {tool:9} {s['complete_percent']:5}% complete"
                f" {s['short_percent']:5}% short"
                f" {s['added_frames']:7} frames added, {s['wrong_percent']}% wrong"
            )


if __name__ == "__main__":
    main()
