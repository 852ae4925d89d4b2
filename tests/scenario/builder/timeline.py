"""The data section: what perf makes up at the start, then records and AUX buffers by time."""

from dataclasses import dataclass

from .binary import padded, string, u32, u64
from .events import PT_PMU, EventList, frame
from .records import AUX_TRUNCATED, Record, Type
from .scenario import Scenario
from .settings import SWITCH_KINDS, TERM_BITS
from .stream import Buffer, Stream, Task
from .syntax import number

AUXTRACE_INTEL_PT = 1
# The last buffers are read this many ticks after the last TSC packet.
FINAL_TICKS = 10_000_000


@dataclass(frozen=True)
class Piece:
    time: int
    data: bytes
    is_auxtrace: bool = False


def auxtrace_info(scenario: Scenario) -> bytes:
    settings, filters = scenario.settings, " ".join(scenario.filters)
    mask = {term: 1 << bit for term, bit in TERM_BITS.items()}
    return frame(Type.AUXTRACE_INFO, u64(
        AUXTRACE_INTEL_PT, PT_PMU, settings.shift, settings.mult, settings.zero,
        settings.zero_valid, mask["tsc"], mask["noretcomp"],
        SWITCH_KINDS.index(settings.switches),
        any(stream.snapshots for stream in scenario.streams), scenario.per_cpu,
        mask["mtc"], 15 * mask["mtc_period"], *map(number, settings.tsc_ctc.split("/")),
        mask["cyc"], settings.nonturbo, len(filters),
    ) + (string(filters) if filters else b"") + u64(settings.terms.get("event", 0)))


def auxtrace(stream: Stream, buffer: Buffer, reference: int) -> bytes:
    payload = padded(bytes(stream.data[buffer.start:buffer.end]))
    header = u64(len(payload), buffer.start, reference)
    return frame(Type.AUXTRACE, header + u32(stream.index, stream.tid, stream.cpu, 0)) + payload


def buffer_pieces(scenario: Scenario, events: EventList) -> list[Piece]:
    """A buffer is read at the time of the first TSC packet after it."""
    if "aux-sample" in events.events:
        return []
    settings, streams = scenario.settings, scenario.streams
    end = max((tsc for stream in streams for _, tsc in stream.timestamps), default=0) + FINAL_TICKS
    snapshot_mode = any(stream.snapshots for stream in streams)
    pieces = []
    for stream in streams:
        whole = [] if snapshot_mode else stream.consecutive_buffers(settings.buffer_size)
        for buffer in stream.snapshots or whole:
            reference = stream.first_tsc_from(buffer.end, end)
            time = settings.nanoseconds(reference)
            if not snapshot_mode:
                body = u64(buffer.start, buffer.end - buffer.start,
                           buffer.truncated * AUX_TRUNCATED)
                task = task_at(scenario, stream, time)
                record = Record(Type.AUX, body, 0, task, time, stream, "pt")
                pieces.append(Piece(time, events.encode(record)))
            pieces.append(Piece(time, auxtrace(stream, buffer, reference), is_auxtrace=True))
    return pieces


def task_at(scenario: Scenario, stream: Stream, time: int) -> Task:
    """The task of the stream's next record, or else the one that runs at the end."""
    return next((record.task for record in scenario.sideband.records
                 if record.stream is stream and record.time > time), stream.task)


def data_pieces(scenario: Scenario, events: EventList) -> list[Piece]:
    settings, records = scenario.settings, scenario.sideband.records
    clock = u64(settings.shift, settings.mult, settings.zero, 0, 0, settings.zero_valid)
    preamble = [
        frame(Type.TIME_CONV, clock), events.id_index(), auxtrace_info(scenario),
        *(events.encode(record) for record in records if not record.stream),
        frame(Type.FINISHED_INIT, b""),
    ]
    timed = [Piece(record.time, events.encode(record)) for record in records if record.stream]
    timed += buffer_pieces(scenario, events)
    return [Piece(0, b"".join(preamble)), *sorted(timed, key=lambda piece: piece.time),
            Piece(0, frame(Type.FINISHED_ROUND, b""))]
