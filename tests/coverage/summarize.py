#!/usr/bin/env python3
"""Adds up gcov's line counts by folder. A line of a header counts once, if any user ran it."""
import argparse
import json
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

GATED = ("arch", "decoder", "perfdata")

Lines = dict[tuple[Path, int], bool]


def read_lines(notes: list[str]) -> Lines:
    lines: Lines = defaultdict(bool)
    output = subprocess.run(["gcov", "--json-format", "--stdout", *notes], capture_output=True,
                            check=True).stdout
    for unit in map(json.loads, output.splitlines()):
        for file in unit["files"]:
            path = Path(file["file"])
            for line in file["lines"] if not path.is_absolute() else ():
                lines[path, line["line_number"]] |= line["count"] != 0
    return lines


def missed(lines: Lines) -> str:
    texts = {path: path.read_text().split("\n") for path in {path for path, _ in lines}}
    return "".join(f"{path}:{number}: {texts[path][number - 1].strip()}\n"
                   for (path, number), ran in sorted(lines.items()) if not ran)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--least", type=float, required=True, help=f"percent, for each of {GATED}")
    parser.add_argument("--missed", type=Path, required=True, help="lists the lines that never ran")
    parser.add_argument("notes", nargs="+", help="the compiler's .gcno files")
    options = parser.parse_args()
    lines = read_lines(options.notes)
    options.missed.write_text(missed(lines))

    folders: dict[str, list[bool]] = defaultdict(list)
    for (path, _), ran in lines.items():
        for folder in path.parents[-3:-1]:
            folders[str(folder)].append(ran)
    percent = {folder: 100 * sum(ran) / len(ran) for folder, ran in folders.items()}
    for name in sorted(folders):
        print(f"{'  ' * name.count('/') + name:22}{percent[name]:6.1f}% of {len(folders[name]):6}")
    print(f"The lines that never ran are in {options.missed}")
    if below := [name for name in GATED if percent.get(name, 0) < options.least]:
        sys.exit(f"below {options.least:g}%: {', '.join(below)}")


if __name__ == "__main__":
    main()
