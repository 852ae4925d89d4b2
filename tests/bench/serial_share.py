#!/usr/bin/env python3
"""Measures how much of each command more cores would not speed up.

The serial time is the CPU time of the whole process less that of its jobs, which PROGRAM prints
(see job_clock.c). CPU time does not depend on how many cores there are, so -j64 shows what it costs
to set up and to merge 64 workers even on two. A share is the serial time over the total at -j1.
"""
import argparse
import sys
from pathlib import Path

from measurement import Failure, run

COMMANDS = ("report", "annotate", "check", "export --format llvm", "report --children",
            "export --format folded", "export --format pprof", "latency", "script --itrace=b")
NAME_WIDTH = 24


def total_and_serial(program: Path, command: str, jobs: int, case: Path) -> tuple[float, float]:
    words = [str(program), *command.split(), f"-j{jobs}", "--symfs", "symfs", "perf.data"]
    outcome = run(words, case)
    _, found, in_jobs = outcome.stderr.rpartition("seconds in jobs:")
    if not found:
        raise Failure(f"{program} was not linked with job_clock.c")
    return outcome.cpu, outcome.cpu - float(in_jobs)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("case", type=Path)
    parser.add_argument("--commands", nargs="+", default=COMMANDS)
    parser.add_argument("--jobs", nargs="+", type=int, default=[64], help="besides 1 (64)")
    arguments = parser.parse_args()
    counts = [1, *arguments.jobs]
    print("CPU seconds".ljust(NAME_WIDTH)
          + "".join(f"{f'-j{jobs}':>10}{'serial':>8}{'share':>8}" for jobs in counts), flush=True)
    for command in arguments.commands:
        try:
            times = [total_and_serial(arguments.program.resolve(), command, jobs, arguments.case)
                     for jobs in counts]
        except Failure as failure:
            print(f"{command}: {failure}", file=sys.stderr)
            return 1
        work = times[0][0]
        cells = (f"{total:10.2f}{serial:8.3f}{serial / work:8.1%}" for total, serial in times)
        print(command.ljust(NAME_WIDTH) + "".join(cells), flush=True)
    return 0


if __name__ == "__main__":
    sys.exit(main())
