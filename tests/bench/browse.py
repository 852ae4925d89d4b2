#!/usr/bin/env python3
"""Measures `ptdecode browse` on a pseudo-terminal: its first screen, and its answers to keys.

usage: browse.py PROGRAM CASE...

The first screen is set against the wall time of `report`; the two take turns. A key counts as
answered when the screen changes, be that only to a progress line. After the cases comes a recording
of 100,000 functions with long names, which is made here.
"""
import os
import pty
import select
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from measurement import Failure, run

RUNS, PATIENCE, QUIET = 5, 120.0, 0.15
FUNCTIONS, SIZE, BASE = 100_000, 64, 0x10000000
SAMPLED = Path(__file__).parent.parent / "scenario/sampled.py"
ARGUMENTS = ["--symfs", "symfs", "perf.data"]
ESCAPE, ENTER, RIGHT = "\x1b", "\r", "\x1bOC"
# Each of these changes the screen. None waits until the work is done.
LISTS = [*"j Gkg/ezq", ESCAPE, "c", None, *"jjC?q", "I", "j", None, *"sc", None, "d", None, ESCAPE]
GRAPHS = ["f", None, ENTER, *"/ez", ESCAPE, "q", "T", None, *"Gg/ez", ESCAPE, "q", "z", None, RIGHT, "q"]
CODE = ["a", None, *"Gg", "q", "l", None, "G", "q"]


class Browser:
    def __init__(self, program: Path, case: Path) -> None:
        self.terminal, other_end = pty.openpty()
        self.child = subprocess.Popen(
            [program, "browse", *ARGUMENTS], cwd=case, stdin=other_end, stdout=other_end,
            env=os.environ | {"TERM": "xterm-256color", "COLUMNS": "160", "LINES": "50"})
        os.close(other_end)

    def read(self, patience: float) -> bytes:
        ready = select.select([self.terminal], [], [], patience)[0]
        return os.read(self.terminal, 1 << 16) if ready else b""

    def wait_for(self, text: bytes) -> None:
        seen = b""
        while text not in seen:
            if not (more := self.read(PATIENCE)):
                raise Failure(f"the screen never showed {text!r}")
            seen += more

    def press(self, key: str) -> float:
        while self.read(0.02):
            pass
        start = time.perf_counter()
        os.write(self.terminal, key.encode())
        if not self.read(2):
            raise Failure(f"the key {key!r} changed nothing")
        return time.perf_counter() - start

    def settle(self) -> None:
        """A progress line is drawn more often than this."""
        while self.read(2 * QUIET):
            pass

    def leave(self) -> None:
        os.write(self.terminal, b"Q")
        self.child.wait()
        os.close(self.terminal)


def first_screen(program: Path, case: Path) -> float:
    start = time.perf_counter()
    browser = Browser(program, case)
    browser.wait_for(b"Share")
    seconds = time.perf_counter() - start
    browser.leave()
    return seconds


def measure(program: Path, case: Path, name: str, keys: list[str | None]) -> None:
    pairs = [(first_screen(program, case), run([str(program), "report", *ARGUMENTS], case).wall)
             for _ in range(RUNS + 1)][1:]
    ours, report = zip(*pairs)
    browser = Browser(program, case)
    browser.wait_for(b"Share")
    answers = []
    for key in keys:
        if key:
            answers.append((browser.press(key) * 1e3, key))
        else:
            browser.settle()
    browser.leave()
    print(f"{name:14}{median(ours):14.3f}{median(report):10.3f}"
          f"{median(a / b for a, b in pairs):7.2f}x{len(answers):6}"
          f"{median(ms for ms, _ in answers):11.1f}{max(answers)[0]:12.1f}  {max(answers)[1]!r}")


def make_rows(folder: Path) -> None:
    arguments = "std::basic_string<char, std::char_traits<char>, std::allocator<char> >"
    (folder / "symfs/tmp").mkdir(parents=True)
    (folder / "symfs/tmp/perf-7.map").write_text("".join(
        f"{BASE + i * SIZE:x} {SIZE:x} server::Table<{arguments}, {arguments}>::find_{i}\n"
        for i in range(FUNCTIONS)))
    script = f"""event cycles
        map //anon start={BASE} size={FUNCTIONS * SIZE}
        sample ip={BASE} step={SIZE} times={FUNCTIONS}"""
    (folder / "perf.data").write_bytes(subprocess.check_output(SAMPLED, input=script.encode()))


def main() -> None:
    program = Path(sys.argv[1]).resolve()
    print("\nbrowse        first screen s  report s   ratio  keys  median ms  slowest ms  key")
    for case in map(Path, sys.argv[2:]):
        measure(program, case, case.name, LISTS + CODE + GRAPHS)
    with tempfile.TemporaryDirectory() as folder:
        make_rows(Path(folder))
        measure(program, Path(folder), "100,000 rows", LISTS)


if __name__ == "__main__":
    main()
