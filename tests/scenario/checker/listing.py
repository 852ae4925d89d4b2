"""Reads the text of `script` back into steps, and compares steps."""

import operator
import re
from collections import defaultdict
from dataclasses import replace
from itertools import takewhile
from typing import Any

from builder.scenario import Scenario

from .decoders import Failure
from .expectations import ERROR_CAUSES, Branch, Error, Instruction, Step

ERROR_LINE = re.compile(
    r" instruction trace error .*?cpu (?P<cpu>-?\d+) pid -?\d+ tid (?P<tid>-?\d+)"
    r" ip \w+ code (?P<code>\d+): .*")
SAMPLE_LINE = re.compile(
    r" *(?P<tid>-?\d+) +(\[(?P<cpu>-?\d+)\] +)?((?P<seconds>\d+)\.(?P<nanoseconds>\d{9}): +)?"
    r"(?P<event>\S+): (?P<rest>.*)")
BRANCH_FIELDS = re.compile(r"(.*?) ([0-9a-f]+) => +([0-9a-f]+) *")
# How many steps to show on either side of the first difference.
CONTEXT = 12


def script_options(scenario: Scenario, steps: list[Step], branches: bool) -> list[str]:
    fields = ["tid", "cpu"] if scenario.per_cpu else ["tid"]
    if any(isinstance(step, Branch) and step.time is not None for step in steps):
        fields.append("time")
    fields += ["event", "ip", "addr", "flags"] if branches else ["event", "ip"]
    itrace = "--itrace=be" if branches else "--itrace=i1ie"
    return ["script", itrace, "--ns", "-F", ",".join(fields)]


def read_sample(line: re.Match[str]) -> Step | None:
    """None for a sample that was recorded, not made from the trace."""
    tid, event = int(line["tid"]), line["event"].partition(":")[0]
    if event == "instructions":
        return Instruction(tid, int(line["rest"], 16))
    if event != "branches":
        return None
    fields = BRANCH_FIELDS.fullmatch(line["rest"])
    if not fields:
        raise Failure(f"unexpected branch: {line[0]}")
    time = int(line["seconds"] + line["nanoseconds"]) if line["seconds"] else None
    return Branch(tid, int(fields[2], 16), int(fields[3], 16), " ".join(fields[1].split()), time)


def read_listing(text: str, per_cpu: bool) -> dict[str, list[Step]]:
    """The steps of each stream, by its name."""
    flows: dict[str, list[Step]] = defaultdict(list)
    for line in text.splitlines():
        step: Step | None
        if found := ERROR_LINE.fullmatch(line):
            step = Error(ERROR_CAUSES.get(int(found["code"]), f"code_{found['code']}"))
        elif found := SAMPLE_LINE.fullmatch(line):
            step = read_sample(found)
        else:
            raise Failure(f"unexpected line: {line}")
        if step:
            flows[f"cpu{int(found['cpu'])}" if per_cpu else f"tid{found['tid']}"].append(step)
    return flows


def as_far_as_stated(found: Step, expected: Step) -> Step:
    if type(found) is not type(expected):
        return found
    unstated: dict[str, Any] = {key: None for key, part in vars(expected).items() if part is None}
    return replace(found, **unstated)


def describe(step: Step, scenario: Scenario) -> str:
    def place(address: int) -> str:
        nearby = [(address - start, name) for name, start in scenario.labels.addresses.items()
                  if 0 <= address - start < 0x1000]
        offset, name = min(nearby, default=(0, hex(address) if address else "off"))
        return f"{name}+{offset}" if offset else name

    if isinstance(step, Error):
        return f"!{step.cause}"
    names = {task.tid: task.name for task in scenario.sideband.tasks.values()}
    task = "" if step.tid is None else f"{names.get(step.tid, step.tid)}:"
    if isinstance(step, Instruction):
        return task + place(step.address)
    time = "" if step.time is None else f" @{step.time}"
    return f"{task} {place(step.source)} -> {place(step.target)} {step.flags or ''}{time};"


def compare(title: str, found: list[Step], expected: list[Step], scenario: Scenario) -> None:
    stated = list(map(as_far_as_stated, found, expected)) + found[len(expected):]
    if stated == expected:
        return
    first = len(list(takewhile(bool, map(operator.eq, stated, expected))))

    def excerpt(steps: list[Step]) -> str:
        before, after = steps[max(first - CONTEXT, 0):first], steps[first:first + CONTEXT]
        return " ".join([*(describe(step, scenario) for step in before), ">>",
                         *(describe(step, scenario) for step in after)])

    raise Failure(f"{title} differs at step {first + 1}\nexpected {excerpt(expected)}\n"
                  f"found    {excerpt(found)}")
