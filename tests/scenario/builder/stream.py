"""The trace of one CPU or thread, and the AUX buffers that it is cut into."""

import itertools
from dataclasses import dataclass

from .assembler import LABEL, Labels, evaluate
from .packets import PacketWriter
from .syntax import ScenarioError, invoke, items, number


@dataclass(frozen=True)
class Task:
    name: str
    pid: int
    tid: int


@dataclass(frozen=True)
class Buffer:
    start: int
    end: int
    truncated: bool = False


class Stream(PacketWriter):
    def __init__(self, labels: Labels, index: int, cpu: int, task: Task) -> None:
        """`cpu` is -1 for the stream of a thread."""
        super().__init__(labels)
        self.index = index
        self.cpu = cpu
        self.first_task = task
        # Who runs, and who ran before, according to the records stated so far.
        self.task = self.previous_task = task
        self.marks: dict[str, int] = {}
        self.cuts: dict[int, bool] = {}
        self.snapshots: list[Buffer] = []

    @property
    def tid(self) -> int:
        return self.first_task.tid if self.cpu < 0 else -1

    @property
    def name(self) -> str:
        return f"tid{self.tid}" if self.cpu < 0 else f"cpu{self.cpu}"

    def add(self, text: str) -> None:
        for item in items(text):
            while mark := LABEL.match(item):
                self.marks[mark[1]] = len(self.data)
                item = item[mark.end():]
            if item:
                invoke(self, item)

    def do_cut(self, further: str = "0", *, truncated: bool = False) -> None:
        self.cuts[len(self.data) + number(further)] = truncated

    def do_align(self, size: str = "8", remainder: str = "0") -> None:
        self.data += bytes((number(remainder) - len(self.data)) % number(size))

    def between(self, start: str, end: str) -> Buffer:
        marks = {"begin": 0, "end": len(self.data)} | self.marks
        buffer = Buffer(evaluate(start, marks), evaluate(end, marks))
        if not 0 <= buffer.start <= buffer.end <= len(self.data):
            raise ScenarioError(f"{start} to {end} is not within the trace so far")
        return buffer

    def consecutive_buffers(self, size: int) -> list[Buffer]:
        regular = range(0, len(self.data), size) if size else []
        bounds = sorted({0, *regular, *self.cuts, len(self.data)})
        if bounds[-1] > len(self.data):
            raise ScenarioError(f"{self.name} is cut beyond its end")
        return [Buffer(start, end, self.cuts.get(end, False))
                for start, end in itertools.pairwise(bounds)]

    def first_tsc_from(self, offset: int, default: int) -> int:
        return next((tsc for at, tsc in self.timestamps if at >= offset), default)
