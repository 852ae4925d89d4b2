"""Prints the five longest calls of a function in a trace.

usage: python3 slowest.py RECORDING FUNCTION [SYMFS]
"""
import os
import sys
from ctypes import (CDLL, CFUNCTYPE, POINTER, Structure, byref, c_char, c_char_p, c_int, c_int32,
                    c_size_t, c_uint16, c_uint32, c_uint64, c_void_p, sizeof)


class Option(Structure):
    _fields_ = [("name", c_char_p), ("value", c_char_p)]


class Error(Structure):
    _fields_ = [("code", c_int32), ("message", c_char * 768), ("hint", c_char * 768)]


class Slice(Structure):
    _fields_ = [("start_ns", c_uint64), ("end_ns", c_uint64), ("value", c_uint64),
                ("thread", c_uint32), ("function", c_uint32), ("depth", c_uint32),
                ("kind", c_uint16), ("flags", c_uint16)]


class Problem(Structure):
    _fields_ = [("message", c_char_p), ("hint", c_char_p), ("kind", c_uint32),
                ("reserved", c_uint32)]


class Quality(Structure):
    """The library is told each struct's size, so the members after these can be left out."""
    _fields_ = [("problems", POINTER(Problem)), ("problem_count", c_uint32),
                ("is_complete", c_uint32)]


PTD_SLICE_CALL = 0
TakeSlices = CFUNCTYPE(c_int, c_void_p, POINTER(Slice), c_size_t)

ptd = CDLL("libptdecode.so.0")
ptd.ptd_query_error.restype = POINTER(Error)
ptd.ptd_quality.argtypes = [c_void_p, POINTER(Quality), c_size_t]
ptd.ptd_slices.argtypes = [c_void_p, c_uint64, c_uint64, c_size_t, TakeSlices, c_void_p]


def explain(error: Error | Problem) -> str:
    return "; ".join(os.fsdecode(part) for part in (error.message, error.hint) if part)


def warn(query: c_void_p) -> None:
    quality = Quality()
    if not ptd.ptd_quality(query, byref(quality), sizeof(quality)):
        for problem in quality.problems[:quality.problem_count]:
            print(explain(problem), file=sys.stderr)


def calls_of(recording: c_void_p, name: bytes) -> list[tuple[int, int]]:
    """The duration and the start of each call, in nanoseconds."""
    calls: list[tuple[int, int]] = []
    query = c_void_p()

    def take(_context: int, slices: "list[Slice]", count: int) -> int:
        calls.extend((each.end_ns - each.start_ns, each.start_ns)
                     for each in slices[:count] if each.kind == PTD_SLICE_CALL)
        return 0

    if ptd.ptd_query_new(recording, byref(query)):
        raise MemoryError
    try:
        if (ptd.ptd_query_set(query, b"symbols", name)
                or ptd.ptd_slices(query, 0, 0, sizeof(Slice), TakeSlices(take), None)):
            sys.exit(explain(ptd.ptd_query_error(query).contents))
    finally:
        warn(query)
        ptd.ptd_query_free(query)
    if not calls:
        sys.exit(f"no call of {os.fsdecode(name)} was traced")
    return calls


def main(path: bytes, name: bytes, symfs: bytes | None = None) -> None:
    recording, error = c_void_p(), Error()
    options = (Option * 2)(Option(b"symfs", symfs)) if symfs else None
    if ptd.ptd_open(path, options, byref(recording), byref(error)):
        sys.exit(explain(error))
    try:
        for duration, start in sorted(calls_of(recording, name), reverse=True)[:5]:
            print(f"{duration:12} ns at {start // 10**9}.{start % 10**9:09}")
    finally:
        ptd.ptd_close(recording)


if __name__ == "__main__":
    if len(sys.argv) not in (3, 4):
        sys.exit(__doc__)
    main(*map(os.fsencode, sys.argv[1:]))
