"""Makes the first inputs of the fuzz targets, and a folder `root` with the code that they ran.

usage: PYTHONPATH=tests/scenario make_seeds.py BUILD OUTDIR
"""
import hashlib
import itertools
import os
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

from builder.binary import u8, u16, u32, u64
from builder.output import write, write_folder
from builder.scenario import Scenario
from builder.syntax import read_sources
from builder.tracepoint import tracing_data

TESTS = Path(__file__).resolve().parent.parent
PARSERS = ("elf vmlinux jitdump perf-map kallsyms image-list tracing-data manifest instruction "
           "option-value name split-dwarf function-name").split()
COMMAND_LINES, REPORT_LINES = 46, 8
LARGEST_RECORDING = 8192
SKYLAKE_SERVER = 85

JITDUMP = (u32(0x4a695444, 1, 40, 62, 0, 7) + u64(1, 0)
           + u32(2, 56) + u64(10, 0x5000, 1, 0x5000, 3) + b"app.js\0\0"
           + u32(4, 80) + u64(10, 40, 0, 40) + u32(16, 0) + b"\1zR\0\1\x78\x10\1\x1b\x0c\7\x08"
           + u32(16, 24, 2**32 - 36, 2) + b"\0\x41\x0e\x20"
           + u32(0, 64) + u64(10, 0, 0x5000, 0x5000, 2, 1) + b"first\0\x90\xc3"
           + u32(1, 64) + u64(30, 0, 0x6000, 0x5000, 0x6000, 2, 1))
PERF_MAP = b"7000 10 LazyCompile:*first app.js:1\n0x7010 0x20 _ZN3app6secondEv\n"
KALLSYMS = (b"ffffffff81000000 T _text\nffffffff81000010 t start\nffffffff81001000 D table\n"
            b"ffffffffc0000000 t play\t[snd]\n")
TEXTS = {
    "jitdump": [JITDUMP], "perf-map": [PERF_MAP], "kallsyms": [KALLSYMS],
    "image-list": [b"# code\napp 0 1000 400000\nmy lib 0x1000 20 400800\n"],
    "tracing-data": [tracing_data(0), b"event_type_info\0sched:sched_switch,2,7\0"],
    "manifest": [b"ptdecode-bundle 1\nbinary 5f1c /my%20app missing - /app -\n"],
    "instruction": [bytes.fromhex(code) for code in
                    ("e800000000", "62f17c48100424", "c4e27918c0", "660f3a0fc108", "d500a1")],
    "option-value": [b"GenuineIntel-6-55-7", b"6/85/7", b"i100usg16e-o", b"0,4-7", b"10%/2",
                     b"1.5,2 3,", b"0%-10%,30%-40%", b"map<int, int>::at,cpu/event=1,umask=2/"],
    "name": ["Tstd::map<a<b>, 漢字>::operator<<(int)\x1b".encode()],
    "function-name": [b"vector<*>::push*(const int &)\n_ZNSt6vectorIiSaIiEE9push_backERKi.isra.0",
                      b"<Sq as T>::f#cc\n_ZN24_$LT$Sq$u20$as$u20$T$GT$1f17hcc9ab7f852148344E",
                      b"(*S).f[int]\nnet/http.(*S).f[go.shape.int]"],
}
SAMPLED = """
    cpuid GenuineIntel,6,143,8
    event mem-loads config=0x1cd precise=2 fields=addr,cpu,period,weights,data_src,phys
    event cycles type=0 fields=cpu,branches
    event offcore config=0x12a config1=0x10001
    event offcpu-time type=1 config=10 fields=cpu,raw
    map /x86_64 start=0x400000 size=0x2000
    map /jit-7.dump start=0x9000 size=0x1000
    map //anon start=0x7000 size=0x1000
    sample ip=0x401000 addr=0x7008 weights=90 data_src=0x1a68100142 times=2 step=4
    sample ip=0x401004 addr=0x7008 tid=8 cpu=1 data_src=0x800801044
    sample event=1 ip=0x5001 branches=0x401008:0x401000:2,0x401004:0x401006:0x31
    sample event=2 ip=0x7004
    sample event=3 waiter=8,7,500,0x401000,0x401008
    read 0x1000000000005
    lost 3
"""


class Seeds:
    def __init__(self, build: Path, out: Path) -> None:
        self.build, self.out, self.root = build, out, out / "root"
        self.turns = itertools.count()

    def add(self, target: str, content: bytes) -> None:
        write(self.out / target / hashlib.sha1(content).hexdigest(), content)

    def add_recording(self, content: bytes, commands: int = 2) -> None:
        for _ in range(commands):
            self.add("recording", content + u8(next(self.turns) * 7 % COMMAND_LINES))

    def add_for_parser(self, parser: str, content: bytes) -> None:
        self.add("parsers", content + u8(PARSERS.index(parser)))

    def ptdecode(self, folder: Path, line: str) -> bytes:
        words = [str(self.build / "ptdecode"), *line.split(), "--symfs=symfs"]
        return subprocess.run(words, cwd=folder, capture_output=True, check=False).stdout

    def add_bundle_and_reports(self, folder: Path, commands: int) -> None:
        if bundle := self.ptdecode(folder, "pack"):
            archive = subprocess.check_output(["zstd", "-d"], input=bundle)
            self.add_recording(archive, commands)
        whole = self.ptdecode(folder, "report --json --children --sort=comm,dso,symbol")
        shards = [self.ptdecode(folder, f"report --shard={k}/2 --sort=srcline") for k in (1, 2)]
        tree = self.ptdecode(folder, "report --json --tree --sort=comm")
        for content in (whole, whole + b"\f" + whole, tree + b"\f" + whole, b"\f".join(shards)):
            self.add("report", content + u8(next(self.turns) % REPORT_LINES))

    def add_scenario(self, scenario: Scenario, folder: Path, in_full: bool) -> None:
        write_folder(scenario, folder)
        for image in scenario.images.images:
            digits, path = image.build_id.hex(), folder / "symfs" / image.path.lstrip("/")
            path = folder / "symfs/vmlinux" if image.kind == "kernel" else path
            if path.is_file():
                write(self.root / ".build-id" / digits[:2] / digits[2:], path.read_bytes())
        if (app := folder / "raw/app.bin").exists():
            code = app.read_bytes()
            for stream in scenario.streams:
                self.add("trace", u8(SKYLAKE_SERVER) + u16(len(code)) + code + stream.data)
        recording = folder / "perf.data"
        if recording.is_file():
            self.add_recording(recording.read_bytes())
        if in_full or recording.is_dir():
            self.add_bundle_and_reports(folder, 2)

    def add_sampled(self, folder: Path) -> None:
        recording = subprocess.check_output(TESTS / "scenario/sampled.py", input=SAMPLED.encode())
        for root in (self.root, folder / "symfs"):
            write(root / "jit-7.dump", JITDUMP)
            write(root / "tmp/perf-7.map", PERF_MAP)
        write(folder / "perf.data", recording)
        self.add_recording(recording, COMMAND_LINES)
        self.add_bundle_and_reports(folder, 8)
        for wrapper in ("gzip", "zstd"):
            self.add_recording(subprocess.check_output(wrapper, input=recording))

    def add_packed(self, folder: Path) -> None:
        """Each layer around the recording, and each archive around some of those."""
        def run(line: str) -> None:
            subprocess.check_call(line.split(), cwd=folder)

        write(folder / "build.log", KALLSYMS)
        for compressor in ("gzip", "zstd -q", "xz", "bzip2"):
            run(f"{compressor} -k perf.data build.log")
        for number, members in enumerate(("perf.data", "build.log.gz perf.data.xz", "0.zip",
                                          "build.log 1.tar symfs")):
            run(f"tar -cb1 -f {number}.tar {members}")
            run(f"xz -k {number}.tar")
            with zipfile.ZipFile(folder / f"{number}.zip", "w", zipfile.ZIP_DEFLATED) as archive:
                for member in members.split():
                    archive.write(folder / member, member)
        for path in folder.glob("*.*"):
            self.add("unpack", path.read_bytes())

    def add_split_dwarf(self, folder: Path) -> None:
        def run(*words: str | Path) -> None:
            subprocess.check_call(words, cwd=folder)

        for version in (4, 5):
            program = self.root / f"skeleton-{version}"
            run("clang", "--target=x86_64-linux-gnu", "-O1", f"-gdwarf-{version}", "-gsplit-dwarf",
                "-fdebug-compilation-dir=.", "-fPIC", "-c", TESTS / "image/inlines.c", "-olibrary.o")
            run("ld.lld", "-shared", "library.o", "-o", program)
            self.add_for_parser("elf", program.read_bytes())
            self.add_for_parser("split-dwarf", (folder / "library.dwo").read_bytes())
            if version == 4:  # the only one that binutils can package
                run("dwp", "library.dwo", "-o", "library.dwp")
                self.add_for_parser("split-dwarf", (folder / "library.dwp").read_bytes())

    def add_from_unit_tests(self, folder: Path) -> None:
        """They know every record and feature, in both byte orders."""
        for area in ("perfdata", "machine", "samples"):
            tests = sorted((self.build / "tests/unit" / area).glob("*_test"))
            assert tests, f"there are no unit tests in {area}"
            for test in tests:
                kept = folder / area / test.name
                kept.mkdir(parents=True)
                subprocess.run(test, env=os.environ | {"KEEP_RECORDINGS": str(kept)},
                               capture_output=True, check=True)
                # One of each size: sweeps make thousands that are much alike.
                by_size = {path.stat().st_size: path for path in sorted(kept.iterdir())}
                for size, path in by_size.items():
                    if size < LARGEST_RECORDING:
                        self.add_recording(re.sub(
                            rb"/[ -~]*/sideband(/\w+)",
                            lambda found: found[1].ljust(len(found[0]), b"\0"), path.read_bytes()))

    def add_requests(self) -> None:
        shutil.copy(TESTS.parent / "testdata/demo/bundle-1.tar.zst", self.root / "demo.tar.zst")
        names = re.findall(r"ROW\((\w+), [A-Z]", (TESTS.parent / "view/requests/table.h").read_text())
        for path in ("", "@/", "@/view/page/main.js", *(f"@/api/{name}" for name in names)):
            for more in ("", "from=1000\nto=90000\nthreads=0,1\ncpus=0\nthread=0\nfunction=1\n"
                             "resolution=64\nbuckets=9\ninline=\npane=a\nserial=1"):
                self.add("request", f"GET\n{path}\nHost:localhost:9\nOrigin:http://localhost:9\n{more}".encode())

    def add_binaries(self) -> None:
        for name in ("x86_64", "i386", "aarch64"):
            shutil.copy(self.build / "tests/sideband" / name, self.root)
            self.add_for_parser("elf", (self.root / name).read_bytes())
        for path in (self.build / "tests/image/fixtures").iterdir():
            self.add_for_parser("vmlinux" if path.name == "vmlinux" else "elf", path.read_bytes())
            if path.name.startswith("go-"):
                self.add("go_table", path.read_bytes())
        library, packed = self.build / "tests/fuzz/library.so", self.root / "zstd.so"
        subprocess.check_call(["objcopy", "--compress-debug-sections=zstd", library, packed])
        for path in (library, packed):
            self.add_for_parser("elf", path.read_bytes())


def scenarios() -> Iterator[Scenario]:
    for path in sorted(TESTS.glob("scenario/cases/*.scn")):
        yield from map(Scenario, read_sources(path.read_text(), str(path)))


def main() -> None:
    seeds = Seeds(*(Path(name).resolve() for name in sys.argv[1:]))
    with tempfile.TemporaryDirectory() as scratch:
        for number, scenario in enumerate(scenarios()):
            seeds.add_scenario(scenario, Path(scratch, str(number)), number % 25 == 0)
        seeds.add_sampled(Path(scratch, "sampled"))
        seeds.add_packed(Path(scratch, "sampled"))
        seeds.add_split_dwarf(Path(scratch))
        seeds.add_from_unit_tests(Path(scratch))
    seeds.add_binaries()
    seeds.add_requests()
    for parser, texts in TEXTS.items():
        for text in texts:
            seeds.add_for_parser(parser, text)


if __name__ == "__main__":
    main()
