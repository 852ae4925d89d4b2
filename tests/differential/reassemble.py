#!/usr/bin/env python3
"""Checks our text of each instruction in a listing, whatever its spelling.

usage: objdump -d -w FILE | reassemble.py INSN_TEXT 64|32|16 [--valid]

GNU as assembles the text, and objdump must say the same of the result as of the original. Prints
the differences, and then how many distinct instructions were right, shown as bytes, and wrong.

objdump also names what no processor runs. --valid takes only what the assembler makes of its text.
"""
import re
import subprocess
import sys
from collections.abc import Iterable, Iterator
from typing import NamedTuple

MACHINES = {"64": "i386:x86-64", "32": "i386", "16": "i8086"}
SLOT = 32  # bytes for each instruction, so that objdump finds the start of all
DIRECT_BRANCH = re.compile(r"\b(j\w+|call\w?|loop\w*|xbegin\w?)(,p[nt])? +(0x)?([0-9a-f]+)$")
# Each of these is a difference of encoding, and none of meaning.
SAME = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r" *[#<].*", ""),
        (r"(?<!%)\b(data16|data32|addr16|addr32|rex[.\w]*|[c-gs]s|xacquire|xrelease) +", ""),
        (r"\brepn?z +(?!movs|cmps|stos|lods|scas|ins|outs|xcrypt|xsha|montmul)", ""),
        (r"\{e?vex\} ", ""),
        (r",%[er]iz,\d", ""),
        (r"(?<![\w$])0x0\(", "("),
        (r"^xchg +%ax,%ax", "nop"),
        (r"^((?:s[ah]|r[oc])[lr]\w?) +\$0x1,", r"\1 "),
        (r" +", " "),
    ]
]


# No instruction, only prefixes, or FWAIT and the instruction after it.
NOT_ONE_INSTRUCTION = re.compile(
    r"bad[)}]|%\?|\t\.byte|\t9b [^ ]|(?<!%)\b(rex[.\w]*|data\d+|addr\d+|[c-gs]s)$"
)


class Listed(NamedTuple):
    address: int
    code: str
    text: str


def parse(listing: Iterable[str]) -> Iterator[Listed]:
    for line in listing:
        match line.rstrip().split("\t"):
            case [address, code, text] if not NOT_ONE_INSTRUCTION.search(line):
                yield Listed(int(address[:-1], 16), code.strip(), text)


def meaning(text: str) -> str:
    for pattern, replacement in SAME:
        text = pattern.sub(replacement, text)
    return text.strip()


def run(*command: str, given: str = "") -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, input=given, text=True, capture_output=True, check=False)


def reassemble(texts: list[str], bits: str) -> dict[int, Listed]:
    """What objdump says of each text that the assembler takes, by its index."""

    def assemble() -> str:
        slots = (f".org {SLOT * i}, 0x90; {text}\n" for i, text in enumerate(texts))
        source = f".code{bits}; {''.join(slots)}.balign {SLOT}, 0x90\n"
        return run("as", "-o", "ours.o", given=source).stderr

    texts = [text.replace(":$", ",$") for text in texts]  # capstone's far pointers
    while refused := re.findall(r":(\d+): Error", assemble()):
        for number in refused:
            texts[int(number) - 1] = ""
    listing = run("objdump", "-dw", "-Mintel64", "-m", MACHINES[bits], "ours.o").stdout
    firsts = re.findall(r"^ *(?:[0-9a-f]*[02468ace])?0:\t.*", listing, re.MULTILINE)
    return {
        found.address // SLOT: found
        for found in parse(firsts)
        if texts[found.address // SLOT]
    }


def to_itself(text: str) -> str:
    """A branch is assembled as one to itself, and its target is compared apart."""
    return DIRECT_BRANCH.sub(r"\1 .", text)


def target(text: str) -> str | None:
    branch = DIRECT_BRANCH.search(meaning(text))
    return branch[4] if branch else None


def main() -> None:
    tool, bits, *options = sys.argv[1:]
    listed = list({insn.code: insn for insn in parse(sys.stdin)}.values())
    if "--valid" in options:
        listed = list(reassemble([to_itself(insn.text) for insn in listed], bits).values())
    given = "".join(f"{insn.address:x} {insn.code}\n" for insn in listed)
    ours = run(tool, bits, given=given).stdout.splitlines()
    again = reassemble([to_itself(text) for text in ours], bits)
    right = unnamed = wrong = 0
    for index, (insn, text) in enumerate(zip(listed, ours, strict=True)):
        expected = to_itself(meaning(insn.text))
        found = to_itself(meaning(again[index].text)) if index in again else "?"
        if text.startswith(".byte"):
            unnamed += 1
        elif meaning(text.replace(", ", ",")) == meaning(insn.text) or (
            expected == found and target(text) == target(insn.text)
        ):
            right += 1
            continue
        else:
            wrong += 1
        print(insn.code, insn.text, text, found, sep="\t")
    print(right, "right,", unnamed, "as bytes,", wrong, "wrong")


if __name__ == "__main__":
    main()
