"""The statements of a scenario that say what a decoder must find."""

import re
import shlex
from collections import Counter
from dataclasses import dataclass, field

from builder.scenario import Scenario
from builder.stream import Stream
from builder.syntax import ScenarioError, Statement, items, number, one_of, split_keyword

# The causes of gaps that `script` reports in a line, by perf's error codes.
ERROR_CAUSES = {3: "bad_packet", 5: "missing_code", 6: "mismatch", 7: "overflow", 8: "lost_data",
                10: "endless_loop"}
BRANCH = re.compile(r"(?:(\w+):)?\s*(\S+)\s+->\s+(\S+)([^@]*)(?:@(\w+))?")


@dataclass(frozen=True)
class Instruction:
    tid: int | None
    address: int


@dataclass(frozen=True)
class Branch:
    """In an expectation, None stands for anything."""

    tid: int | None
    source: int
    target: int
    flags: str | None
    time: int | None


@dataclass(frozen=True)
class Error:
    cause: str


Step = Instruction | Branch | Error


@dataclass
class Command:
    arguments: list[str]
    lines: list[str] = field(default_factory=list)


class Expectations:
    def __init__(self, scenario: Scenario) -> None:
        self.scenario = scenario
        self.instructions: dict[Stream, list[Step]] = {}
        self.branches: dict[Stream, list[Step]] = {}
        self.silent_gaps: Counter[str] = Counter()
        self.rows: dict[str, dict[str, int]] = {}
        self.commands: list[Command] = []
        self.agreeing: set[str] = set()
        self.tids = {stream: stream.first_task.tid for stream in scenario.streams}
        self.branch_tids = dict(self.tids)
        for statement, stream in scenario.expectations:
            with statement.blamed():
                self.add(statement, stream or scenario.streams[0])
        if not (self.instructions or self.branches or self.rows or self.commands):
            raise ScenarioError("nothing is expected")

    def add(self, statement: Statement, stream: Stream) -> None:
        text = statement.text
        if statement.keyword == "agree":
            self.agreeing = {one_of(word, "perf", "libipt", "raw", "none") for word in text.split()}
        elif statement.keyword == "run":
            self.commands.append(Command(shlex.split(text)))
        elif statement.keyword == "prints":
            if not self.commands:
                raise ScenarioError("`prints` belongs after `run`")
            self.commands[-1].lines += self.with_addresses(text).splitlines()
        elif "->" in text:
            self.branches.setdefault(stream, []).extend(
                self.branch(item, stream) for item in items(text))
        elif "=" in text:
            self.add_counts(*split_keyword(text))
        else:
            self.add_instructions(text.split(), stream)

    def with_addresses(self, text: str) -> str:
        def address(found: re.Match[str]) -> str:
            return f"{self.scenario.labels.address(found[1]):x}"

        return re.sub(r"\{(\S+?)\}", address, text)

    def add_counts(self, key: str, text: str) -> None:
        pairs = (word.rpartition("=") for word in text.split())
        counts = {name: number(count) for name, _, count in pairs}
        if one_of(key, "gaps", "symbol", "dso", "comm") == "gaps":
            self.silent_gaps.update(counts)
        else:
            self.rows[key] = counts

    def add_instructions(self, words: list[str], stream: Stream) -> None:
        steps = self.instructions.setdefault(stream, [])
        for word in words:
            if word.endswith(":"):
                self.tids[stream] = self.scenario.task(word[:-1]).tid
            elif word.startswith("!"):
                steps.append(Error(one_of(word[1:], *ERROR_CAUSES.values())))
            else:
                steps += [Instruction(self.tids[stream], address)
                          for address in self.scenario.labels.instructions(word)]

    def branch(self, item: str, stream: Stream) -> Step:
        if item.startswith("!"):
            return Error(one_of(item[1:], *ERROR_CAUSES.values()))
        found = BRANCH.fullmatch(item)
        if not found:
            raise ScenarioError(f"'{item}' is not [TASK:] FROM -> TO [FLAGS] [@TIME]")
        task, source, target, flags, time = found.groups()
        if task:
            self.branch_tids[stream] = self.scenario.task(task).tid
        source, target = (0 if end == "off" else self.scenario.labels.address(end)
                          for end in (source, target))
        return Branch(self.branch_tids[stream], source, target, " ".join(flags.split()) or None,
                      number(time) if time else None)

    def gaps(self) -> Counter[str]:
        flows = (self.branches | self.instructions).values()
        return self.silent_gaps + Counter(
            step.cause for flow in flows for step in flow if isinstance(step, Error))
