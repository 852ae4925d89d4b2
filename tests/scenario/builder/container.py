"""Wraps events, records and features as a perf.data file or as what perf writes to a pipe."""

from enum import IntEnum

from .binary import padded, string, u32, u64
from .events import ATTR_SIZE, PT_PMU, SOFTWARE_PMU, TRACEPOINT_PMU, EventList, frame
from .records import MISC_KERNEL, MISC_USER, Type
from .scenario import Scenario
from .timeline import data_pieces
from .tracepoint import tracing_data

Feature = IntEnum("Feature", {
    "TRACING_DATA": 1, "BUILD_ID": 2, "HOSTNAME": 3, "OSRELEASE": 4, "VERSION": 5, "ARCH": 6,
    "NRCPUS": 7, "CPUID": 9, "EVENT_DESC": 12, "PMU_MAPPINGS": 16, "AUXTRACE": 18,
    "DIR_FORMAT": 24, "END": 32,
})
MAGIC = b"PERFILE2"
FILE_HEADER_SIZE, PIPE_HEADER_SIZE, AUXTRACE_SIZE = 104, 16, 48
MISC_BUILD_ID_SIZE = 1 << 15
UPDATE_NAME = 2


def counted(text: str) -> bytes:
    return u32(len(string(text, 64))) + string(text, 64)


def machine_features(scenario: Scenario, events: EventList) -> dict[int, bytes]:
    cpus = max(1, *(stream.cpu + 1 for stream in scenario.streams))
    family, model, stepping = (*scenario.settings.model.split("/"), "0")[:3]
    pmus = {"software": SOFTWARE_PMU, "tracepoint": TRACEPOINT_PMU, "intel_pt": PT_PMU}
    return {
        Feature.HOSTNAME: counted("scenario"),
        Feature.OSRELEASE: counted("6.1.0"),
        Feature.VERSION: counted("6.1.0"),
        Feature.ARCH: counted("x86_64"),
        Feature.NRCPUS: u32(cpus, cpus),
        Feature.CPUID: counted(f"GenuineIntel,{int(family, 0)},{int(model, 0)},{int(stepping, 0)}"),
        Feature.EVENT_DESC: u32(len(events.events), ATTR_SIZE) + b"".join(
            event.attr() + u32(len(scenario.streams)) + counted(event.name) + events.ids(key)
            for key, event in events.events.items()),
        Feature.PMU_MAPPINGS: u32(len(pmus)) + b"".join(
            u32(kind) + counted(name) for name, kind in pmus.items()),
    }


def build_id_table(scenario: Scenario) -> bytes:
    table = b""
    for image in scenario.images.images:
        if image.kind != "patch":
            path = "[vdso32]" if image.kind == "vdso" and image.bits == 32 else image.path
            body = u32(-1) + image.build_id + u32(len(image.build_id)) + string(path, 64)
            mode = MISC_USER if image.is_user else MISC_KERNEL
            table += frame(0, body, mode | MISC_BUILD_ID_SIZE)
    return table


def as_file(scenario: Scenario, in_directory: bool) -> bytes:
    events = EventList(scenario)
    ids = attrs = b""
    for key, event in events.events.items():
        attrs += event.attr() + u64(FILE_HEADER_SIZE + len(ids), len(events.ids(key)))
        ids += events.ids(key)
    attrs_at = FILE_HEADER_SIZE + len(ids)
    data_at = attrs_at + len(attrs)
    data, index = bytearray(), []
    for piece in data_pieces(scenario, events):
        if piece.is_auxtrace:
            index.append(u64(data_at + len(data), AUXTRACE_SIZE))
        data += piece.data

    features = machine_features(scenario, events)
    features[Feature.AUXTRACE] = u64(len(index)) + b"".join(index)
    if scenario.settings.build_ids == "table" and scenario.images.images:
        features[Feature.BUILD_ID] = build_id_table(scenario)
    if "tracepoint" in events.events:
        features[Feature.TRACING_DATA] = tracing_data(scenario.settings.tracepoint_gap)
    if in_directory:
        features[Feature.DIR_FORMAT] = u64(0)
    sections_at = data_at + len(data) + 16 * len(features)
    table = sections = b""
    for _, section in sorted(features.items()):
        table += u64(sections_at + len(sections), len(section))
        sections += section

    header = MAGIC + u64(FILE_HEADER_SIZE, ATTR_SIZE + 16, attrs_at, len(attrs), data_at, len(data),
                         0, 0, sum(1 << feature for feature in features))
    return padded(header, FILE_HEADER_SIZE) + ids + attrs + data + table + sections


def as_pipe(scenario: Scenario) -> bytes:
    events = EventList(scenario)
    parts = [MAGIC + u64(PIPE_HEADER_SIZE)]
    for key, event in events.events.items():
        parts.append(frame(Type.ATTR, event.attr() + events.ids(key)))
    for feature, section in (machine_features(scenario, events) | {Feature.END: b""}).items():
        parts.append(frame(Type.FEATURE, u64(feature) + section))
    if "tracepoint" in events.events:
        formats = padded(tracing_data(scenario.settings.tracepoint_gap))
        parts.append(frame(Type.TRACING_DATA, u32(len(formats), 0)) + formats)
    for key, event in events.events.items():
        update = u64(UPDATE_NAME) + events.ids(key)[:8] + string(event.name)
        parts.append(frame(Type.EVENT_UPDATE, update))
    return b"".join(parts + [piece.data for piece in data_pieces(scenario, events)])
