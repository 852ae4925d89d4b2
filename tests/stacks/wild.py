#!/usr/bin/env python3
"""Prints a scenario whose branches mostly pair up, and now and then do anything: wild.py SEED.

Its functions have every role that a call stack knows. One task runs on two CPUs at once, as it
seems to where switches are lost. Odd seeds trace the kernel, and every fifth calls too deep.
"""
import random
import sys
from collections.abc import Callable

PROGRAM = ["start", "main", "work", "work.cold", "leaf", "setjmp", "longjmp", "swapcontext"]
PROGRAM += ["work.__part.1", "runtime.mcall", "gogo"]
LIBRARY = ["shared", "other", "_Unwind_Resume", "__x86_indirect_thunk", "__x86_return_thunk"]
KERNEL = ["entry", "handler", "helper"]
COMMON = ["main", "work", "leaf", "shared", "other"]
STRETCHES = 60
MOST_FRAMES = 4096


def code(functions: list[str]) -> str:
    """Every branch is indirect, so the trace alone decides what runs."""
    return "code " + "\n\t".join(
        f"{f}:: nop; jmp *%rax; {f}_call: call *%rax; {f}_back: nop; jmp *%rax; {f}_ret: ret; "
        f"{f}_sys: syscall; {f}_on: nop; jmp *%rax; {f}_iret: iretq; "
        f"{f}_load: mov (%rax), %rsp; jmp *%rax; "
        f"{f}_trap: call {f}_ret2; pause; {f}_ret2: ret" for f in functions)


class Cpu:
    """Between moves it stands at `self.at`, before a jump in `self.function`."""

    def __init__(self, dice: random.Random, has_kernel: bool) -> None:
        self.dice, self.has_kernel = dice, has_kernel
        self.function = self.at = "main"
        self.returns: list[tuple[str, str, str]] = []  # the way back, its function and its label
        self.mtc = 0
        self.packets = ["psb; tsc 1000; tma 0; mode.exec 64; psbend; tip.pge main"]

    def go(self, function: str, *labels: str, packet: str = "tip") -> None:
        for label in labels:
            if self.dice.random() < 0.1:
                self.mtc += 1
                self.packets.append(f"mtc {self.mtc % 256}")
            self.packets.append(f"{packet} {label}")
        self.function, self.at = function, labels[-1]

    def callee(self, rare: float) -> str:
        if self.function in KERNEL:
            return self.dice.choice(KERNEL)
        return self.dice.choice(PROGRAM + LIBRARY if self.dice.random() < rare else COMMON)

    def call(self, callee: str = "") -> None:
        self.returns.append(("ret", self.function, f"{self.function}_back"))
        callee = callee or self.callee(0.1)
        self.go(callee, f"{self.function}_call", callee)

    def go_back(self) -> None:
        if self.returns:
            way, function, label = self.returns.pop()
            if way == "iret" and self.dice.random() < 0.1:
                label = f"{function}_back"
            self.go(function, f"{self.function}_{way}", label)

    def jump(self) -> None:
        target = self.callee(0.3)
        if self.dice.random() < 0.2:
            self.go(target, f"{self.function}_trap", target)
        else:
            self.go(target, target)

    def loop(self) -> None:
        self.go(self.function, f"{self.function}_on")

    def enter_kernel(self) -> None:
        function = self.function
        if self.dice.random() < 0.5 and function not in KERNEL:
            self.go(function, f"{function}_sys")
            self.at = f"{function}_on"
        else:
            if "+" not in self.at and self.dice.random() < 0.7:
                self.at += "+1"
            self.packets.append(f"fup {self.at}")
        if self.has_kernel:
            self.returns.append(("iret", function, self.at))
            self.go("entry", "entry")
            return
        self.packets.append("tip.pgd")
        if self.dice.random() < 0.1:  # a signal
            self.returns.append(("ret", "other", "other_on"))
            function = self.at = "leaf"
        self.go(function, self.at, packet="tip.pge")

    def misbehave(self) -> None:
        target = self.callee(0.5)
        label = target + self.dice.choice(["", "_back", "_on"])
        way = self.dice.choice(["_ret", "_call", "_on", "_trap", "_iret", "_load", "overflow"])
        if way == "overflow":
            self.packets.append("ovf")
            self.go(target, label, packet="fup")
        else:
            self.go(target, self.function + way, label)
        del self.returns[self.dice.randrange(len(self.returns) + 1):]

    def jump_far(self) -> None:
        """Jumps to the outer of two frames of one function, or goes on with another stack."""
        if self.function in KERNEL:
            return
        self.call("work")
        self.call("setjmp")
        self.go_back()
        depth = len(self.returns)
        self.call("work")
        for _ in range(10):
            self.loop()
        exit_by = self.dice.choice(["longjmp", "swapcontext", "__x86_indirect_thunk"])
        if exit_by != "swapcontext":
            self.call("leaf")
        self.call(exit_by)
        del self.returns[depth:]
        if exit_by == "swapcontext":
            self.go("other", "swapcontext_ret", "other")
        else:
            self.go("work", exit_by + ("_on" if exit_by == "longjmp" else "_trap"), "work_back")

    def plunge(self) -> None:
        for _ in range(MOST_FRAMES - 50):
            self.call()
        for _ in range(5):
            for _ in range(100):
                self.call()
            for _ in range(100):
                self.go_back()

    def run_stretch(self) -> None:
        moves: dict[Callable[[], None], int] = {
            self.call: 40, self.go_back: 46, self.loop: 6, self.jump: 6,
            self.enter_kernel: 3, self.jump_far: 1, self.misbehave: 1}
        count = self.dice.randrange(60)
        for move in self.dice.choices(list(moves), list(moves.values()), k=count):
            move()
        self.packets.append(f"psb; mode.exec 64; fup {self.at}; psbend")


def main() -> None:
    seed = int(sys.argv[1])
    dice, has_kernel = random.Random(seed), seed % 2 == 1
    print("set noretcomp=1 tsc-ctc=10/1 mtc_period=0")
    print("program /bin/app", code(PROGRAM), "library /lib/shared.so", code(LIBRARY), sep="\n")
    if has_kernel:
        print("kernel", code(KERNEL), sep="\n")
    print("task app")
    for number in range(2):
        cpu = Cpu(dice, has_kernel)
        if seed % 5 == number == 0:
            cpu.plunge()
        for _ in range(STRETCHES):
            cpu.run_stretch()
        print(f"cpu {number} app\ntrace " + "\n\t".join(cpu.packets))


if __name__ == "__main__":
    main()
