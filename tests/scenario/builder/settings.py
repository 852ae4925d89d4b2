"""What `set` can change: the machine, the PT event's config terms and the form of the file."""

from dataclasses import dataclass, field

from .syntax import ScenarioError, number, one_of

# The lowest bit of each config term, under perf's names.
TERM_BITS = {
    "pt": 0, "cyc": 1, "pwr_evt": 4, "fup_on_ptw": 5, "mtc": 9, "tsc": 10, "noretcomp": 11,
    "ptw": 12, "branch": 13, "mtc_period": 14, "cyc_thresh": 19, "psb_period": 24, "event": 31,
    "notnt": 55,
}

# In the order of their numbers in AUXTRACE_INFO.
SWITCH_KINDS = ("none", "tracepoint", "task", "cpu-wide")

CHOICES = {
    "form": ("file", "pipe"),
    "switches": SWITCH_KINDS,
    "build_ids": ("table", "mmap", "none"),
}


@dataclass
class Settings:
    model: str = "6/85/7"
    form: str = "file"
    switches: str = "cpu-wide"
    build_ids: str = "table"
    shift: int = 0
    mult: int = 1
    zero: int = 0
    zero_valid: int = 1
    tsc_ctc: str = "2/2"
    nonturbo: int = 0
    record_times: int = 1
    exclude_kernel: int = 0
    buffer_size: int = 0
    tracepoint_gap: int = 0
    terms: dict[str, int] = field(default_factory=lambda: {"pt": 1, "branch": 1, "mtc_period": 3})

    def assign(self, word: str) -> None:
        key, _, value = word.partition("=")
        key = key.replace("-", "_")
        present = vars(self).get(key)
        if key in TERM_BITS:
            self.terms[key] = number(value or "1")
        elif isinstance(present, int):
            setattr(self, key, number(value or "1"))
        elif isinstance(present, str):
            setattr(self, key, one_of(value, *CHOICES[key]) if key in CHOICES else value)
        else:
            raise ScenarioError(f"unknown setting '{key}'")

    def config(self) -> int:
        return sum(value << TERM_BITS[term] for term, value in self.terms.items())

    def nanoseconds(self, tsc: int) -> int:
        return (self.zero + (tsc * self.mult >> self.shift)) % 2**64
