"""Cuts a file into scenarios and statements, and hands a statement's words to a method."""

import functools
import inspect
import itertools
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass


class ScenarioError(Exception):
    """A mistake in the text of a scenario."""


@dataclass(frozen=True)
class Statement:
    keyword: str
    text: str
    place: str

    @contextmanager
    def blamed(self) -> Iterator[None]:
        try:
            yield
        except (ScenarioError, ValueError, OverflowError) as error:
            raise ScenarioError(f"{self.place}: {error}") from None


@dataclass(frozen=True)
class Source:
    """One scenario, with its fragments pasted in and one choice made at each `either`."""

    name: str
    statements: list[Statement]


def split_keyword(text: str) -> tuple[str, str]:
    keyword, *rest = text.split(maxsplit=1)
    return keyword, "".join(rest)


def items(text: str) -> list[str]:
    """The parts between semicolons and line ends."""
    return [item.strip() for item in re.split(r"[;\n]", text) if item.strip()]


def expand_repeats(text: str) -> str:
    while repeat := re.search(r"\(([^()]*)\)\*(\d+)", text):
        text = text[:repeat.start()] + f"{repeat[1]} " * int(repeat[2]) + text[repeat.end():]
    return text


def read_statements(text: str, file_name: str) -> list[Statement]:
    groups: list[tuple[int, list[str]]] = []
    for number, line in enumerate(text.splitlines(), 1):
        line = expand_repeats(re.sub(r"(^|\s)#.*", "", line)).rstrip()
        if not line:
            continue
        if not (line[0].isspace() and groups):
            groups.append((number, []))
        groups[-1][1].append(line.strip())
    return [Statement(*split_keyword("\n".join(lines)), f"{file_name}:{number}")
            for number, lines in groups]


def variants(name: str, statements: list[Statement]) -> Iterator[Source]:
    def choices(statement: Statement) -> list[tuple[str, Statement]]:
        if statement.keyword != "either":
            return [("", statement)]
        texts = [text.strip() for text in statement.text.split("|")]
        return [(f" [{text}]", Statement(*split_keyword(text), statement.place)) for text in texts]

    for chosen in itertools.product(*map(choices, statements)):
        yield Source(name + "".join(tag for tag, _ in chosen), [made for _, made in chosen])


def read_sources(text: str, file_name: str) -> list[Source]:
    """What comes before the first `scenario` or `fragment` begins every scenario of the file."""
    common: list[Statement] = []
    blocks: dict[str, dict[str, list[Statement]]] = {"scenario": {}, "fragment": {}}
    block = common
    for statement in read_statements(text, file_name):
        with statement.blamed():
            if statement.keyword in blocks:
                if statement.text in blocks[statement.keyword]:
                    raise ScenarioError(f"a second {statement.keyword} of this name")
                block = blocks[statement.keyword][statement.text] = []
            elif statement.keyword != "use":
                block.append(statement)
            elif statement.text in blocks["fragment"]:
                block += blocks["fragment"][statement.text]
            else:
                raise ScenarioError(f"no fragment '{statement.text}' above this line")
    scenarios = blocks["scenario"] or {file_name: []}
    return [source for name, own in scenarios.items() for source in variants(name, common + own)]


def number(word: str) -> int:
    try:
        return int(word, 0)
    except ValueError:
        raise ScenarioError(f"'{word}' is not a number") from None


def one_of(word: str, *choices: str) -> str:
    if word not in choices:
        raise ScenarioError(f"'{word}' is none of {', '.join(choices)}")
    return word


@functools.cache
def signature_of(method: Callable[..., object]) -> inspect.Signature:
    return inspect.signature(method)


def find_method(vocabulary: object, word: str) -> Callable[..., object] | None:
    name = "do_" + re.sub(r"[.-]", "_", word).replace("+", "_plus")
    method: Callable[..., object] | None = getattr(type(vocabulary), name, None)
    return method


def invoke(vocabulary: object, text: str) -> None:
    """Turns `tip.pge start form=6` into vocabulary.do_tip_pge("start", form="6").

    A bare word that names a parameter whose default is False sets it to True.
    """
    verb, *words = text.split()
    method = find_method(vocabulary, verb)
    if not method:
        raise ScenarioError(f"unknown word '{verb}'")
    signature = signature_of(method)
    switches = {name for name, known in signature.parameters.items() if known.default is False}
    positional: list[str] = []
    named: dict[str, str | bool] = {}
    for word in words:
        key, equals, value = word.partition("=")
        key = key.replace("-", "_")
        if equals or key in switches:
            named[key] = value if equals else True
        else:
            positional.append(word)
    try:
        signature.bind(vocabulary, *positional, **named)
    except TypeError as error:
        raise ScenarioError(f"{verb}: {error}") from None
    method(vocabulary, *positional, **named)
