"""Runs ptdecode, perf or a libipt lister in a scenario's folder."""

import os
import shlex
import subprocess
from dataclasses import dataclass
from pathlib import Path

from builder.output import BUILD_ID_CACHE
from builder.scenario import Scenario
from builder.stream import Stream

# None of these may change ptdecode's output. The last cuts the trace at every PSB.
WAYS_TO_WORK = (["-j1"], ["-j2"], ["-j16"], ["-j2", "--chunk-size", "1"])
TIMEOUT_SECONDS = 30


class Failure(Exception):
    """A decoder did not do what the scenario expects."""


@dataclass(frozen=True)
class Case:
    scenario: Scenario
    folder: Path

    @property
    def piped(self) -> bool:
        return self.scenario.settings.form == "pipe"

    def recording(self) -> list[str]:
        kallsyms = ["--kallsyms", "kallsyms"] if (self.folder / "kallsyms").exists() else []
        return ["-i", "-" if self.piped else "perf.data", "--symfs", "symfs", *kallsyms]

    def execute(self, command: list[str]) -> str:
        feed = (self.folder / "perf.data").read_bytes() if self.piped else b""
        try:
            done = subprocess.run(
                command, cwd=self.folder, env=os.environ | {"HOME": str(self.folder)}, check=False,
                input=feed, capture_output=True, timeout=TIMEOUT_SECONDS)
        except subprocess.TimeoutExpired:
            raise Failure(f"{shlex.join(command)}\ndoes not end") from None
        if done.returncode:
            raise Failure(f"{shlex.join(command)}\nexits with {done.returncode}: "
                          + done.stderr.decode(errors="replace"))
        return done.stdout.decode(errors="replace")

    def perf(self, command: list[str]) -> str:
        known = [word for word in command if word != "--stacks=perf"]
        return self.execute(["perf", "--buildid-dir", BUILD_ID_CACHE, *known, *self.recording()])

    def libipt(self, lister: str, stream: Stream) -> str:
        return self.execute([lister, "raw/images.txt", f"raw/{stream.name}.pt"])

    def ptdecode(self, program: str, command: list[str]) -> str:
        return self.in_every_way([program, *command, *self.recording(),
                                  "--buildid-dir", BUILD_ID_CACHE])

    def ptdecode_bare(self, program: str, stream: Stream) -> str:
        return self.in_every_way([
            program, "script", "--itrace=i1i", "-F", "ip", "--raw-pt", f"raw/{stream.name}.pt",
            "--images", "raw/images.txt", "--cpu-model", self.scenario.settings.model])

    def in_every_way(self, whole: list[str]) -> str:
        first, *others = (self.execute(whole + way) for way in WAYS_TO_WORK)
        for way, output in zip(WAYS_TO_WORK[1:], others):
            if output != first:
                raise Failure(f"{shlex.join(whole)}\nprints with -j1:\n{first[:1500]}"
                              f"but with {shlex.join(way)}:\n{output[:1500]}")
        return first
