"""The kernel's records, as the `at` statement names them."""

from dataclasses import dataclass
from enum import IntEnum

from . import tracepoint
from .assembler import Labels
from .binary import padded, string, u8, u16, u32, u64
from .elf import CODE_OFFSET
from .images import KERNEL_LINK_ADDRESS, Image, ImageList
from .settings import Settings
from .stream import Stream, Task
from .syntax import ScenarioError, number, one_of

Type = IntEnum("Type", {
    "MMAP": 1, "LOST": 2, "COMM": 3, "EXIT": 4, "FORK": 7, "SAMPLE": 9, "MMAP2": 10, "AUX": 11,
    "ITRACE_START": 12, "SWITCH": 14, "SWITCH_CPU_WIDE": 15, "KSYMBOL": 17, "TEXT_POKE": 20,
    "AUX_OUTPUT_HW_ID": 21, "ATTR": 64, "TRACING_DATA": 66, "FINISHED_ROUND": 68, "ID_INDEX": 69,
    "AUXTRACE_INFO": 70, "AUXTRACE": 71, "EVENT_UPDATE": 78, "TIME_CONV": 79, "FEATURE": 80,
    "FINISHED_INIT": 82,
})
FIRST_TOOL_TYPE = 64

MISC_KERNEL, MISC_USER = 1, 2
MISC_EXEC = MISC_SWITCH_OUT = 1 << 13
MISC_BUILD_ID = MISC_PREEMPTED = 1 << 14
AUX_TRUNCATED = 1
PROT_READ_EXEC, MAP_PRIVATE = 5, 2
KSYMBOL_TYPES = {"bpf": 1, "ool": 2}
SAMPLE_PERIOD = 1000
CONTEXT_USER = 2**64 - 512

IDLE, UNKNOWN = Task("idle", 0, 0), Task("unknown", -1, -1)


@dataclass(frozen=True)
class Record:
    """Lacks the fields that depend on the event's sample_type, which are added on writing."""

    type: int
    body: bytes
    misc: int = 0
    task: Task = IDLE
    time: int = 0
    stream: Stream | None = None  # None if perf made the record up before recording
    event: str = "tracking"
    ip: int = 0


def comm_body(task: Task, name: str) -> bytes:
    return u32(task.pid, task.tid) + string(name[:15])


def user_map(task: Task, image: Image, address: int, settings: Settings) -> tuple[bytes, int]:
    """The body and the misc field of an MMAP2 record."""
    # A vdso is mapped from its first byte.
    before = CODE_OFFSET if image.kind == "vdso" else 0
    with_id = settings.build_ids == "mmap"
    device_and_inode = u32(8, 1) + padded(image.build_id[:3], 16)
    identity = u8(20, 0, 0, 0) + image.build_id if with_id else device_and_inode
    body = (u32(task.pid, task.tid)
            + u64(address - before, image.mapped_size + before, CODE_OFFSET - before)
            + identity + u32(PROT_READ_EXEC, MAP_PRIVATE) + string(image.path))
    return body, MISC_USER | with_id * MISC_BUILD_ID


def kernel_map(image: Image) -> Record:
    """The kernel's own map names a symbol, whose address stands in for the file offset."""
    offset, symbol = (image.address, "_text") if image.kind == "kernel" else (0, "")
    extent = u64(image.address, image.mapped_size, offset)
    return Record(Type.MMAP, u32(-1, 0) + extent + string(image.path + symbol), MISC_KERNEL)


class Sideband:
    """The tasks and records of a scenario."""

    def __init__(self, settings: Settings, images: ImageList, labels: Labels) -> None:
        self.settings = settings
        self.images = images
        self.labels = labels
        self.tasks = {task.name: task for task in (IDLE, UNKNOWN)}
        self.records = [kernel_map(image) for image in images.of_kind("kernel", "module")]
        self.kernel_memory = {
            image.address + offset: byte
            for image in images.of_kind("kernel", "module")
            for offset, byte in enumerate(image.code)
        }

    def task(self, name: str) -> Task:
        if name not in self.tasks:
            raise ScenarioError(f"no task is named '{name}'")
        return self.tasks[name]

    def new_task(self, name: str, tid: str, thread_of: str) -> Task:
        if name in self.tasks:
            raise ScenarioError(f"there is a task '{name}' already")
        own = number(tid) if tid else max(99, *(task.tid for task in self.tasks.values())) + 1
        self.tasks[name] = Task(name, self.task(thread_of).pid if thread_of else own, own)
        return self.tasks[name]

    def do_task(self, name: str, *maps: str, tid: str = "", thread_of: str = "") -> None:
        """A task that was there before the recording began."""
        task = self.new_task(name, tid, thread_of)
        self.records.append(Record(Type.COMM, comm_body(task, name)))
        everything = [] if thread_of else [image for image in self.images.images if image.is_user]
        for image in [self.images.named(name) for name in maps] or everything:
            self.records.append(
                Record(Type.MMAP2, *user_map(task, image, image.address, self.settings)))


@dataclass
class Moment:
    """Writes records at one time on one CPU or thread, in the name of its running task."""

    sideband: Sideband
    stream: Stream
    time: int

    def add(self, kind: int, body: bytes, misc: int = 0, event: str = "tracking",
            ip: int = 0) -> None:
        self.sideband.records.append(
            Record(kind, body, misc, self.stream.task, self.time, self.stream, event, ip))

    def add_sample(self, event: str, ip: int, fields: bytes = b"") -> None:
        mode = MISC_KERNEL if ip >> 63 else MISC_USER
        self.add(Type.SAMPLE, u64(SAMPLE_PERIOD) + fields, mode, event, ip)

    def add_task_change(self, kind: int, task: Task, parent: Task) -> None:
        self.add(kind, u32(task.pid, parent.pid, task.tid, parent.tid) + u64(self.time))

    def add_switch(self, other: Task, misc: int) -> None:
        if self.sideband.settings.switches == "cpu-wide":
            self.add(Type.SWITCH_CPU_WIDE, u32(other.pid, other.tid), misc)
        elif self.sideband.settings.switches == "task" and self.stream.task != IDLE:
            self.add(Type.SWITCH, b"", misc)

    def run(self, task: Task) -> None:
        if task != self.stream.task:
            self.stream.previous_task, self.stream.task = self.stream.task, task

    def do_fork(self, name: str, *, tid: str = "", thread: bool = False) -> None:
        parent = self.stream.task
        child = self.sideband.new_task(name, tid, parent.name if thread else "")
        self.add_task_change(Type.FORK, child, parent)

    def do_exit(self) -> None:
        self.add_task_change(Type.EXIT, self.stream.task, Task("init", 1, 1))

    def do_comm(self, name: str) -> None:
        self.add(Type.COMM, comm_body(self.stream.task, name))

    def do_exec(self, program: str, *libraries: str) -> None:
        self.add(Type.COMM, comm_body(self.stream.task, program), MISC_EXEC)
        for name in (program, *libraries):
            self.do_mmap(name)

    def do_mmap(self, name: str, *, at: str = "") -> None:
        image = self.sideband.images.named(name)
        address = self.sideband.labels.address(at) if at else image.address
        self.add(Type.MMAP2, *user_map(self.stream.task, image, address, self.sideband.settings))

    def do_itrace_start(self, name: str) -> None:
        self.run(self.sideband.task(name))
        self.add(Type.ITRACE_START, u32(self.stream.task.pid, self.stream.task.tid), event="pt")

    def do_switch_out(self, to: str, *, preempted: bool = False) -> None:
        settings, successor = self.sideband.settings, self.sideband.task(to)
        if settings.switches == "tracepoint":
            raw = tracepoint.raw_switch(self.stream.task, successor, settings.tracepoint_gap)
            self.add_sample("tracepoint", KERNEL_LINK_ADDRESS, raw)
        self.add_switch(successor, MISC_SWITCH_OUT | preempted * MISC_PREEMPTED)
        self.run(successor)

    def do_switch_in(self, name: str) -> None:
        self.run(self.sideband.task(name))
        self.add_switch(self.stream.previous_task, 0)

    def do_switch(self, to: str) -> None:
        self.do_switch_out(to)
        self.do_switch_in(to)

    def do_poke(self, name: str, *, remove: bool = False) -> None:
        patch, memory = self.sideband.images.named(name), self.sideband.kernel_memory
        addresses = range(patch.address, patch.address + len(patch.code))
        old = bytes(memory.pop(address) for address in addresses if address in memory)
        new = b"" if remove else patch.code
        memory.update(zip(addresses, new))
        body = u64(patch.address) + u16(len(old), len(new)) + old + new
        self.add(Type.TEXT_POKE, padded(body), MISC_KERNEL)

    def do_ksymbol(self, name: str, *, kind: str = "ool", remove: bool = False) -> None:
        patch = self.sideband.images.named(name)
        self.add(Type.KSYMBOL, u64(patch.address) + u32(len(patch.code))
                 + u16(KSYMBOL_TYPES[one_of(kind, *KSYMBOL_TYPES)], remove) + string(name))

    def do_aux(self, start: str, end: str, *, flags: str = "0") -> None:
        buffer = self.stream.between(start, end)
        self.add(Type.AUX, u64(buffer.start, buffer.end - buffer.start, number(flags)), event="pt")

    def do_hw_id(self, counter: str) -> None:
        self.add(Type.AUX_OUTPUT_HW_ID, u64(number(counter)), event="pebs")

    def do_lost(self, count: str) -> None:
        self.add(Type.LOST, u64(0, number(count)))

    def do_sample(self, ip: str, *callers: str) -> None:
        chain = [self.sideband.labels.address(label) for label in (ip, *callers)]
        if callers:
            self.add_sample("chain", chain[0], u64(len(chain) + 1, CONTEXT_USER, *chain))
        else:
            self.add_sample("cycles", chain[0])

    def do_aux_sample(self, ip: str, start: str, end: str) -> None:
        buffer = self.stream.between(start, end)
        data = padded(bytes(self.stream.data[buffer.start:buffer.end]))
        self.add_sample("aux-sample", self.sideband.labels.address(ip), u64(len(data)) + data)

    def do_round(self) -> None:
        self.add(Type.FINISHED_ROUND, b"")

    def do_record(self, kind: str, *digits: str, misc: str = "0") -> None:
        self.add(number(kind), bytes.fromhex("".join(digits)), number(misc))
