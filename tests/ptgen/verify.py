#!/usr/bin/env python3
"""Checks that generated cases agree with their truth, in the opinion of perf or libipt."""
import argparse
import hashlib
import itertools
import json
import re
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

Json = dict[str, Any]
# What was compared, the decoder's answer and the truth.
Comparison = tuple[str, object, object]

USERS_OF_LONGJMP = {"perl"}


def output(command: Sequence[str | Path], case: Path) -> Iterator[bytes]:
    """Yields a command's output in big pieces that end at line ends."""
    with subprocess.Popen(command, cwd=case, stdout=subprocess.PIPE) as child:
        assert child.stdout
        while piece := child.stdout.read(1 << 20):
            yield piece + child.stdout.readline()
    if child.returncode:
        sys.exit(f"{case}: {command[0]} failed")


def perf_script(case: Path, *options: str) -> Iterator[bytes]:
    with tempfile.TemporaryDirectory() as cache:
        command = ["perf", "--buildid-dir", cache, "script", "-i", "perf.data", "--symfs", "symfs"]
        for piece in output([*command, *options], case):
            yield from piece.splitlines()


class Listing:
    """The tallies of truth.json, made from perf's line for each instruction."""

    def __init__(self, case: Path, per_thread: bool) -> None:
        self.errors: list[bytes] = []
        self.hashes: dict[tuple[str, str], hashlib._Hash] = defaultdict(hashlib.sha256)
        self.dsos: dict[str, Counter[str]] = defaultdict(Counter)
        self.tids: dict[str, Counter[str]] = defaultdict(Counter)
        fields = "tid,ip,dso" if per_thread else "tid,cpu,ip,dso"
        rows = self.rows(perf_script(case, "--itrace=i1ie", "-F", fields))
        for (owner, dso), run in itertools.groupby(rows, lambda row: (row[:-2], row[-1])):
            cpu = "-1" if per_thread else str(int(owner[1][1:-1]))
            self.add(owner[0].decode(), cpu, dso[1:-1].decode(), [row[-2] for row in run])

    def rows(self, lines: Iterator[bytes]) -> Iterator[list[bytes]]:
        for line in lines:
            if b"trace error" in line:
                self.errors.append(line)
            else:
                yield line.split()

    def add(self, tid: str, cpu: str, dso: str, addresses: list[bytes]) -> None:
        for owner in ("tids", tid), ("cpus", cpu):
            self.hashes[owner].update(b"\n".join(addresses) + b"\n")
        self.dsos[tid]["[kernel.kallsyms]" if dso.endswith("vmlinux") else dso] += len(addresses)
        self.tids[cpu][tid] += len(addresses)


def check_errors(truth: Json, errors: list[bytes]) -> Iterator[Comparison]:
    """Only the planted overflows and damage may show."""
    overflows = [line for line in errors if b"Overflow packet" in line]
    damage = [line for line in errors if b" cpu %d " % truth.get("damaged_cpu", -2) in line]
    yield "overflow errors", len(overflows), truth["overflows"]
    yield "errors on the damaged cpu", bool(damage), truth["damaged_spots"] > 0
    yield "other errors", [line for line in errors if line not in overflows + damage][:3], []


def check_with_perf(case: Path, truth: Json) -> Iterator[Comparison]:
    listing = Listing(case, truth["per_thread"])
    yield from check_errors(truth, listing.errors)
    for cpu, true in truth["cpus"].items():
        if not truth["per_thread"] and int(cpu) != truth.get("damaged_cpu"):
            yield f"cpu {cpu} tids", dict(listing.tids[cpu]), true["tids"]
            yield f"cpu {cpu} sha256", listing.hashes["cpus", cpu].hexdigest(), true["sha256"]
    if truth["damaged_spots"]:  # Tasks migrate, so the damage reaches every tid.
        return
    yield "tids", sorted(listing.dsos), sorted(truth["tids"])
    for tid, true in truth["tids"].items():
        yield f"tid {tid} dsos", dict(listing.dsos[tid]), true["dsos"]
        if true["sha256"]:
            yield f"tid {tid} sha256", listing.hashes["tids", tid].hexdigest(), true["sha256"]
    branches = sum(1 for _ in perf_script(case, "--itrace=b", "-F", "tid"))
    kinds = "taken_branches", "interrupts", "trace_begins"
    yield "branches", branches, sum(truth[kind] for kind in kinds)


def check_lbr_with_perf(case: Path, truth: Json) -> Iterator[Comparison]:
    """The recorded calls are the innermost true ones, except where a program uses longjmp."""
    lines = (case / "stacks.jsonl").read_text().splitlines()
    stacks = {(stack["tid"], stack["time"]): stack for stack in map(json.loads, lines)}
    samples = misplaced = calls = 0
    unfaithful = set()
    for line in perf_script(case, "--ns", "-G", "-F", "tid,time,ip,brstack"):
        tid, time, ip, *entries = line.decode().split()
        true = stacks[int(tid), time.rstrip(":")]
        sites = [re.sub("/.*", "", entry) for entry in entries]
        samples += 1
        misplaced += f"0x{ip}" != true["ip"]
        calls += len(sites)
        if sites != true["call_sites"][: len(sites)]:
            unfaithful.add(truth["tids"][tid]["comm"])
    yield "samples", (samples, len(stacks)), (truth["samples"], truth["samples"])
    yield "samples with another ip", misplaced, 0
    yield "some calls are recorded", calls > 0, True
    yield "programs with other calls than the true ones", unfaithful - USERS_OF_LONGJMP, set()


def check_with_libipt(case: Path, truth: Json, iptlist: Path) -> Iterator[Comparison]:
    kind = "tid" if truth["per_thread"] else "cpu"
    for number, true in truth[f"{kind}s"].items():
        if true["instructions"] and int(number) != truth.get("damaged_cpu"):
            digest = hashlib.sha256()
            for piece in output([iptlist, "raw/images.txt", f"raw/{kind}{number}.pt"], case):
                digest.update(piece)
            yield f"{kind} {number} sha256", digest.hexdigest(), true["sha256"]


def check(case: Path, iptlist: Path | None) -> Iterator[Comparison]:
    truth = json.loads((case / "truth.json").read_text())
    if iptlist:
        return check_with_libipt(case, truth, iptlist.resolve())
    return (check_lbr_with_perf if truth["samples"] else check_with_perf)(case, truth)


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--libipt", type=Path, metavar="IPTLIST", help="ask libipt, not perf")
    parser.add_argument("cases", type=Path, nargs="+", metavar="CASE")
    arguments = parser.parse_args()
    failed = False
    for case in arguments.cases:
        wrong = [each for each in check(case, arguments.libipt) if each[1] != each[2]]
        print(f"{case}: {'FAILED' if wrong else 'ok'}", flush=True)
        for what, got, expected in wrong:
            print(f"  {what}: got {got}, expected {expected}", flush=True)
        failed |= bool(wrong)
    return failed


if __name__ == "__main__":
    sys.exit(main())
