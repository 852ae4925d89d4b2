"""Checks decoders against scenarios; see tests/scenario/README.md."""

import argparse
import os
import re
import shutil
import sys
import tempfile
import textwrap
from collections.abc import Iterator
from pathlib import Path

from builder.output import write_folder
from builder.scenario import Scenario
from builder.syntax import ScenarioError, Source, read_sources
from simulator.machine import random_scenario

from .checks import Check, libipt_checks, perf_checks, ptdecode_checks
from .decoders import Case, Failure
from .expectations import Expectations


def program_path(name: str) -> str:
    path = shutil.which(name)
    if not path:
        raise argparse.ArgumentTypeError(f"cannot run {name}")
    return os.path.abspath(path)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, metavar="FILE")
    parser.add_argument("--random", nargs=2, type=int, default=(0, 0), metavar=("SEED", "COUNT"),
                        help="also check COUNT random scenarios, with seeds from SEED up")
    parser.add_argument("--only", default="", metavar="TEXT",
                        help="skip the scenarios without TEXT in their names")
    parser.add_argument("--keep", type=Path, metavar="DIR",
                        help="copy the folders of failed scenarios here")
    parser.add_argument("--ptdecode", type=program_path, metavar="PROGRAM", help="check ptdecode")
    parser.add_argument("--perf", action="store_true",
                        help="check perf, where a scenario says that it agrees")
    parser.add_argument("--libipt", type=program_path, metavar="IPTLIST",
                        help="check libipt, where a scenario says that it agrees")
    return parser.parse_args()


def chosen_sources(options: argparse.Namespace) -> Iterator[tuple[Source, str]]:
    """Each with the text of its file."""
    seed, count = options.random
    texts = {str(path): path.read_text() for path in options.files}
    texts |= {f"seed {each}": random_scenario(each) for each in range(seed, seed + count)}
    for name, text in texts.items():
        for source in read_sources(text, name):
            if options.only in source.name:
                yield source, text


def chosen_checks(case: Case, options: argparse.Namespace) -> list[tuple[str, Check]]:
    expectations = Expectations(case.scenario)
    checks = {
        "ptdecode": ptdecode_checks(case, expectations, options.ptdecode),
        "perf": perf_checks(case, expectations),
        "libipt": libipt_checks(case, expectations, options.libipt),
    }
    return [(decoder, check) for decoder, its_checks in checks.items()
            if getattr(options, decoder) for check in its_checks]


def run_scenario(source: Source, folder: Path, options: argparse.Namespace) -> list[str | None]:
    """For each check, what went wrong or None."""
    try:
        case = Case(Scenario(source), folder)
        checks = chosen_checks(case, options)
        write_folder(case.scenario, folder)
    except ScenarioError as error:
        return [str(error)]
    outcomes: list[str | None] = []
    for decoder, check in checks:
        try:
            check()
            outcomes.append(None)
        except Failure as failure:
            outcomes.append(f"{decoder}: {failure}")
    return outcomes


def main() -> None:
    options = parse_arguments()
    checked = failed = 0
    try:
        sources = list(chosen_sources(options))
    except (ScenarioError, OSError) as error:
        sys.exit(f"run: {error}")
    for source, text in sources:
        with tempfile.TemporaryDirectory() as folder:
            outcomes = run_scenario(source, Path(folder), options)
            checked += bool(outcomes)
            if not any(outcomes):
                continue
            failed += 1
            print(f"FAILED: {source.name}")
            print(textwrap.indent("\n".join(filter(None, outcomes)), "    "), flush=True)
            if options.keep:
                Path(folder, "scenario.txt").write_text(text)
                kept = options.keep / re.sub(r"\W+", "-", source.name).strip("-")
                shutil.rmtree(kept, ignore_errors=True)
                shutil.copytree(folder, kept, symlinks=True)
    print(f"{checked - failed} of {checked} scenarios passed")
    sys.exit(0 if checked and not failed else 1)
