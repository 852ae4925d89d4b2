"""libptdecode from Python, for tests and benchmarks. Its structs and constants are read from the
header, so `ptd.row` is struct ptd_row and `ptd.ERR_STOPPED` is PTD_ERR_STOPPED."""
import ctypes
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("BUILD", ROOT / "build"))
HEADER = re.sub(r"/\*.*?\*/", "", (ROOT / "decoder/ptdecode.h").read_text(), flags=re.S)
lib = ctypes.CDLL(str(BUILD / "libptdecode.so"))

BatchFn = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_size_t)
ProgressFn = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_uint64, ctypes.c_uint64)
known: dict[str, Any] = {}


def __getattr__(name: str) -> Any:
    if name not in known:
        raise AttributeError(name)
    return known[name]


def type_of(spelling: str) -> Any:
    struct = re.search(r"struct ptd_(\w+)", spelling)
    if "*" not in spelling:
        return known[struct[1]] if struct else getattr(
            ctypes, "c_" + re.sub(r"(?<=\d)_t", "", spelling.strip()))
    if "char" in spelling:
        return ctypes.c_char_p
    return ctypes.POINTER(known[struct[1]]) if struct else ctypes.c_void_p


def read_header() -> None:
    for body in re.findall(r"^enum \w+ {(.*?)}", HEADER, flags=re.S | re.M):
        value = -1
        for name, given, shift in re.findall(r"PTD_(\w+)(?: = (-?\d+)(?: << (\d+))?)?", body):
            value = known[name] = int(given) << int(shift or 0) if given else value + 1
    for name, body in re.findall(r"^struct ptd_(\w+) {(.*?)}", HEADER, flags=re.S | re.M):
        fields = [(member, type_of(kind) * int(length) if length else type_of(kind))
                  for kind, members, length
                  in re.findall(r"\s*([^;,]*?[\s*])(\w+(?:, \w+)*)(?:\[(\d+)\])?;", body)
                  for member in members.split(", ")]
        known[name] = type(name, (ctypes.Structure,), {"_fields_": fields})
    for result, name, parameters in re.findall(r"^(?!typedef)(\w.*[ *])(ptd_\w+)\(([^)]*)\);",
                                               HEADER, flags=re.M):
        function = getattr(lib, name)
        function.restype = None if result == "void " else type_of(result)
        function.argtypes = [type_of(re.sub(r"\w+$", "", each))
                             for each in parameters.split(",") if each != "void"]


read_header()


class Failure(Exception):
    def __init__(self, error: Any) -> None:
        super().__init__(error.code, error.message.decode(), error.hint.decode())


def encoded(options: dict[str, Any]) -> list[tuple[bytes, bytes | None]]:
    """Keywords as options: no_itrace=True is --no-itrace."""
    return [(name.replace("_", "-").encode(), None if value is True else str(value).encode())
            for name, value in options.items()]


def plain(struct: Any) -> dict[str, Any]:
    """A copy that outlasts the callback. A key's members stand beside the others."""
    result: dict[str, Any] = {}
    for name, _ in struct._fields_:
        value = getattr(struct, name)
        if name == "key":
            result |= plain(value)
        elif hasattr(struct, count := name.removesuffix("s") + "_count"):
            result[name] = [plain(each) for each in value[:getattr(struct, count)]]
        elif isinstance(value, ctypes.Array) and value._type_ is not ctypes.c_char:
            result[name] = list(value)
        elif isinstance(value, ctypes.Structure):
            result[name] = plain(value)
        else:
            result[name] = value.decode() if isinstance(value, bytes) else value
    return result


def filled(name: str, *arguments: Any, struct: str = "") -> dict[str, Any]:
    result = known[struct or name]()
    status = getattr(lib, "ptd_" + name)(*arguments, result, ctypes.sizeof(result))
    if status:
        raise LookupError(status)
    return plain(result)


def gathered(struct: str, call: Callable[..., Any], *arguments: Any) -> list[dict[str, Any]]:
    result: list[dict[str, Any]] = []

    def take(_: int, items: int, count: int) -> int:
        result.extend(map(plain, (known[struct] * count).from_address(items)))
        return 0

    call(*arguments, ctypes.sizeof(known[struct]), BatchFn(take), None)
    return result


class Recording:
    def __init__(self, path: Path | None, **options: Any) -> None:
        self.handle, error = ctypes.c_void_p(), known["error"]()
        listed = (known["option"] * (len(options) + 1))(*encoded(options))
        if lib.ptd_open(path and bytes(path), listed, ctypes.byref(self.handle), error):
            raise Failure(error)

    def __del__(self) -> None:
        lib.ptd_close(self.handle)

    def look_up(self, what: str, *number: int) -> dict[str, Any]:
        return filled(what, self.handle, *number)


class Query:
    def __init__(self, recording: Recording, **options: Any) -> None:
        self.recording, self.handle = recording, ctypes.c_void_p()
        if lib.ptd_query_new(recording.handle, ctypes.byref(self.handle)):
            raise MemoryError
        for option in encoded(options):
            self.call("query_set", *option)

    def __del__(self) -> None:
        lib.ptd_query_free(self.handle)

    def call(self, name: str, *arguments: Any) -> "Query":
        if getattr(lib, "ptd_" + name)(self.handle, *arguments):
            raise Failure(lib.ptd_query_error(self.handle).contents)
        return self

    def profile(self) -> list[dict[str, Any]]:
        return gathered("row", self.call, "profile")

    def call_tree(self) -> list[dict[str, Any]]:
        return gathered("node", self.call, "call_tree")

    def slices(self, min_ns: int = 0, most: int = 0) -> list[dict[str, Any]]:
        return gathered("slice", self.call, "slices", min_ns, most)

    def samples(self) -> list[dict[str, Any]]:
        return gathered("sample", self.call, "samples")

    def branches(self) -> list[dict[str, Any]]:
        return gathered("lbr_branch", self.call, "branches")

    def memory(self) -> list[dict[str, Any]]:
        return gathered("access", self.call, "memory")

    def contention(self) -> list[dict[str, Any]]:
        return gathered("access", self.call, "contention")

    def diff(self, baseline: "Query", noise: float = 20) -> list[dict[str, Any]]:
        return gathered("change", self.call, "diff", baseline.handle, noise)

    def diff_paths(self, baseline: "Query", noise: float = 20) -> list[dict[str, Any]]:
        return gathered("path", self.call, "diff_paths", baseline.handle, noise)

    def annotate(self) -> list[dict[str, Any]]:
        return gathered("listing", self.call, "annotate")

    def latency(self, slowest: int = 5) -> list[dict[str, Any]]:
        return gathered("latency", self.call, "latency", slowest)

    def tail(self, lines: int = 12) -> list[dict[str, Any]]:
        return gathered("end", self.call, "tail", lines)

    def export(self, format_name: str) -> bytes:
        parts: list[bytes] = []

        def write(_: int, data: int, size: int) -> int:
            parts.append(ctypes.string_at(data, size))
            return 0

        self.call("export", format_name.encode(), BatchFn(write), None)
        return b"".join(parts)

    def total(self, event: int) -> dict[str, Any]:
        return filled("total", self.handle, event, struct="row")

    def quality(self) -> dict[str, Any]:
        return filled("quality", self.handle)
