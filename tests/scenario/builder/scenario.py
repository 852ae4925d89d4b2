"""Carries out the statements of a scenario, apart from those that say what to expect."""

from .assembler import assemble
from .elf import CODE_OFFSET
from .images import ImageList
from .records import UNKNOWN, Moment, Sideband
from .settings import Settings
from .stream import Stream, Task
from .syntax import (ScenarioError, Source, Statement, find_method, invoke, items, number,
                     split_keyword)

EXPECTATION_KEYWORDS = ("expect", "agree", "run", "prints")
# When the first task of each stream begins to be traced, in nanoseconds.
START_TIME = 1


class Scenario:
    def __init__(self, source: Source) -> None:
        self.name = source.name
        self.settings = Settings()
        self.images = ImageList()
        self.streams: list[Stream] = []
        self.selected: Stream | None = None
        self.filters: list[str] = []
        # Each with the stream that was selected where it stands, if any was.
        self.expectations: list[tuple[Statement, Stream | None]] = []

        # Code and settings come first, wherever they stand, so that labels can be used anywhere.
        rest = [statement for statement in source.statements if not self.declare(statement)]
        self.labels = assemble(self.images.images)
        self.sideband = Sideband(self.settings, self.images, self.labels)
        for statement in rest:
            with statement.blamed():
                self.perform(statement)
        if not self.streams:
            raise ScenarioError(f"{self.name}: there is no trace")
        self.infer_settings()

    def declare(self, statement: Statement) -> bool:
        with statement.blamed():
            if statement.keyword == "code":
                self.images.add_code(statement.text)
            elif statement.keyword == "set":
                for word in statement.text.split():
                    self.settings.assign(word)
            elif find_method(self.images, statement.keyword):
                invoke(self.images, f"{statement.keyword} {statement.text}")
            else:
                return False
        return True

    def perform(self, statement: Statement) -> None:
        if statement.keyword == "trace":
            self.stream().add(statement.text)
        elif statement.keyword == "at":
            self.add_records(statement.text)
        elif statement.keyword in EXPECTATION_KEYWORDS:
            self.expectations.append((statement, self.selected))
        else:
            vocabulary = self.sideband if statement.keyword == "task" else self
            invoke(vocabulary, f"{statement.keyword} {statement.text}")

    def add_records(self, text: str) -> None:
        """Each item may begin with a time; otherwise it has that of the item before."""
        time = None
        for item in items(text):
            if item[0].isdigit():
                word, item = split_keyword(item)
                time = number(word)
            if time is None or not item:
                raise ScenarioError("`at` takes a time and a record")
            invoke(Moment(self.sideband, self.stream(), time), item)

    def infer_settings(self) -> None:
        for term in sorted(set().union(*(stream.terms for stream in self.streams))):
            self.settings.terms.setdefault(term, 1)
        if not self.images.of_kind("kernel"):
            self.settings.exclude_kernel = 1
        if not self.per_cpu:
            self.settings.switches = "none"

    @property
    def per_cpu(self) -> bool:
        return self.streams[0].cpu >= 0

    def task(self, name: str) -> Task:
        """Without a name, the first task; if there is none, one that maps all user code."""
        if name:
            return self.sideband.task(name)
        if not any(task.tid > 0 for task in self.sideband.tasks.values()):
            self.sideband.do_task("app")
        return next(task for task in self.sideband.tasks.values() if task.tid > 0)

    def stream(self) -> Stream:
        return self.selected or self.select(-1, self.task(""))

    def select(self, cpu: int, task: Task) -> Stream:
        stream = Stream(self.labels, len(self.streams), cpu, task)
        if self.streams and self.per_cpu != (cpu >= 0):
            raise ScenarioError("a recording is either per CPU or per thread")
        self.selected = next((old for old in self.streams if old.name == stream.name), stream)
        if self.selected is stream:
            self.streams.append(stream)
            if task != UNKNOWN:
                Moment(self.sideband, stream, START_TIME).do_itrace_start(task.name)
        return self.selected

    def do_cpu(self, cpu: str, first_task: str = "") -> None:
        self.select(number(cpu), self.task(first_task))

    def do_thread(self, task: str) -> None:
        self.select(-1, self.task(task))

    def do_snapshot(self, start: str, end: str) -> None:
        self.stream().snapshots.append(self.stream().between(start, end))

    def do_filter(self, start: str, end: str, *, stop: bool = False) -> None:
        image, address = self.labels.image(start), self.labels.address(start)
        size = self.labels.address(end) - address
        if image.is_user:
            extent = f"{address - image.address + CODE_OFFSET:#x}/{size:#x}@{image.path}"
        else:
            extent = f"{address:#x}/{size:#x}"
        self.filters.append(f"{'stop' if stop else 'filter'} {extent}")
