#!/usr/bin/env python3
"""How quickly `ptdecode view` answers, in headless Chromium.

usage: view.py CASE

CASE is a folder with perf.data and symfs. $BUILD has the program.
"""
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.dont_write_bytecode = True
sys.path += [str(Path(__file__).resolve().parents[1] / each) for each in ("clients", "clients/view")]
from browser import Browser
from harness import View
from measurement import Memory
from recordings import PROGRAM, Recordings

MOVES, DRAG_MOVES, NARROWEST_NS = 200, 150, 200
FRAME = "new Promise(go => requestAnimationFrame(go))"


def is_drawn(part: str) -> str:
    return f"document.querySelector('#{part}').ariaBusy === 'false'"


def percentiles(values: list[float]) -> str:
    ranked = sorted(values) or [0]
    median, high = (ranked[int(share * (len(ranked) - 1))] for share in (0.5, 0.95))
    return f"{median:.0f} ms at the median, {high:.0f} at the 95th percentile, {ranked[-1]:.0f} at most, of {len(values)}"


class Bench:
    def __init__(self, view: View, case: Path) -> None:
        self.view, self.chance = view, random.Random(1)
        self.server_memory, self.tab_memory = Memory(), Memory()
        self.start = time.monotonic()
        self.server = view.server = subprocess.Popen(
            [PROGRAM, "view", "--no-open", "--quiet", "--symfs", case / "symfs", case / "perf.data"],
            stdout=subprocess.PIPE, text=True)
        assert self.server.stdout
        view.url = self.server.stdout.readline().strip()
        view.browser.open(view.url, 1920, 1080)
        view.wait(is_drawn("overview"))
        print(f"overview on screen: {time.monotonic() - self.start:.2f} s after the command was started")
        self.duration = view.api("info")["duration"]

    def observe_memory(self) -> None:
        self.server_memory.observe(self.server.pid)
        session, self.view.browser.session = self.view.browser.session, {}
        for process in self.view.browser.call("SystemInfo.getProcessInfo")["processInfo"]:
            if process["type"] == "renderer":
                self.tab_memory.observe(process["id"])
        self.view.browser.session = session

    def random_window(self, end: int) -> tuple[int, int]:
        """Each power of two is as likely a length as any other."""
        length = int(NARROWEST_NS * (end / NARROWEST_NS) ** self.chance.random())
        left = self.chance.randint(0, max(end - length, 0))
        return left, left + length

    def show(self, left: int, right: int) -> float:
        """The milliseconds until all that is in sight has been drawn. Gliding there takes time on purpose."""
        taken = self.view.eval(f"""(async ({{ update }}, {{ scene }}, start = performance.now()) => {{
            update({{ left: {left}, right: {right} }}, {{ replace: true }});
            scene.view.jumpTo(scene.view.goal);
            do await {FRAME}; while (!({is_drawn('timeline')}));
            return performance.now() - start; }})(await load('state.js'), await load('timeline/scene.js'))""")
        self.observe_memory()
        return float(taken)

    def use_while_indexing(self) -> None:
        threads, times = ",".join(str(each["id"]) for each in self.view.api("threads")["threads"][:16]), []
        while (ready := self.view.api("tracks", threads=threads, to=0, depth=0, resolution=2**60)["pending"]) is not None:
            times.append(self.show(*self.random_window(max(ready * 9 // 10, NARROWEST_NS))))
            time.sleep(0.5)
        print(f"index built: {time.monotonic() - self.start:.1f} s after the command was started")
        print("zooms meanwhile:", percentiles(times))

    def zoom_and_pan(self) -> None:
        zooms, pans = [], []
        for _ in range(MOVES // 2):
            left, right = self.random_window(self.duration // 2)
            start = self.chance.randint(0, self.duration - (right - left) * 2)
            zooms.append(self.show(start, start + right - left))
            pans.append(self.show(start + right - left, start + (right - left) * 2))
        print("zooms:", percentiles(zooms))
        print("pans by a screen:", percentiles(pans))

    def drag(self, share: int) -> None:
        self.show(self.duration // 2, self.duration // 2 + self.duration // share)
        x, y = self.view.at("#timeline .sight canvas", x=0.95)
        self.view.eval("""(async () => { globalThis.stamps = [];
            for (const own = stamps; own === stamps;) own.push(await %s); })() && 0""" % FRAME)
        self.view.mouse("mousePressed", (x, y), button="left", clickCount=1)
        for step in range(DRAG_MOVES):
            self.view.mouse("mouseMoved", (x - 10 * step, y), button="left", buttons=1)
        stamps = self.view.eval("[stamps, stamps = null][0]")
        self.view.mouse("mouseReleased", (x - 10 * DRAG_MOVES, y), button="left", clickCount=1)
        self.observe_memory()
        print(f"dragging 1/{share} of the trace: {(len(stamps) - 1) * 1000 / (stamps[-1] - stamps[0]):.0f} frames a second;",
              percentiles([b - a for a, b in zip(stamps, stamps[1:])]))

    def run(self) -> None:
        self.view.wait("document.querySelector('#timeline .track')")
        self.use_while_indexing()
        while self.view.api("status")["jobs"]:
            self.observe_memory()
            time.sleep(0.1)
        print(f"first pane and verdict: {time.monotonic() - self.start:.1f} s after the command was started")
        self.zoom_and_pan()
        for share in 4, 400, 40000:
            self.drag(share)
        print(f"MiB beyond mapped files: server {self.server_memory.anonymous >> 10}, tab {self.tab_memory.anonymous >> 10}")


def main(case: str) -> None:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        browser = Browser(folder)
        view = View(browser, Recordings(Path(folder)))
        try:
            Bench(view, Path(case)).run()
        finally:
            view.stop_server()
            browser.close()


if __name__ == "__main__":
    main(sys.argv[1]) if len(sys.argv) == 2 else sys.exit(__doc__)
