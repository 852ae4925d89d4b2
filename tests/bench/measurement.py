"""Runs a command and measures its time or its memory."""
import os
import re
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

POLL_SECONDS = 0.0005


class Failure(Exception):
    """A command failed or gave a wrong result, so its figures would mean nothing."""


@dataclass(frozen=True)
class Outcome:
    cpu: float
    wall: float
    stderr: str


@dataclass
class Memory:
    """Peaks, in KiB."""

    resident: int = 0
    anonymous: int = 0

    def observe(self, pid: int) -> None:
        status = Path(f"/proc/{pid}/status").read_text()
        sizes = {name: int(size) for name, size in re.findall(r"(\w+):\s+(\d+) kB", status)}
        self.resident = max(self.resident, sizes.get("VmHWM", 0))
        self.anonymous = max(self.anonymous, sizes.get("RssAnon", 0) + sizes.get("RssShmem", 0))


def run(
    words: Sequence[str],
    folder: Path,
    output: Path = Path(os.devnull),
    observe: Callable[[int], None] | None = None,
) -> Outcome:
    """`observe` is called with the process id again and again until the command ends."""
    with output.open("wb") as stdout, tempfile.TemporaryFile() as stderr:
        start = time.perf_counter()
        try:
            child = subprocess.Popen(
                words, cwd=folder, stdin=subprocess.DEVNULL, stdout=stdout, stderr=stderr
            )
        except OSError as error:
            raise Failure(error) from error
        while observe and not os.waitid(os.P_PID, child.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT):
            observe(child.pid)
            time.sleep(POLL_SECONDS)
        _, status, usage = os.wait4(child.pid, 0)
        wall = time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(status)
        stderr.seek(0)
        remarks = stderr.read().decode(errors="replace")
    if child.returncode:
        complaint = remarks.partition("\n")[0]
        raise Failure(f"{words[0]} exited with {child.returncode}: {complaint}")
    return Outcome(usage.ru_utime + usage.ru_stime, wall, remarks)


def peak_memory(words: Sequence[str], folder: Path, output: Path) -> Memory:
    """Linux keeps no peak of anonymous memory, so this polls, which would disturb a timed run."""
    memory = Memory()
    run(words, folder, output, memory.observe)
    return memory
