#!/usr/bin/env python3
"""Runs a command again and again, with one allocation after another failing.

Each run must print what the command prints otherwise, or else fail and say that memory ran out.
Every mapping fails in its turn. Of the allocations that have the same callers only the first does,
unless EVERY_ALLOCATION is set. Then each is also tried as the first of a failure that lasts.
"""
import os
import random
import re
import subprocess
import sys
import tempfile
from pathlib import Path

PRELOAD = Path(os.environ["BUILD"], "tests/faults/no_memory.so")
FOR_GOOD = 1 << 62
CLEAR_ERROR = re.compile(rb"ptdecode: (?!warning).*(out of memory|Cannot allocate memory).*")

# `check`, and any command on several recordings, tell of a failure among their results too.
VERDICT = re.compile(rb"^ERROR |memory")

Result = subprocess.CompletedProcess[bytes]


def run(command: list[str], **settings: object) -> Result:
    added = {name: str(value) for name, value in settings.items()}
    return subprocess.run(command, env={**os.environ, "LD_PRELOAD": str(PRELOAD), **added},
                          stdin=subprocess.DEVNULL, capture_output=True, timeout=20, check=False)


def fault_of(result: Result, usual: Result) -> str | None:
    errors = [line for line in result.stderr.splitlines() if b": warning: " not in line]
    if result.returncode == 1 and len(errors) == 1 and CLEAR_ERROR.fullmatch(errors[0]):
        is_honest = usual.stdout.startswith(result.stdout) or VERDICT.search(result.stdout)
        return None if is_honest else "wrong output before the error"
    if result.returncode != usual.returncode:
        return f"exit status {result.returncode}, with {result.stderr[-200:]!r}"
    if result.stdout != usual.stdout:
        return "a different result"
    return None if result.stderr == usual.stderr else f"other warnings: {result.stderr[-200:]!r}"


def main(command: list[str]) -> int:
    # With one worker, a number stands for the same allocation in every run.
    os.sched_setaffinity(0, {random.choice(list(os.sched_getaffinity(0)))})
    with tempfile.NamedTemporaryFile("r") as log:
        usual = run(command, CALLERS=log.name)
        callers = list(enumerate(log, start=1))
    if usual.returncode not in (0, 3) or not usual.stdout or not callers:
        sys.exit(f"starve: {command} gives no result to begin with: {usual.stderr!r}")
    if os.environ.get("EVERY_ALLOCATION"):
        spans = [(number, last) for number, _ in callers for last in (number, FOR_GOOD)]
    else:
        earliest = {line: number for number, line in reversed(callers)}
        spans = [(number, number) for number, line in callers
                 if line == "mapping\n" or number == earliest[line]]
    faults = [f"FAIL_FROM={first} FAIL_TO={last}: {fault}" for first, last in spans
              if (fault := fault_of(run(command, FAIL_FROM=first, FAIL_TO=last), usual))]
    print(*faults, f"{len(faults)} of {len(spans)} runs went wrong: {' '.join(command)}", sep="\n")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
