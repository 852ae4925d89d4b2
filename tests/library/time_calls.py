#!/usr/bin/env python3
"""Times each call of the library beside the command that does the same.

usage: bench.py CASE_FOLDER

Each figure is the least CPU time of three runs, with opening and closing. The commands write to
/dev/null, the C program counts the items, and Python reads one member of each.
"""
import ctypes
import resource
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import ptd

# The call or the format of an export, its options, and the command.
ROWS: list[tuple[str, dict[str, Any], str]] = [
    ("open", {}, "script --header-only"),
    ("profile", {}, "report --json"),
    ("profile", {"children": True}, "report --json --children"),
    ("call_tree", {}, "report --json --tree"),
    ("slices", {}, "export --format perfetto --min-duration 1us"),
    ("samples", {"itrace": "i1000ig"}, "script --json --itrace=i1000ig"),
    ("samples", {"itrace": "b"}, "script --json --itrace=b"),
    ("samples", {"itrace": "i1i"}, "script --json --itrace=i1i"),
    ("pprof", {}, "export --format pprof"),
]
ITEMS = {"profile": ("row", "self"), "call_tree": ("node", "self"), "slices": ("slice", "end_ns"),
         "samples": ("sample", "time_ns")}


def from_python(folder: Path, call: str, options: dict[str, Any]) -> None:
    query = ptd.Query(ptd.Recording(folder / "perf.data", symfs=folder / "symfs"), **options)
    if call not in ITEMS:
        if call != "open":
            query.export(call)
        return
    struct, member = ptd.known[ITEMS[call][0]], ITEMS[call][1]
    size, offset = ctypes.sizeof(struct), getattr(struct, member).offset

    def take(_: int, items: int, count: int) -> int:
        sum(memoryview(ctypes.string_at(items, count * size)).cast("Q")[offset // 8::size // 8])
        return 0

    query.call(call, *((1000, 0) if call == "slices" else ()), size, ptd.BatchFn(take), None)


def milliseconds(work: Callable[[], object]) -> str:
    def spent() -> float:
        return sum(sum(resource.getrusage(who)[:2])
                   for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))

    def once() -> float:
        before = spent()
        work()
        return spent() - before

    return f"{min(once() for _ in range(3)) * 1000:,.0f}"


def main(folder: Path) -> None:
    def run(program: str, *words: Any) -> bytes:
        return subprocess.run([(ptd.BUILD / program).resolve(), *words], cwd=folder, check=True,
                              stdout=subprocess.DEVNULL if program == "ptdecode" else subprocess.PIPE
                              ).stdout

    print("| Call | Items | Command | Its ms | From C | From Python |\n|---|--:|---|--:|--:|--:|")
    for call, options, command in ROWS:
        words = [word or b"" for option in ptd.encoded(options) for word in option]
        print("| " + call, f"{int(run('tests/library/call', '.', call, *words)):,}", f"`{command}`",
              milliseconds(lambda: run("ptdecode", *command.split(), "-q", "--symfs", "symfs")),
              milliseconds(lambda: run("tests/library/call", ".", call, *words)),
              milliseconds(lambda: from_python(folder, call, options)) + " |", sep=" | ", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
