"""The recordings that the tests of the page share. Each is made when it is first opened."""
import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
PROGRAM = Path(os.environ.get("BUILD", ROOT / "build"), "ptdecode")
DEMO = ROOT / "testdata/demo"
HOSTILE = '<img src=x>"&amp;'


class Recordings:
    """A method makes one in an empty folder, and gives the arguments that decode it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.made: dict[str, list[str]] = {}

    def arguments(self, name: str) -> list[str]:
        """`name` is that of a method, or else the text of a scenario."""
        if name not in self.made:
            folder = self.folder / str(len(self.made))
            folder.mkdir(exist_ok=True)
            self.made[name] = getattr(self, name)(folder) if name.isidentifier() else scenario(folder, name)
        return self.made[name]

    def user(self, folder: Path) -> list[str]:
        """The demo, whose counts are in testdata/demo/truth.json."""
        return ["--symfs", str(DEMO / "symfs"), str(DEMO / "perf.data")]

    def kernel(self, folder: Path, case: str = "mixed") -> list[str]:
        """Real Linux. Only tests/kernel has $RECORDINGS, so this is for kernel_test.py."""
        boot = os.environ["RECORDINGS"]
        return ["--buildid-dir", f"{boot}/.debug", "--binary", f"{boot}/symfs/usr/local/bin", f"{boot}/{case}"]

    def triggered(self, folder: Path) -> list[str]:
        """Likewise, a snapshot at the call of on_timeout."""
        return self.kernel(folder, "record-trigger-as-user")

    def sampled(self, folder: Path) -> list[str]:
        """The demo as samples with call chains, one for each 2,000 instructions, which perf makes."""
        cache = ["perf", "--buildid-dir", str(folder / "ids")]
        for command in (["buildid-cache", "--add", str(DEMO / "symfs/demo")],
                        ["inject", "--itrace=i2000ig32", "--strip", "-i", str(DEMO / "perf.data"), "-o", "perf.data"]):
            subprocess.run(cache + command, cwd=folder, check=True, stdin=subprocess.DEVNULL)
        return ["--symfs", str(DEMO / "symfs"), str(folder / "perf.data")]

    def damaged(self, folder: Path) -> list[str]:
        """The demo with 200 bytes of its trace overwritten, and its end cut off."""
        data = bytearray((DEMO / "perf.data").read_bytes())
        data[20000:20200] = b"\x02\xff" * 100
        (folder / "perf.data").write_bytes(data[:len(data) * 3 // 4])
        return ["--symfs", str(DEMO / "symfs"), str(folder / "perf.data")]

    def threads(self, folder: Path) -> list[str]:
        """2,000 threads, with the tids from 1000, take turns on a CPU. In each, main calls work."""
        count, step = 2000, 1000
        return scenario(folder, "\n".join([
            "code main:: call work; syscall\n work:: nop; ret",
            "task t0 tid=1000",
            *(f"task t{i} tid={1000 + i} thread-of=t0" for i in range(1, count)),
            "cpu 0 t0",
            f"trace psb+ tsc={step}",
            *(f" tsc {step * i + 100}; tip.pge main; tsc {step * i + 400}; tnt T; tsc {step * i + 600}; tip.pgd"
              for i in range(1, count + 1)),
            *(f"at {step * (i + 1)} switch t{i}" for i in range(1, count))]))

    def hostile(self, folder: Path) -> list[str]:
        """main calls a function that is named HOSTILE, and the thread's name is much like that."""
        arguments = scenario(folder, """set build-ids=none
code main:: call NAME_TO_BE_CHANGE; syscall\n NAME_TO_BE_CHANGE:: nop; ret
task TASK_TO_SET
trace psb+ tsc=1000; tip.pge main; tsc 1200; tnt T; tsc 1500; tip.pgd""")
        for path in (folder / "perf.data", folder / "symfs/bin/app"):
            path.write_bytes(path.read_bytes().replace(b"NAME_TO_BE_CHANGE", HOSTILE.encode())
                             .replace(b"TASK_TO_SET", HOSTILE[:11].encode()))
        return arguments


def scenario(folder: Path, text: str) -> list[str]:
    subprocess.run([ROOT / "tests/scenario/generate", "-", folder], input=text, text=True, check=True)
    return ["--symfs", str(folder / "symfs"), str(folder / "perf.data")]
