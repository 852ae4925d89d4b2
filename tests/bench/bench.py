#!/usr/bin/env python3
"""Measures ptdecode beside perf, libipt and itself on generated cases.

Each command first runs once for its memory, which also warms the page cache. Then the two take
turns. Times are medians, and a ratio is the median of the peer's time over ours within each pair.
"""
import argparse
import json
import os
import shlex
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path
from statistics import median

from comparisons import COMPARISONS, Command, Comparison, Unit
from measurement import Failure, Memory, peak_memory, run

GROUP_WIDTH = 25
NAME_WIDTH = 14


def words_of(command: Command, case: Path, scratch: Path) -> list[str]:
    words = []
    for word in shlex.split(command.line):
        if "*" in word:
            words += sorted(str(match.relative_to(case)) for match in case.glob(word))
        else:
            words.append(word.replace("{scratch}", str(scratch)))
    return words


def true_instructions(case: Path) -> int:
    return int(json.loads((case / "truth.json").read_text())["instructions"])


def units_per_second(unit: Unit, case: Path) -> float:
    if unit is Unit.PER_INSTRUCTION:
        return 1e9 / true_instructions(case)
    return 1e3 if unit is Unit.MILLISECONDS else 1


def first_run(command: Command, case: Path, scratch: Path) -> Memory:
    case = command.folder(case)
    words = words_of(command, case, scratch)
    output = scratch / "output" if command.count else Path(os.devnull)
    memory = peak_memory(words, case, output)
    if command.count:
        counted = command.count(output.read_text())
        true = true_instructions(case)
        if counted != true:
            raise Failure(f"{words[0]} counted {counted} instructions, but {true} ran")
    return memory


def figures(pairs: Iterable[tuple[float, float]], decimals: int) -> str:
    """Ours, the peer's and their ratio."""
    ours, peer = zip(*pairs)
    ratio = f"{median(b / a for a, b in zip(ours, peer)):.2f}x" if all(ours) else "-"
    return f"{median(ours):8.{decimals}f}{median(peer):8.{decimals}f}{ratio:>9}"


def measure(comparison: Comparison, case: Path, runs: int, scratch: Path) -> str:
    def timed(command: Command) -> tuple[float, float]:
        folder = command.folder(case)
        outcome = run(words_of(command, folder, scratch), folder)
        scale = units_per_second(comparison.unit, folder)
        return outcome.cpu * scale, outcome.wall * scale

    ours = first_run(comparison.ours, case, scratch)
    peer = first_run(comparison.peer, case, scratch)
    times = [(timed(comparison.ours), timed(comparison.peer)) for _ in range(runs)]
    cpu, wall = zip(*(zip(*pair) for pair in times))
    decimals = 1 if comparison.unit is Unit.MILLISECONDS else 3
    return (
        figures(cpu, decimals)
        + figures(wall, decimals)
        + figures([(ours.resident / 1024, peer.resident / 1024)], decimals=1)
        + figures([(ours.anonymous / 1024, peer.anonymous / 1024)], decimals=1)
    )


def print_comparison(comparison: Comparison, cases: list[Path], runs: int) -> bool:
    """Returns whether every case could be measured."""
    peer, unit = comparison.peer, comparison.unit.value
    groups = (f"CPU {unit}", f"wall {unit}", "peak MiB", "anonymous MiB")
    print(f"\n{comparison.name}\n  ours: {comparison.ours.line}")
    print(f"  peer: {peer.line}" + ("" if peer.case == "{}" else f", in {peer.case.format('CASE')}"))
    print(" " * NAME_WIDTH + "".join(title.rjust(GROUP_WIDTH) for title in groups))
    print(" " * NAME_WIDTH + f"{'ours':>8}{'peer':>8}{'ratio':>9}" * len(groups), flush=True)
    succeeded = True
    for case in cases:
        with tempfile.TemporaryDirectory() as scratch:
            try:
                row = measure(comparison, case, runs, Path(scratch))
            except Failure as failure:
                row, succeeded = f"failed: {failure}", False
        print(case.name.ljust(NAME_WIDTH) + row, flush=True)
    return succeeded


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    names = [comparison.name for comparison in COMPARISONS]
    parser.add_argument("--rows", nargs="+", choices=names, default=names, help="what to compare")
    parser.add_argument("--cases", nargs="+", help="in place of each comparison's own cases")
    parser.add_argument("--runs", type=int, default=3, help="pairs of timed runs (3)")
    parser.add_argument("--build", type=Path, default=Path("build"), help="where the programs are")
    parser.add_argument("--folder", type=Path, help="where the cases are (BUILD/cases)")
    parser.add_argument("--list-cases", action="store_true", help="only name the cases needed")
    arguments = parser.parse_args()
    if arguments.runs < 1:
        parser.error("--runs must be at least 1")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    plan = {row: arguments.cases or row.cases for row in COMPARISONS if row.name in arguments.rows}
    if arguments.list_cases:
        print(*sorted({command.case.format(name) for row, names in plan.items() for name in names
                       for command in (row.ours, row.peer)}))
        return 0
    build = arguments.build.resolve()
    folder = arguments.folder or build / "cases"
    os.environ["PATH"] = f"{build}:{build / 'tests/ptgen'}:{os.environ['PATH']}"
    results = [
        print_comparison(row, [folder / name for name in names], arguments.runs)
        for row, names in plan.items()
    ]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
