"""Assembles and links all images at once, so that any of them can use any label."""

import functools
import os
import re
import shutil
import subprocess
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from . import elf
from .images import Image
from .syntax import ScenarioError, items, number

LABEL = re.compile(r"([\w.]+)(::?)\s*")


@dataclass
class Labels:
    addresses: dict[str, int] = field(default_factory=dict)
    images: dict[str, Image] = field(default_factory=dict)

    def address(self, word: str) -> int:
        return evaluate(word, self.addresses)

    def image(self, word: str) -> Image:
        name = re.split(r"[+-]", word)[0]
        if name not in self.images:
            raise ScenarioError(f"unknown label '{name}'")
        return self.images[name]

    def instructions(self, word: str) -> list[int]:
        """An address, or with FIRST..LAST every instruction from one through the other."""
        first, dots, last = word.partition("..")
        if not dots:
            return [self.address(word)]
        starts = self.image(first).instructions
        low, high = self.address(first), self.address(last)
        if low not in starts or high not in starts or low > high:
            raise ScenarioError(f"'{word}' is not a run of instructions")
        return starts[starts.index(low):starts.index(high) + 1]


def evaluate(word: str, labels: dict[str, int]) -> int:
    """A sum or difference of labels and numbers."""
    total = 0
    for sign, term in re.findall(r"([+-]?)([^+-]+)", word):
        if not term[0].isdigit() and term not in labels:
            raise ScenarioError(f"unknown label '{term}'")
        value = labels[term] if term in labels else number(term)
        total += -value if sign == "-" else value
    return total


def binutil(name: str) -> str:
    """Prefers the name that stands for x86-64 on every host."""
    return shutil.which(f"x86_64-linux-gnu-{name}") or name


@functools.cache
def link(source: str, script: str) -> elf.Linked:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "code.s").write_text(source)
        Path(folder, "code.ld").write_text(script)
        for command in (
            [binutil("as"), "--64", "--fatal-warnings", "-o", "code.o", "code.s"],
            [binutil("ld"), "--no-check-sections", "-T", "code.ld", "-o", "code", "code.o"],
        ):
            done = subprocess.run(command, cwd=folder, capture_output=True, text=True,
                                  env=os.environ | {"LC_ALL": "C"}, check=False)
            if done.returncode:
                raise ScenarioError(quote_lines(done.stderr.strip(), source.splitlines()))
        return elf.read_linked(Path(folder, "code").read_bytes())


def quote_lines(message: str, lines: list[str]) -> str:
    return re.sub(r"code\.s:(\d+)", lambda m: f"'{lines[int(m[1]) - 1]}'", message)


@dataclass
class Section:
    """An image as the assembler gets it, with a symbol of our own on every instruction."""

    name: str
    image: Image
    lines: list[str] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    functions: list[str] = field(default_factory=list)
    instructions: list[str] = field(default_factory=list)

    def add(self, item: str) -> None:
        while label := LABEL.match(item):
            item = item[label.end():]
            self.lines.append(f"{label[1]}:")
            if not label[1].isdigit():
                self.lines.append(f".globl {label[1]}")
                self.labels.append(label[1])
            if label[2] == "::":
                self.functions.append(label[1])
        if item and (not item.startswith(".") or item.startswith(".byte")):
            self.instructions.append(f"{self.name}.{len(self.instructions)}")
            self.lines.append(f"{self.instructions[-1]}:")
        self.lines.append(item)


def assemble(images: list[Image]) -> Labels:
    """Fills in the images' addresses, code, functions and instructions."""
    if not images:
        return Labels()
    sections = [Section(f"image.{index}", image) for index, image in enumerate(images)]
    source, script = "", ""
    for section in sections:
        for item in items("\n".join(section.image.source)):
            section.add(item)
        source += (f'.section .{section.name}, "ax"\n.code{section.image.bits}\n'
                   f"{section.name}:\n" + "".join(f"{line}\n" for line in section.lines))
        script += (f".{section.name} ABSOLUTE({section.image.origin}) :"
                   f" {{ *(.{section.name}) }}\n")
    linked = link(source, f"SECTIONS {{\n{script}}}\n")

    labels = Labels()
    for section in sections:
        image = section.image
        image.code = linked.sections.get(f".{section.name}", b"")
        if not image.code:
            raise ScenarioError(f"{image.path} has no code")
        image.address = linked.symbols[section.name]
        image.functions = {name: linked.symbols[name] for name in section.functions}
        image.instructions = [linked.symbols[name] for name in section.instructions]
        labels.addresses |= {name: linked.symbols[name] for name in section.labels}
        labels.images |= dict.fromkeys(section.labels, image)
    return labels
