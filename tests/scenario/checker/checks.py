"""Holds each decoder to the part of the expectations that it can speak to."""

import json
import re
import shlex
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial

from builder.stream import Stream

from .decoders import Case, Failure
from .expectations import Command, Expectations, Instruction, Step
from .listing import compare, read_listing, script_options

Check = Callable[[], None]
# Takes a command such as `script -F ip`, without its input, and gives its output.
Decoder = Callable[[list[str]], str]


def require_equal(title: str, found: object, expected: object) -> None:
    if found != expected:
        raise Failure(f"{title}\nexpected {expected}\nfound    {found}")


def check_flows(case: Case, decoder: Decoder, flows: dict[Stream, list[Step]],
                branches: bool) -> None:
    scenario = case.scenario
    command = script_options(scenario, [step for flow in flows.values() for step in flow], branches)
    found = read_listing(decoder(command), scenario.per_cpu)
    for stream, expected in flows.items():
        compare(f"{shlex.join(command)}: {stream.name}", found[stream.name], expected, scenario)
    require_equal("streams that do not exist",
                  sorted(set(found) - {stream.name for stream in scenario.streams}), [])


def check_command(decoder: Decoder, command: Command) -> None:
    def words(lines: list[str]) -> str:
        return "".join(f"\n  {' '.join(line.split())}" for line in lines if line.strip())

    found, expected = words(decoder(command.arguments).splitlines()), words(command.lines)
    if not re.fullmatch(".*".join(map(re.escape, expected.split("..."))), found):
        raise Failure(f"{shlex.join(command.arguments)}\nexpected{expected}\nfound{found}")


def script_checks(case: Case, expectations: Expectations, decoder: Decoder) -> Iterator[Check]:
    if expectations.instructions:
        yield partial(check_flows, case, decoder, expectations.instructions, False)
    if expectations.branches:
        yield partial(check_flows, case, decoder, expectations.branches, True)
    for command in expectations.commands:
        yield partial(check_command, decoder, command)


def check_addresses(title: str, case: Case, expectations: Expectations,
                    lister: Callable[[Stream], str]) -> None:
    """For bare streams, which have no tasks."""
    for stream, flow in expectations.instructions.items():
        expected: list[Step] = [Instruction(None, step.address)
                                for step in flow if isinstance(step, Instruction)]
        found: list[Step] = [Instruction(None, int(word, 16)) for word in lister(stream).split()]
        compare(f"{title}: {stream.name}", found, expected, case.scenario)


def report(case: Case, program: str, keys: list[str]) -> tuple[Counter[str], Counter[str]]:
    """The instructions by the values of `keys`, joined with colons, and the gaps by cause."""
    result = json.loads(case.ptdecode(program, ["report", "--json", "--sort", ",".join(keys)]))
    counts: Counter[str] = Counter()
    for event in result["events"]:
        for row in event["rows"] if event["unit"] == "instructions" else []:
            values = (-1 if row.get(key) is None else row[key] for key in keys)
            counts[":".join(map(str, values))] += row["self"]
    return +counts, +Counter(result["quality"]["gaps"])


def check_totals(case: Case, expectations: Expectations, program: str) -> None:
    """`report` counts blocks where `script` walks instructions, so it needs a check of its own."""
    per_cpu = case.scenario.per_cpu
    expected = Counter(f"{stream.cpu}:{step.tid}" if per_cpu else str(step.tid)
                       for stream, flow in expectations.instructions.items()
                       for step in flow if isinstance(step, Instruction))
    counts, gaps = report(case, program, ["cpu", "tid"] if per_cpu else ["tid"])
    require_equal("report: instructions by task", dict(counts), dict(expected))
    require_equal("report: gaps", dict(gaps), dict(expectations.gaps()))


def check_gaps(case: Case, expectations: Expectations, program: str) -> None:
    _, gaps = report(case, program, ["tid"])
    require_equal("report: gaps", dict(gaps), dict(expectations.gaps()))


def check_rows(case: Case, program: str, key: str, expected: dict[str, int]) -> None:
    require_equal(f"report --sort {key}", dict(report(case, program, [key])[0]), expected)


def ptdecode_checks(case: Case, expectations: Expectations, program: str) -> Iterator[Check]:
    yield from script_checks(case, expectations, partial(case.ptdecode, program))
    if expectations.instructions:
        yield partial(check_totals, case, expectations, program)
    elif expectations.silent_gaps:
        yield partial(check_gaps, case, expectations, program)
    for key, counts in expectations.rows.items():
        yield partial(check_rows, case, program, key, counts)
    if expectations.instructions and expectations.agreeing & {"raw", "libipt"}:
        lister = partial(case.ptdecode_bare, program)
        yield partial(check_addresses, "script --raw-pt", case, expectations, lister)


def perf_checks(case: Case, expectations: Expectations) -> Iterator[Check]:
    if "perf" in expectations.agreeing:
        yield from script_checks(case, expectations, case.perf)


def libipt_checks(case: Case, expectations: Expectations, lister: str) -> Iterator[Check]:
    if expectations.instructions and "libipt" in expectations.agreeing:
        yield partial(check_addresses, "the listing", case, expectations,
                      partial(case.libipt, lister))
