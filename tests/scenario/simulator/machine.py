"""Runs random programs as tasks that interrupt and replace each other on several CPUs."""

from dataclasses import dataclass, field
from random import Random

from .program import Code, Instruction, Kind, call, indirect_call
from .trace_unit import CLOCK_SETTINGS, MTC_TICKS, Config, TraceUnit

MARKERS = {"cpu-wide": "__perf_event_task_sched_out", "tracepoint": "perf_trace_sched_switch"}
START_TIME = 1000
INSTRUCTIONS = 2000
INTERRUPT_CHANCE = 0.02
# Long enough for a timing packet to tell what came before it from what came after.
PAUSE = 2 * MTC_TICKS
NOP = Instruction(Kind.PLAIN, "nop")
RETURN = Instruction(Kind.RETURN, "ret")


@dataclass
class Task:
    name: str
    ip: str
    stack: list[str] = field(default_factory=list)
    kernel_depth: int = 0
    ready_at: int = 0


@dataclass
class Cpu:
    unit: TraceUnit
    task: Task
    first_task: str
    successor: Task | None = None
    records: list[str] = field(default_factory=list)
    truth: list[str] = field(default_factory=list)


class Machine:
    def __init__(self, seed: int) -> None:
        random = self.random = Random(seed)
        self.config = Config(
            mtc=random.random() < 0.7, cyc=random.random() < 0.4,
            noretcomp=random.random() < 0.2, long_tnt=random.random() < 0.4,
            defer_chance=random.choice([0, 0.5, 1]), psb_chance=random.choice([0.001, 0.01, 0.1]))
        self.traces_kernel = random.random() < 0.6
        self.switches = random.choice([*MARKERS] if self.traces_kernel else [*MARKERS, "task"])
        self.code = Code(random)
        cpu_count = random.randint(1, 3)
        # A CPU holds two tasks while it switches.
        self.waiting = self.add_programs(2 * cpu_count)
        self.cpus = []
        for _ in range(cpu_count):
            task = self.waiting.pop()
            self.cpus.append(Cpu(TraceUnit(self.config, random, START_TIME), task, task.name))
        if self.traces_kernel:
            self.add_kernel()

    def add_programs(self, count: int) -> list[Task]:
        code = self.code
        code.lines.append("library /lib/shared.so")
        shared = code.add_random_functions("shared", [], user=True)
        for index in range(count):
            main = f"main{index}"
            code.lines.append(f"program /bin/p{index}")
            own = code.add_random_functions(f"p{index}f", shared, user=True)
            code.add_function(main, [indirect_call(own + shared), call(own[0]),
                                     Instruction(Kind.JUMP, f"jmp {main}", (main,))])
            code.lines.append(f"task t{index} p{index} shared.so")
        return [Task(f"t{index}", f"main{index}") for index in range(count)]

    def add_kernel(self) -> None:
        code = self.code
        code.lines.append("kernel slide=0x2000000")
        work = code.add_random_functions("k", [], user=False)
        for name, leave in ("system_call", "sysretq"), ("interrupt", "iretq"):
            skip = Instruction(Kind.CONDITIONAL, f"jz {name}_3", (f"{name}_3",))
            code.add_function(name, [indirect_call(work), skip, call("schedule"),
                                     Instruction(Kind.FAR_RETURN, leave)])
        code.add_function("nested_interrupt", [NOP, Instruction(Kind.FAR_RETURN, "iretq")])
        code.add_function("schedule", [call(MARKERS[self.switches]), call(work[-1]),
                                       call("__switch_to"), NOP, RETURN])
        code.add_function(MARKERS[self.switches], [NOP, RETURN])
        code.add_function("__switch_to", [NOP, RETURN])
        for task in self.waiting:
            task.stack = [task.ip, "system_call_3", "schedule_3"]
            task.ip, task.kernel_depth = "__switch_to", 1

    def announce(self, cpu: Cpu) -> None:
        cpu.successor = self.waiting.pop(self.random.randrange(len(self.waiting)))
        cpu.unit.wait(max(cpu.successor.ready_at - cpu.unit.now, 0) + PAUSE)
        cpu.records.append(f"{cpu.unit.now} switch-out {cpu.successor.name}")

    def switch(self, cpu: Cpu) -> None:
        assert cpu.successor
        cpu.task.ready_at = cpu.unit.now
        self.waiting.append(cpu.task)
        cpu.task, cpu.successor = cpu.successor, None
        cpu.truth.append(f"{cpu.task.name}:")

    def confirm(self, cpu: Cpu) -> None:
        cpu.unit.wait(PAUSE)
        cpu.records.append(f"{cpu.unit.now} switch-in {cpu.task.name}")
        cpu.unit.wait(PAUSE)

    def enter_kernel(self, cpu: Cpu, entry: str, cause: list[str]) -> None:
        """`cause` is the FUP of an interrupt. The task's IP is where it will resume."""
        unit, task = cpu.unit, cpu.task
        if self.traces_kernel:
            unit.send(*cause, f"tip {entry}")
            task.stack.append(task.ip)
            task.ip, task.kernel_depth = entry, task.kernel_depth + 1
            return
        unit.send(*cause, "tip.pgd")
        unit.maybe_psb(None)
        if self.random.random() < 0.5:
            self.announce(cpu)
            self.switch(cpu)
            self.confirm(cpu)
        unit.send(*([] if self.config.mtc else unit.timestamp()), f"tip.pge {cpu.task.ip}")

    def execute(self, cpu: Cpu) -> None:
        unit, task = cpu.unit, cpu.task
        instruction = self.code.instructions[task.ip]
        kind, following = instruction.kind, self.code.following.get(task.ip, "")
        cpu.truth.append(task.ip)
        task.ip = self.random.choice(instruction.targets or [following])
        if kind in (Kind.CALL, Kind.INDIRECT_CALL):
            task.stack.append(following)
            unit.call(following)
        if kind == Kind.CONDITIONAL:
            taken = self.random.random() < 0.5
            unit.bit(taken)
            task.ip = task.ip if taken else following
        elif kind in (Kind.INDIRECT_CALL, Kind.INDIRECT_JUMP):
            unit.indirect(task.ip)
        elif kind == Kind.RETURN:
            task.ip = task.stack.pop()
            unit.near_return(task.ip)
        elif kind == Kind.FAR_RETURN:
            task.ip, task.kernel_depth = task.stack.pop(), task.kernel_depth - 1
            unit.tip(task.ip)
        elif kind == Kind.SYSCALL:
            self.enter_kernel(cpu, "system_call", [])

    def step(self, cpu: Cpu) -> None:
        ip = cpu.task.ip
        # Slower than the two ticks that a decoder estimates, so that estimates are never late.
        cpu.unit.wait(self.random.randint(3, 6))
        cpu.unit.maybe_psb(ip)
        if self.random.random() < INTERRUPT_CHANCE:
            entry = "nested_interrupt" if cpu.task.kernel_depth else "interrupt"
            self.enter_kernel(cpu, entry, [f"fup {ip}"])
            return
        if ip in MARKERS.values():
            self.announce(cpu)
        elif ip == "schedule_3":
            self.confirm(cpu)
        self.execute(cpu)
        if ip == "schedule_2":
            self.switch(cpu)

    def run(self) -> None:
        for cpu in self.cpus:
            cpu.unit.psb(None)
            cpu.unit.send(f"tip.pge {cpu.task.ip}")
        for _ in range(INSTRUCTIONS):
            self.step(min(self.cpus, key=lambda cpu: cpu.unit.now))
        for cpu in self.cpus:
            cpu.unit.send(f"fup {cpu.task.ip}", "tip.pgd")

    def text(self) -> str:
        # Without MTC a queue can be parked when a switch-in comes, and perf then loses its trace.
        strands = self.traces_kernel and self.switches == "cpu-wide" and not self.config.mtc
        lines = [f"set {CLOCK_SETTINGS} switches={self.switches}",
                 f"set noretcomp={self.config.noretcomp:d}",
                 "agree libipt" if strands else "agree libipt perf", *self.code.lines]
        for number, cpu in enumerate(self.cpus):
            lines.append(f"cpu {number} {cpu.first_task}")
            for keyword, parts in (("trace", cpu.unit.packets), ("at", cpu.records),
                                   ("expect", cpu.truth)):
                lines += [f"{keyword} " + "\n  ".join(parts)] if parts else []
        return "\n".join(lines) + "\n"


def random_scenario(seed: int) -> str:
    machine = Machine(seed)
    machine.run()
    return machine.text()
