#!/usr/bin/env python3
"""Lists a timeline of either format, and fails unless its slices nest, no deeper than Perfetto
allows, and its time runs forwards.

usage: slices.py FILE

Each line is "THREAD START END CATEGORY NAME", with times in nanoseconds, callers first.
"""
import json
import sys
from collections import defaultdict
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Any

MOST_LEVELS = 512


@dataclass
class Slice:
    thread: str
    start: int
    end: int
    category: str
    name: str


def varint(data: bytes, at: int) -> tuple[int, int]:
    value = shift = 0
    while data[at] & 0x80:
        value |= (data[at] & 0x7F) << shift
        at, shift = at + 1, shift + 7
    return value | data[at] << shift, at + 1


def fields(data: bytes) -> list[tuple[int, Any]]:
    found: list[tuple[int, Any]] = []
    at = 0
    while at < len(data):
        tag, at = varint(data, at)
        value, at = varint(data, at)
        assert tag & 7 == 0 or (tag & 7 == 2 and at + value <= len(data)), "damaged message"
        found.append((tag >> 3, data[at:at + value] if tag & 7 else value))
        at += value if tag & 7 else 0
    return found


def message(data: bytes) -> dict[int, Any]:
    return dict(fields(data))


def read_perfetto(data: bytes) -> list[Slice]:
    slices: list[Slice] = []
    names: dict[int, bytes] = {}
    tracks: dict[int, str] = {}
    stacks: dict[int, list[Slice]] = defaultdict(list)
    latest: dict[int, int] = defaultdict(int)
    for packet in (message(body) for _, body in fields(data)):
        if 60 in packet:
            track = message(packet[60])
            tracks[track[1]] = (message(track[4])[5] if 4 in track else track.get(2, b"")).decode()
        if 12 in packet:
            interned = message(message(packet[12])[2])
            names[interned[1]] = interned[2]
        if 11 not in packet:
            continue
        event, time = message(packet[11]), packet[8]
        kind, uuid = event[9], event[11]
        assert time >= latest[uuid], "time runs backwards"
        latest[uuid] = time
        if kind == 2:
            stacks[uuid].pop().end = time
        elif tracks[uuid] != "ptdecode":
            name = names[event[10]] if 10 in event else event[23]
            slices.append(Slice(tracks[uuid], time, time, event[22].decode(), name.decode()))
            assert len(stacks[uuid]) < MOST_LEVELS, "a slice lies too deep"
            stacks[uuid] += slices[-1:] if kind == 1 else []
    assert not any(stacks.values()), "a slice never ends"
    return slices


def read_chrome(data: bytes) -> list[Slice]:
    trace = json.loads(data.decode(), parse_float=Decimal)
    origin = int(Decimal(trace["otherData"]["origin"]) * 10**9)
    slices: list[Slice] = []
    threads: dict[int, str] = {}
    stacks: dict[int, list[Slice]] = defaultdict(list)
    latest: dict[int, int] = defaultdict(int)
    for event in trace["traceEvents"]:
        tid = event["tid"]
        if event["ph"] == "M":
            threads[tid] = event["args"]["name"]
            continue
        time = origin + int(event["ts"] * 1000)
        assert time >= latest[tid], "time runs backwards"
        latest[tid] = time
        if event["ph"] == "E":
            ended = stacks[tid].pop()
            assert ended.name == event["name"] and ended.start < time, "an end has no start"
            ended.end = time
        else:
            assert len(stacks[tid]) < MOST_LEVELS, "a slice lies too deep"
            slices.append(Slice(threads[tid], time, time, event["cat"], event["name"]))
            stacks[tid] += slices[-1:] if event["ph"] == "B" else []
    assert not any(stacks.values()), "a slice never ends"
    return slices


if __name__ == "__main__":
    content = Path(sys.argv[1]).read_bytes()
    for each in (read_chrome if content.startswith(b"{") else read_perfetto)(content):
        print(each.thread, each.start, each.end, each.category, each.name)
