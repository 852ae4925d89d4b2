"""The events of a recording: their attrs and ids, and the layout that these give to records."""

from dataclasses import dataclass

from . import tracepoint
from .binary import padded, u16, u32, u64
from .records import FIRST_TOOL_TYPE, SAMPLE_PERIOD, Record, Type
from .scenario import Scenario
from .stream import Stream

HARDWARE_PMU, SOFTWARE_PMU, TRACEPOINT_PMU, PT_PMU = 0, 1, 2, 8
DUMMY_EVENT = 9
ATTR_SIZE = 128
READ_FORMAT_ID = 4
AUX_SAMPLE_SIZE = 4096

SAMPLE_BITS = {"ip": 0, "tid": 1, "time": 2, "callchain": 5, "cpu": 7, "period": 8, "raw": 10,
               "identifier": 16, "aux": 20}
FLAG_BITS = {"disabled": 0, "exclude_kernel": 5, "exclude_hv": 6, "mmap": 8, "comm": 9, "task": 13,
             "precise": 15, "sample_id_all": 18, "mmap2": 23, "comm_exec": 24,
             "context_switch": 26, "ksymbol": 29, "aux_output": 31, "text_poke": 33,
             "build_id": 34}


@dataclass
class Event:
    name: str
    pmu: int
    config: int
    fields: set[str]
    flags: set[str]

    def attr(self) -> bytes:
        period = SAMPLE_PERIOD if self.pmu == HARDWARE_PMU else 1
        sample_type = sum(1 << SAMPLE_BITS[name] for name in self.fields)
        flags = sum(1 << FLAG_BITS[name] for name in self.flags)
        head = u32(self.pmu, ATTR_SIZE)
        head += u64(self.config, period, sample_type, READ_FORMAT_ID, flags)
        aux_sample_size = AUX_SAMPLE_SIZE if "aux" in self.fields else 0
        return padded(padded(head, 112) + u32(aux_sample_size), ATTR_SIZE)


def frame(kind: int, body: bytes, misc: int = 0) -> bytes:
    return u32(kind) + u16(misc, 8 + len(body)) + body


def choose_events(scenario: Scenario) -> dict[str, Event]:
    """By the keys that records use. An event that no record needs is left out."""
    settings, records = scenario.settings, scenario.sideband.records
    tracking = {"exclude_kernel", "exclude_hv", "mmap", "mmap2", "comm", "comm_exec", "task"}
    if settings.switches in ("task", "cpu-wide"):
        tracking.add("context_switch")
    if settings.build_ids == "mmap":
        tracking.add("build_id")
    if any(record.type in (Type.KSYMBOL, Type.TEXT_POKE) for record in records):
        tracking |= {"ksymbol", "text_poke"}
    user = {"exclude_kernel", "exclude_hv"} if settings.exclude_kernel else set()
    events = {
        "pt": Event("intel_pt//u" if user else "intel_pt//", PT_PMU, settings.config(), set(),
                    {"disabled"} | user),
        "tracking": Event("dummy:u", SOFTWARE_PMU, DUMMY_EVENT, set(), tracking),
        "tracepoint": Event("sched:sched_switch", TRACEPOINT_PMU, tracepoint.ID,
                            {"period", "raw"}, set()),
        "cycles": Event("cycles", HARDWARE_PMU, 0, {"period"}, set(user)),
        "chain": Event("cycles", HARDWARE_PMU, 0, {"period", "callchain"}, set(user)),
        "aux-sample": Event("branch-misses", HARDWARE_PMU, 5, {"period", "aux"}, set(user)),
        "pebs": Event("instructions:p", HARDWARE_PMU, 1, {"period"},
                      {"precise", "aux_output"} | user),
    }
    needed = {"pt", "tracking", settings.switches, *(record.event for record in records)}
    for event in events.values():
        event.fields |= {"ip", "tid", "identifier"}
        event.fields |= {"time"} if settings.record_times else set()
        event.fields |= {"cpu"} if scenario.per_cpu else set()
        event.flags.add("sample_id_all")
    return {key: event for key, event in events.items() if key in needed}


class EventList:
    def __init__(self, scenario: Scenario) -> None:
        self.events = choose_events(scenario)
        self.streams = scenario.streams

    def id_of(self, key: str, stream: Stream) -> int:
        return 100 + list(self.events).index(key) * len(self.streams) + stream.index

    def ids(self, key: str) -> bytes:
        return u64(*(self.id_of(key, stream) for stream in self.streams))

    def id_index(self) -> bytes:
        entries = [u64(self.id_of(key, stream), stream.index, stream.cpu, stream.tid)
                   for key in self.events for stream in self.streams]
        return frame(Type.ID_INDEX, u64(len(entries)) + b"".join(entries))

    def encode(self, record: Record) -> bytes:
        if record.type >= FIRST_TOOL_TYPE:
            return frame(record.type, record.body, record.misc)
        fields = self.events[record.event].fields
        identifier = u64(self.id_of(record.event, record.stream) if record.stream else 0)
        origin = u32(record.task.pid, record.task.tid)
        if "time" in fields:
            origin += u64(record.time)
        if "cpu" in fields:
            origin += u32(record.stream.cpu if record.stream else 0, 0)
        if record.type == Type.SAMPLE:
            body = identifier + u64(record.ip) + origin + record.body
        else:
            body = record.body + origin + identifier
        return frame(record.type, body, record.misc)
