"""Overwrites trace bytes of random scenarios. What lies outside the damaged PSB segments must still
be what the simulation ran; see tests/README.md."""

import argparse
import re
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from random import Random

from builder.container import as_file
from builder.output import write_folder
from builder.scenario import Scenario
from builder.stream import Stream
from builder.syntax import read_sources
from simulator.machine import random_scenario

from .command import program_path
from .decoders import Case, Failure
from .expectations import Expectations, Instruction, Step
from .listing import compare, read_listing, script_options

PSB, PSBEND = b"\x02\x82" * 8, b"\x02\x23"
MOST_BYTES = 24


class Sweep:
    def __init__(self, seed: int, program: str, folder: Path) -> None:
        self.random, self.program = Random(seed), program
        self.scenario = Scenario(read_sources(random_scenario(seed), f"seed {seed}")[0])
        self.case = Case(self.scenario, folder)
        self.truth = Expectations(self.scenario).instructions
        write_folder(self.scenario, folder)
        self.marked = self.script("--itrace=i1ip", "-F", "cpu,event")

    def script(self, *options: str) -> str:
        return self.case.execute([self.program, "script", *options, *self.case.recording()])

    def instructions_before_psbs(self, stream: Stream) -> Iterator[int]:
        count = 0
        for event in re.findall(rf"\[0*{stream.cpu}\] +(psb|instructions)", self.marked):
            count += event == "instructions"
            if event == "psb":
                yield count

    def overwrite(self, stream: Stream) -> tuple[int, int]:
        size = self.random.randint(1, MOST_BYTES)
        start = self.random.randrange(len(stream.data) - size)
        junk = self.random.choice([self.random.randbytes(size), bytes(size), b"\xff" * size])
        clean = stream.data
        stream.data = clean[:start] + junk + clean[start + size:]
        (self.case.folder / "perf.data").write_bytes(as_file(self.scenario, in_directory=False))
        (self.case.folder / "damaged.pt").write_bytes(stream.data)
        stream.data = clean
        return start, start + size

    def spared(self, stream: Stream, start: int, end: int) -> tuple[int, int]:
        """Up to which instruction, and from which on. A PSB+ also ends the segment before it."""
        psbs = [found.start() for found in re.finditer(PSB, stream.data)]
        counts = list(self.instructions_before_psbs(stream))
        if len(psbs) != len(counts):
            raise Failure(f"{len(counts)} of {len(psbs)} PSBs are listed")
        before = [count for psb, count in zip(psbs, counts)
                  if stream.data.index(PSBEND, psb) + len(PSBEND) <= start]
        after = [count for psb, count in zip(psbs, counts) if psb >= end]
        return max(before, default=0), min(after, default=len(self.truth[stream]))

    def check_once(self) -> None:
        damaged = self.random.choice(self.scenario.streams)
        start, end = self.overwrite(damaged)
        head, tail = self.spared(damaged, start, end)
        title = f"with bytes {start} to {end} of {damaged.name} overwritten"
        text = self.script(*script_options(self.scenario, [], False)[1:])
        listing = read_listing(text, per_cpu=True)
        for stream, truth in self.truth.items():
            spared = slice(head if stream is damaged else None)
            found: list[Step] = [step for step in listing[stream.name]
                                 if isinstance(step, Instruction)]
            compare(f"{title}, {stream.name}", found[spared], truth[spared], self.scenario)

        # Bare, since junk may move the clock a little, and tasks switch very often here.
        bare = self.case.execute([self.program, "script", "--itrace=i1i", "-Fip", "--raw-pt",
                                  "damaged.pt", "--images", "raw/images.txt"]).split()
        rest = self.truth[damaged][tail:]
        found = [replace(step, address=int(ip, 16)) for step, ip in zip(rest[::-1], bare[::-1])
                 if isinstance(step, Instruction)]
        compare(f"{title}, what follows", found[::-1], rest, self.scenario)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ptdecode", type=program_path)
    parser.add_argument("seed", type=int)
    parser.add_argument("scenarios", type=int)
    parser.add_argument("spots", type=int, help="to overwrite in each scenario, one at a time")
    options = parser.parse_args()
    failures = 0
    for seed in range(options.seed, options.seed + options.scenarios):
        with tempfile.TemporaryDirectory() as folder:
            sweep = Sweep(seed, options.ptdecode, Path(folder))
            for _ in range(options.spots):
                try:
                    sweep.check_once()
                except Failure as failure:
                    failures += 1
                    print(f"seed {seed}: {failure}")
    print(f"{failures} of {options.scenarios * options.spots} failed")
    sys.exit(failures > 0)
