#!/usr/bin/env python3
"""Builds a recording that is large in one respect, with its symfs/ and truth.json.

The size is a number of mappings, processes, CPUs, switches or threads, or else MiB of trace.
"""
import argparse
import json
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path

from builder.binary import padded, u32, u64, unsigned
from builder.container import as_pipe
from builder.events import EventList, frame
from builder.output import write_folder
from builder.records import Moment, Type, user_map
from builder.scenario import Scenario
from builder.stream import Stream, Task
from builder.syntax import read_sources

# A turn of the loop takes three instructions and two TNT bits.
CODE = """
set     form=pipe build-ids=none tsc=1
program /bin/app
code    main:: call leaf; jnz main; syscall;  leaf:: ret
library /lib/one.so at=0x10000000
code    one:: call one_leaf; jnz one; syscall;  one_leaf:: ret
library /lib/two.so at=0x10000000
code    two:: call two_leaf; nop; jnz two; syscall;  two_leaf:: ret
task    app app
task    other app
"""
KERNEL = """
kernel
code    switch:: jmp __switch_to;  leave:: sysretq;  __switch_to:: jmp *%rax
"""
TSC, TIP_PGE = b"\x19", b"\xd1"
PSB_PERIOD, BUFFER_SIZE, ROUND_SIZE, MIB = 4 << 10, 64 << 10, 4 << 20, 1 << 20
# Nanoseconds between one step of the story and the next.
PAUSE = 1000


class Writer:
    """Writes as it goes, so that the recording need not fit in memory."""

    def __init__(self, folder: Path, streams: str) -> None:
        text = f"{CODE}{streams}\nat 2 sample main\n"
        self.scenario = Scenario(read_sources(text, "large")[0])
        write_folder(self.scenario, folder)
        self.file = (folder / "perf.data").open("wb")
        self.file.write(as_pipe(self.scenario))
        self.events = EventList(self.scenario)
        self.sideband, self.labels = self.scenario.sideband, self.scenario.labels
        self.sideband.records.clear()
        self.first = self.scenario.streams[0]
        self.written: dict[Stream, int] = {}
        self.last_psb: dict[Stream, int] = {}
        self.pending: dict[Stream, None] = {}
        self.time, self.instructions, self.round_size = PAUSE, 0, 0

    @cache
    def packets(self, text: str) -> bytes:
        stream = Stream(self.labels, 0, 0, self.first.task)
        stream.add(text)
        return bytes(stream.data)

    def moment(self, stream: Stream | None = None) -> Moment:
        self.time += PAUSE
        return Moment(self.sideband, stream or self.first, self.time)

    def enter(self, stream: Stream, address: int) -> None:
        """Tracing begins, after a PSB if one is due."""
        self.time += PAUSE
        tsc = TSC + unsigned(7, self.time)
        position = self.written.get(stream, 0) + len(stream.data)
        if position - self.last_psb.get(stream, -PSB_PERIOD) >= PSB_PERIOD:
            self.last_psb[stream] = position
            tsc = self.packets("psb") + tsc + self.packets("mode.exec 64; psbend")
        stream.data += tsc + TIP_PGE + u64(address)
        self.pending[stream] = None

    def loop(self, stream: Stream, size: int, per_turn: int = 3) -> None:
        """Runs the loop at hand for `size` bytes of trace, and then its system call."""
        stream.data += self.packets("tnt TTTTTT") * (size - 1) + self.packets("tnt TTTTTN; tip.pgd")
        self.instructions += 3 * per_turn * size + 1
        self.round_size += size + 32
        if self.round_size > ROUND_SIZE or len(self.sideband.records) > 10000:
            self.end_round()

    def run(self, stream: Stream, address: int = 0, size: int = 2, per_turn: int = 3) -> None:
        self.enter(stream, address or self.labels.address("main"))
        self.loop(stream, size, per_turn)

    def sample(self, stream: Stream, address: int = 0) -> None:
        self.moment(stream).add_sample("cycles", address or self.labels.address("main"))

    def end_round(self) -> None:
        self.file.write(b"".join(map(self.events.encode, self.sideband.records)))
        self.sideband.records.clear()
        for stream in self.pending:
            data, start = padded(bytes(stream.data)), self.written.get(stream, 0)
            for at in range(0, len(data), BUFFER_SIZE):
                piece = data[at:at + BUFFER_SIZE]
                where = u32(stream.index, stream.tid, stream.cpu, 0)
                self.file.write(
                    frame(Type.AUXTRACE, u64(len(piece), start + at, self.time) + where) + piece)
            self.written[stream] = start + len(data)
            stream.data.clear()
        self.file.write(frame(Type.FINISHED_ROUND, b""))
        self.pending.clear()
        self.round_size = 0


def with_maps(folder: Path, count: int, place: Callable[[int], tuple[str, str, int]]) -> Writer:
    """`place` gives the library, the path and the address of each mapping, by its number."""
    writer = Writer(folder, "cpu 0 app")
    for name, path, address in map(place, range(count)):
        image = writer.scenario.images.named(name)
        writer.moment().add(Type.MMAP2, *user_map(
            writer.first.task, replace(image, path=path), address, writer.scenario.settings))
        before = writer.instructions
        writer.run(writer.first, address, per_turn=3 + (name == "two.so"))
        if not (folder / "symfs" / path.lstrip("/")).exists():
            writer.instructions = before
        writer.sample(writer.first, address)
    return writer


def mappings(folder: Path, count: int) -> Writer:
    """One library, at ever new addresses."""
    return with_maps(folder, count, lambda n: ("one.so", "/lib/one.so", (1 << 40) - n * 0x2000))


def remaps(folder: Path, count: int) -> Writer:
    """Two libraries, in turn at one address."""
    names = ("one.so", "two.so")
    return with_maps(folder, count, lambda n: (names[n % 2], f"/lib/{names[n % 2]}", 1 << 40))


def files(folder: Path, count: int) -> Writer:
    """Libraries of which only the first is to be found."""
    return with_maps(folder, count, lambda n: (
        "one.so", f"/lib/{n or 'one'}.so", (1 << 40) + n * 0x2000))


def libraries(folder: Path, count: int) -> Writer:
    """The same, but all are there: more than a process can map at once."""
    (folder / "symfs/lib").mkdir(parents=True, exist_ok=True)
    for n in range(1, count):
        (folder / f"symfs/lib/{n}.so").symlink_to("one.so")
    return files(folder, count)


def processes(folder: Path, count: int) -> Writer:
    writer = Writer(folder, "cpu 0 app")
    for n in range(count):
        writer.moment().do_fork(f"child{n}", tid=str(1000 + n))
        writer.moment().do_switch(f"child{n}")
        writer.moment().do_exec("app", "one.so")
        writer.moment().do_comm(f"child{n}")
        writer.run(writer.first)
        writer.sample(writer.first)
        writer.moment().do_exit()
        writer.moment().do_switch("app")
    return writer


def many_threads(folder: Path, count: int) -> Writer:
    """Each has a buffer of its own, and the trace has no times."""
    writer = Writer(folder, "set tsc=0 record-times=0\nthread app")
    for n in range(count):
        writer.moment().do_fork(f"thread{n}", tid=str(1000 + n), thread=True)
        task = writer.sideband.task(f"thread{n}")
        writer.run(Stream(writer.labels, n + 1, -1, task))
        writer.moment().add_task_change(Type.EXIT, task, Task("init", 1, 1))
    return writer


def cpus(folder: Path, count: int) -> Writer:
    """All are busy at once, each with a thread and 128 KiB of trace."""
    writer = Writer(folder, "\n".join(
        f"task t{n} thread-of=app\ncpu {n} t{n}" for n in range(count)))
    for _ in range(128):
        for stream in writer.scenario.streams:
            writer.run(stream, size=1024)
    return writer


def switches(folder: Path, count: int) -> Writer:
    writer = Writer(folder, "cpu 0 app")
    for n in range(count):
        writer.moment().do_switch("app" if n % 2 else "other")
        writer.run(writer.first, size=1)
    return writer


def kernel_switches(folder: Path, count: int) -> Writer:
    """With the kernel traced, so that sync_switch follows them."""
    writer = Writer(folder, f"{KERNEL}cpu 0 app")
    for n in range(count):
        writer.moment().do_switch_out("app" if n % 2 else "other")
        writer.enter(writer.first, writer.labels.address("switch"))
        writer.first.data += writer.packets("tip leave; tip main")
        writer.instructions += 3
        writer.loop(writer.first, 1)
        writer.moment().do_switch_in("app" if n % 2 else "other")
    return writer


def length(folder: Path, mebibytes: int) -> Writer:
    writer = Writer(folder, "cpu 0 app")
    for n in range(mebibytes * 64):
        writer.run(writer.first, size=MIB // 64 + n % 7)
    return writer


def segment(folder: Path, mebibytes: int) -> Writer:
    """The trace has no PSB but its first."""
    writer = Writer(folder, "cpu 0 app")
    writer.run(writer.first, size=mebibytes * MIB)
    return writer


SHAPES = {shape.__name__.replace("_", "-"): shape for shape in (
    mappings, remaps, files, libraries, processes, many_threads, cpus, switches, kernel_switches,
    length, segment)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shape", choices=SHAPES)
    parser.add_argument("size", type=int)
    parser.add_argument("outdir", type=Path)
    options = parser.parse_args()
    writer = SHAPES[options.shape](options.outdir, options.size)
    writer.end_round()
    writer.file.close()
    (options.outdir / "truth.json").write_text(json.dumps({"instructions": writer.instructions}))


if __name__ == "__main__":
    main()
