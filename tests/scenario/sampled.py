#!/usr/bin/env python3
"""Builds a recording of samples, in pipe form, from lines on standard input.

    cpuid TEXT
    pmu NAME TYPE
    siblings LIST...
    event NAME [type=4] [config=0] [config1=0] [precise=0] [period=1000] [freq=0] [cpu=-1]
          [branch_type=8] [clockid=0] [read_format=0] [fields=NAME,...]
    map PATH start=N size=N [offset=0] [prot=5] [pid=7] [timed_out=0]
    sample [event=0] [times=1] [step=0] [exact=1] [kernel=0] [FIELD=N...] [chain=IP,...]
           [raw=CAPABILITIES,WORD,...] [branches=FROM:TO:FLAGS,...]
    read VALUE [tid=7]
    comm NAME [tid=7]
    fork pid=N
    lost N
    lost_samples N [total=0]
    throttle

Everything happens in process 7, "app", and each sample comes a second after the one before,
unless it is given a `pid`, or a `time` in nanoseconds. With `total`, lost samples are the sum that
perf record appends. With `waiter=PID,TID,NANOSECONDS,IP...`, the raw data is that of --off-cpu.
"""
import sys

from builder.binary import padded, string, u32, u64
from builder.container import MAGIC, PIPE_HEADER_SIZE, Feature, counted
from builder.events import ATTR_SIZE, frame
from builder.records import MISC_USER, Type

# In the order in which a sample has them.
FIELD_BITS = {"identifier": 16, "ip": 0, "tid": 1, "time": 2, "addr": 3, "cpu": 7, "period": 8,
              "chain": 5, "raw": 10, "branches": 11, "weight": 14, "weights": 24, "data_src": 15, "phys": 19}
PID, FIRST_ID, SECOND = 7, 100, 10**9
THROTTLE, READ, LOST_SAMPLES, CPU_TOPOLOGY = 5, 8, 13, 13
MISC_KERNEL, MISC_TIMED_OUT, MISC_EXACT_IP = 1, 1 << 12, 1 << 14
CONTEXT_USER = -512
FREQ_BIT, PRECISE_BIT, SAMPLE_ID_ALL_BIT, USE_CLOCKID_BIT = 10, 15, 18, 25


class Settings(dict[str, str]):
    def number(self, key: str, default: int = 0) -> int:
        return int(self[key], 0) if key in self else default

    def numbers(self, key: str) -> list[int]:
        return [int(item, 0) for item in self[key].split(",")] if key in self else []


def strings(texts: list[str]) -> bytes:
    return u32(len(texts)) + b"".join(map(counted, texts))


class Recording:
    def __init__(self) -> None:
        self.head: list[bytes] = []
        self.records: list[bytes] = []
        self.fields: list[set[str]] = []
        self.pmus = {"cpu": 4}
        self.time = 0

    def feature(self, number: int, section: bytes) -> None:
        self.head.append(frame(Type.FEATURE, u64(number) + padded(section)))

    def sideband(self, kind: int, body: bytes, misc: int = 0, timed: bool = True) -> None:
        self.time += self.time > 0
        cpu = u64(0) if "cpu" in self.fields[0] else b""
        trailer = u32(PID, PID) + u64(self.time * timed) + cpu + u64(FIRST_ID)
        self.records.append(frame(kind, body + trailer, MISC_USER | misc))

    def do_cpuid(self, _: Settings, text: str) -> None:
        self.feature(Feature.CPUID, counted(text))

    def do_pmu(self, _: Settings, name: str, kind: str) -> None:
        self.pmus = {other: n for other, n in self.pmus.items() if n != int(kind)}
        self.pmus[name] = int(kind)

    def do_siblings(self, _: Settings, *lists: str) -> None:
        self.feature(CPU_TOPOLOGY, strings([",".join(lists)]) + strings(list(lists)))

    def do_event(self, given: Settings, name: str) -> None:
        index = len(self.fields)
        fields = {"identifier", "ip", "tid", "time", *given.get("fields", "ip").split(",")}
        flags = (1 << SAMPLE_ID_ALL_BIT | given.number("precise") << PRECISE_BIT
                 | given.number("freq") << FREQ_BIT | given.number("clockid") << USE_CLOCKID_BIT)
        attr = u32(given.number("type", 4), ATTR_SIZE) + u64(
            given.number("config"), given.number("period", 1000),
            sum(1 << FIELD_BITS[field] for field in fields), given.number("read_format"), flags, 0,
            given.number("config1"), 0, given.number("branch_type", 8) * ("branches" in fields))
        self.fields.append(fields)
        self.head.append(frame(Type.ATTR, padded(attr, ATTR_SIZE) + u64(FIRST_ID + index)))
        self.records += [
            frame(Type.EVENT_UPDATE, u64(2, FIRST_ID + index) + string(name)),
            frame(Type.ID_INDEX, u64(1, FIRST_ID + index, 0, given.number("cpu", -1), -1)),
        ]

    def do_comm(self, given: Settings, name: str) -> None:
        self.sideband(Type.COMM, u32(PID, given.number("tid", PID)) + string(name))

    def do_fork(self, given: Settings) -> None:
        pid = given.number("pid")
        self.sideband(Type.FORK, u32(pid, PID, pid, PID) + u64(self.time))

    def do_read(self, given: Settings, value: str) -> None:
        self.sideband(READ, u32(PID, given.number("tid", PID)) + u64(int(value, 0)))

    def do_map(self, given: Settings, path: str) -> None:
        extent = u64(*(given.number(key) for key in ("start", "size", "offset")))
        if not self.time:
            self.do_comm(given, "app")
        pid = given.number("pid", PID)
        self.sideband(Type.MMAP2, u32(pid, pid) + extent + bytes(24)
                      + u32(given.number("prot", 5), 2) + string(path),
                      given.number("timed_out") * MISC_TIMED_OUT)

    def field(self, name: str, given: Settings) -> bytes:
        if name == "chain":
            return u64(1 + len(given.numbers(name)), CONTEXT_USER, *given.numbers(name))
        if name == "raw" and "waiter" in given:
            pid, tid, period, *chain = given.numbers("waiter")
            data = u32(pid, tid) + u64(period, 1 + len(chain), CONTEXT_USER, *chain, 0) + u32(0)
            return u32(len(data)) + data
        if name == "raw":
            words = given.numbers(name)
            return u32(8 * len(words) - 4, words[0]) + u64(*words[1:])
        if name == "branches":
            items = [item.split(":") for item in given.get(name, "").split(",") if item]
            return u64(len(items), *(int(word, 0) for item in items for word in item))
        if name == "identifier":
            return u64(FIRST_ID + given.number("event"))
        if name == "tid":
            pid = given.number("pid", PID)
            return u32(pid, given.number("tid", pid))
        return u64(given.number(name, self.time if name == "time" else 0))

    def do_sample(self, given: Settings) -> None:
        fields = self.fields[given.number("event")]
        for _ in range(given.number("times", 1)):
            self.time += SECOND
            body = b"".join(self.field(name, given) for name in FIELD_BITS if name in fields)
            misc = MISC_KERNEL if given.number("kernel") else MISC_USER
            misc |= given.number("exact", 1) * MISC_EXACT_IP
            self.records.append(frame(Type.SAMPLE, body, misc))
            given["ip"] = str(given.number("ip") + given.number("step"))

    def do_lost(self, _: Settings, count: str) -> None:
        self.sideband(Type.LOST, u64(FIRST_ID, int(count)))

    def do_lost_samples(self, given: Settings, count: str) -> None:
        self.sideband(LOST_SAMPLES, u64(int(count)), timed=not given.number("total"))

    def do_throttle(self, _: Settings) -> None:
        self.sideband(THROTTLE, u64(self.time, FIRST_ID, FIRST_ID))

    def finish(self) -> bytes:
        self.feature(Feature.PMU_MAPPINGS, u32(len(self.pmus)) + b"".join(
            u32(kind) + counted(name) for name, kind in self.pmus.items()))
        return MAGIC + u64(PIPE_HEADER_SIZE) + b"".join(self.head + self.records)


def main() -> None:
    recording = Recording()
    for statement, *words in (line.split() for line in sys.stdin if line.strip()):
        settings = Settings(word.split("=", 1) for word in words if "=" in word)
        getattr(recording, f"do_{statement}")(settings, *(w for w in words if "=" not in w))
    sys.stdout.buffer.write(recording.finish())


if __name__ == "__main__":
    main()
