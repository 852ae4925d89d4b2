"""Random code. It is never really run: the simulation decides every branch by chance."""

from dataclasses import dataclass
from enum import Enum, auto
from random import Random

PLAIN_INSTRUCTIONS = (
    "nop", "inc %eax", "movabs $0xc3c3c3c3c3c3c3c3, %rdx", "lea 0xe8(%rax,%rbx,4), %rcx",
    "testw $0x75eb, 0x1000(%rip)", "rep stosb", "lock xadd %eax, (%rdi)", "endbr64",
    "vpaddd %ymm1, %ymm2, %ymm3", "vpternlogd $0xe9, 64(%rax), %zmm1, %zmm2{%k1}",
)


class Kind(Enum):
    PLAIN = auto()
    CONDITIONAL = auto()
    JUMP = auto()
    CALL = auto()
    INDIRECT_JUMP = auto()
    INDIRECT_CALL = auto()
    RETURN = auto()
    SYSCALL = auto()
    FAR_RETURN = auto()


@dataclass(frozen=True)
class Instruction:
    kind: Kind
    text: str
    targets: tuple[str, ...] = ()


class Code:
    def __init__(self, random: Random) -> None:
        self.random = random
        self.lines: list[str] = []
        self.instructions: dict[str, Instruction] = {}
        self.following: dict[str, str] = {}

    def add_function(self, name: str, body: list[Instruction]) -> None:
        """The labels are `name`, `name_1`, `name_2` and so on."""
        labels = labels_of(name, len(body))
        self.instructions.update(zip(labels, body))
        self.following.update(zip(labels, labels[1:]))
        self.lines.append(f"code {name}:: {body[0].text}")
        self.lines += [f"  {label}: {each.text}" for label, each in zip(labels[1:], body[1:])]

    def add_random_functions(self, prefix: str, foreign: list[str], user: bool) -> list[str]:
        """Direct jumps and calls go only forward, so that every cycle takes a packet."""
        names = [f"{prefix}{index}" for index in range(self.random.randint(2, 6))]
        for index, name in enumerate(names):
            labels = labels_of(name, self.random.randint(2, 14))
            body = [self.random_instruction(labels, place, names[index + 1:], foreign, user)
                    for place in range(len(labels) - 1)]
            self.add_function(name, [*body, Instruction(Kind.RETURN, "ret")])
        return names

    def random_instruction(self, labels: list[str], place: int, callees: list[str],
                           foreign: list[str], user: bool) -> Instruction:
        choose = self.random.choice
        anywhere, ahead = choose(labels), choose(labels[place + 1:])
        options = [
            *(Instruction(Kind.PLAIN, choose(PLAIN_INSTRUCTIONS)) for _ in range(5)),
            *(Instruction(Kind.CONDITIONAL, f"{jump} {anywhere}", (anywhere,))
              for jump in ("jz", "{disp32} jnc", "jg")),
            Instruction(Kind.JUMP, f"jmp {ahead}", (ahead,)),
            Instruction(Kind.INDIRECT_JUMP, "jmp *8(%rax)", (anywhere, ahead)),
        ]
        if callees:
            options += [call(choose(callees)), indirect_call(callees + foreign)]
        if user:
            options.append(Instruction(Kind.SYSCALL, "syscall"))
        return choose(options)


def labels_of(function: str, count: int) -> list[str]:
    return [function, *(f"{function}_{index}" for index in range(1, count))]


def call(function: str) -> Instruction:
    return Instruction(Kind.CALL, f"call {function}", (function,))


def indirect_call(functions: list[str]) -> Instruction:
    return Instruction(Kind.INDIRECT_CALL, "call *%rbx", tuple(functions))
