"""The sched:sched_switch tracepoint: its raw samples, and the tracing data that describes them.

`gap` is the size of a made-up field before the event's own, which some kernels have in effect,
and which moves next_pid.
"""

from .binary import padded, string, u8, u16, u32, u64
from .stream import Task

ID = 316
COMM_SIZE = 16


def describe(fields: list[tuple[str, int]], offset: int = 0) -> str:
    lines = ""
    for declaration, size in fields:
        signed = int(declaration.split()[0] in ("int", "long", "pid_t"))
        lines += f"\tfield:{declaration};\toffset:{offset};\tsize:{size};\tsigned:{signed};\n"
        offset += size
    return lines


def event_format(gap: int) -> str:
    common = [("unsigned short common_type", 2), ("unsigned char common_flags", 1),
              ("unsigned char common_preempt_count", 1), ("int common_pid", 4)]
    if gap:
        common.append((f"unsigned char common_padding[{gap}]", gap))
    own = [("char prev_comm[16]", COMM_SIZE), ("pid_t prev_pid", 4), ("int prev_prio", 4),
           ("long prev_state", 8),
           ("char next_comm[16]", COMM_SIZE), ("pid_t next_pid", 4), ("int next_prio", 4)]
    return (f"name: sched_switch\nID: {ID}\nformat:\n{describe(common)}\n{describe(own, 8 + gap)}\n"
            'print fmt: "prev_pid=%d next_pid=%d", REC->prev_pid, REC->next_pid\n')


def raw_switch(previous: Task, successor: Task, gap: int) -> bytes:
    def side(task: Task) -> bytes:
        return string(task.name[:COMM_SIZE - 1], COMM_SIZE) + u32(task.tid, 120)

    fields = (u16(ID) + u8(0, 0) + u32(previous.tid) + bytes(gap)
              + side(previous) + u64(1) + side(successor))
    fields = padded(u32(0) + fields)[4:]
    return u32(len(fields)) + fields


def tracing_data(gap: int) -> bytes:
    def file(text: str) -> bytes:
        return u64(len(text)) + text.encode()

    page = describe([("u64 timestamp", 8), ("local_t commit", 8), ("char data", 4080)])
    little_endian, long_size, page_size = u8(0), u8(8), u32(4096)
    ftrace_events = kallsyms = printk_formats = u32(0)
    return (b"\x17\x08\x44tracing0.6\0" + little_endian + long_size + page_size
            + b"header_page\0" + file(page) + b"header_event\0" + file("")
            + ftrace_events + u32(1) + b"sched\0" + u32(1) + file(event_format(gap))
            + kallsyms + printk_formats + file(""))
