"""What `make bench` measures. To measure another command, add a row to COMPARISONS."""
import json
from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import Enum
from pathlib import Path


@dataclass(frozen=True)
class Command:
    """A command line that runs in the folder of a case. A word with `*` stands for its matches."""

    line: str
    # For a command that prints how many instructions it decoded, which must be the true number.
    count: Callable[[str], int] | None = None
    # The case that it runs in, where {} is the one being measured.
    case: str = "{}"

    def folder(self, case: Path) -> Path:
        return case.with_name(self.case.format(case.name))


class Unit(Enum):
    SECONDS = "seconds"
    MILLISECONDS = "milliseconds"
    PER_INSTRUCTION = "ns/instruction"


@dataclass(frozen=True)
class Comparison:
    name: str
    ours: Command
    peer: Command
    cases: tuple[str, ...]
    unit: Unit = Unit.SECONDS


def ptdecode(arguments: str, jobs: int = 1) -> Command:
    return Command(f"ptdecode {arguments} -j{jobs} --symfs symfs perf.data")


def perf(arguments: str) -> Command:
    return Command(f"perf --buildid-dir {{scratch}} {arguments} --symfs symfs -i perf.data")


def on_samples(name: str, ours: str, peer: str, case: str) -> Comparison:
    """For a recording made on this machine, with the kernel's symbols saved beside it."""
    common = "--kallsyms kallsyms -i perf.data"
    return Comparison(
        name,
        Command(f"ptdecode {ours} -j1 {common}"),
        Command(f"perf --buildid-dir {{scratch}} {peer} {common}"),
        (case,),
    )


BATCH = 200


def in_calls(calls: int) -> Command:
    """Reports on the case BATCH times over."""
    report = f"xargs -n {BATCH // calls} ptdecode report --json --symfs symfs"
    return Command(f"sh -c 'yes perf.data | head -{BATCH} | {report}'")


def on_jit(file: str) -> Command:
    """--strict fails it unless the names were found."""
    return Command(f"ptdecode report -j1 --strict --symfs symfs {file}")


def growth(name: str, ours: Command, cases: tuple[str, ...]) -> Comparison:
    """The peer is the same command on a case that is ten times the size."""
    return Comparison(name, ours, replace(ours, case="{}-x10"), cases)


def total_of_report(text: str) -> int:
    return int(json.loads(text)["events"][0]["total"])


LIBIPT = Command("iptblocks raw/images.txt raw/*.pt", count=int)
JSON_REPORT = Command(ptdecode("report --json --top 20").line, count=total_of_report)

BIG = ("tight", "interp", "wide", "mix", "kernel-mix")
UNTUNED = ("virtual", "xz", "shell", "cpus64")
TINY = ("fork-exec", "single", "multi")
SHORT = ("tight-short", "interp-short", "wide-short", "mix-short")
LARGE = ("mappings", "remaps", "files", "libraries", "processes", "many-threads", "cpus",
         "switches", "kernel-switches", "segment")
EVERY_INSTRUCTION = "script --itrace=i1i"
SAMPLED_STACKS = "script --itrace=i100usg"
EVERY_BRANCH = "script --itrace=b"

COMPARISONS = (
    Comparison("report", ptdecode("report"), perf("report --stdio"), BIG + UNTUNED),
    Comparison("children", ptdecode("report --children"), perf(SAMPLED_STACKS), BIG),
    *(Comparison(f"inline-{name}", ptdecode(f"{view} --inline"), ptdecode(view), ("self",))
      for name, view in (("children", "report --children"), ("folded", "export --format folded"),
                         ("chrome", "export --format chrome"))),
    Comparison("latency", ptdecode("latency"), perf(SAMPLED_STACKS), BIG),
    Comparison("causes", ptdecode("latency --symbols _PyEval_EvalFrameDefault"), ptdecode("latency"),
               ("interp",)),
    Comparison("libipt", JSON_REPORT, LIBIPT, BIG + UNTUNED),
    Comparison("jobs", ptdecode("report", jobs=2), ptdecode("report"), BIG + UNTUNED),
    *(Comparison(name, JSON_REPORT, replace(JSON_REPORT, case=name + "-{}"), ("mix",),
                 Unit.PER_INSTRUCTION) for name in ("cyc", "kernel")),
    Comparison("start", ptdecode("report"), perf("report --stdio"), TINY, Unit.MILLISECONDS),
    Comparison("start-jobs", ptdecode("report", jobs=64), ptdecode("report"), TINY,
               Unit.MILLISECONDS),
    Comparison("branches", ptdecode(EVERY_BRANCH), perf(EVERY_BRANCH), SHORT),
    Comparison("branches-jobs", ptdecode(EVERY_BRANCH, jobs=2), ptdecode(EVERY_BRANCH), SHORT),
    Comparison("instructions", ptdecode(EVERY_INSTRUCTION), perf(EVERY_INSTRUCTION), ("multi",)),
    *(Comparison(name, ptdecode(f"export --format {name}"), ptdecode("report"), BIG[:3])
      for name in ("bolt", "llvm", "autofdo")),
    Comparison("lcov", ptdecode("export --format lcov"), ptdecode("report"), ("self",)),
    *(Comparison(name, ptdecode(f"export --format {name}"), perf(SAMPLED_STACKS), cases)
      for name, cases in (("folded", BIG[:4] + UNTUNED), ("flamegraph", BIG[:4]))),
    Comparison("annotate", ptdecode("annotate"), ptdecode("report"), BIG[:3]),
    Comparison("dump", Command("ptdecode dump perf.data"), perf("script -D"), ("mix-short",)),
    Comparison("batch", in_calls(1), in_calls(BATCH), ("fork-exec", "exceptions", "multi")),
    Comparison("jit", on_jit("jitdump.data"), on_jit("map.data"), ("jit-functions",)),
    growth("length-report", JSON_REPORT, ("interp",)),
    growth("length-script", ptdecode("script"), ("interp",)),
    growth("length-folded", ptdecode("export --format folded"), ("interp",)),
    growth("growth-report", JSON_REPORT, LARGE),
    growth("growth-script", ptdecode(SAMPLED_STACKS), LARGE),
    growth("growth-folded", ptdecode("export --format folded"), LARGE),
    on_samples("samples", "report", "report --stdio --no-children -g none", "chains"),
    on_samples("chains", "script", "script", "chains"),
    on_samples("dwarf", "script", "script", "dwarf"),
)
