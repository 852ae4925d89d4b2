"""Builds perf.data, symfs/, raw/ and labels.txt from a scenario; see tests/scenario/README.md."""

import argparse
import sys
from pathlib import Path

from .output import write_folder
from .scenario import Scenario
from .syntax import ScenarioError, Source, read_sources


def choose(sources: list[Source], name: str) -> Source:
    found = ([source for source in sources if source.name == name]
             or [source for source in sources if name in source.name])
    if len(found) != 1:
        names = "".join(f"\n  {source.name}" for source in found or sources)
        raise ScenarioError(f"name one of these scenarios with --only:{names}")
    return found[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenario", help="a file, or - for standard input")
    parser.add_argument("outdir", type=Path)
    parser.add_argument("--only", default="", metavar="TEXT",
                        help="of several scenarios, the one with TEXT in its name")
    options = parser.parse_args()
    try:
        text = sys.stdin.read() if options.scenario == "-" else Path(options.scenario).read_text()
        source = choose(read_sources(text, options.scenario), options.only)
        write_folder(Scenario(source), options.outdir)
    except (ScenarioError, OSError) as error:
        sys.exit(f"generate: {error}")
