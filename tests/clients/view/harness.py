#!/usr/bin/env python3
"""Runs tests of `ptdecode view` in headless Chromium.

usage: harness.py FILE_test.py... [WORD]

It calls each function test_*(view) of the files whose name has WORD, with one browser for all. A
test also fails if the page throws, logs an error or asks another server. $BUILD has the program.
"""
import base64
import json
import os
import runpy
import signal
import subprocess
import sys
import tempfile
import traceback
import urllib.request
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from browser import Browser
from recordings import PROGRAM, Recordings

MODIFIERS = {"Alt": 1, "Control": 2, "Shift": 8}
KEY_CODES = {"Backspace": 8, "Tab": 9, "Enter": 13, "Escape": 27, "End": 35, "Home": 36,
             "ArrowLeft": 37, "ArrowUp": 38, "ArrowRight": 39, "ArrowDown": 40}
Point = tuple[float, float]


class View:
    """A server and its page. Wherever a place is asked for, a selector means its middle."""

    def __init__(self, browser: Browser, recordings: Recordings) -> None:
        self.browser, self.recordings = browser, recordings
        self.server: subprocess.Popen[str] | None = None
        self.arguments: list[str] = []
        self.url = ""
        self.allows_errors = False

    def open(self, recording: str, *options: str, fragment: str = "", size: Point = (1280, 720)) -> None:
        """`recording` is a method of Recordings."""
        self.close()
        self.arguments = [*self.recordings.arguments(recording), *options]
        self.server = subprocess.Popen([PROGRAM, "view", "--no-open", "--quiet", *self.arguments],
                                       stdout=subprocess.PIPE, text=True)
        assert self.server.stdout
        self.url = self.server.stdout.readline().strip()
        assert self.url, "the server did not start"
        self.browser.call("Network.clearBrowserCookies")
        self.browser.open(self.url + (fragment and "#" + fragment), *map(int, size))
        self.wait("document.querySelector('#verdict:is(.good, .doubt, .bad)')")
        self.settle()

    def stop_server(self) -> None:
        if self.server:
            self.server.terminate()
            self.server.communicate()
        self.server = None

    def close(self) -> None:
        complaints = self.browser.complaints(lambda url: url.startswith(self.url))
        if self.url:
            self.browser.open("about:blank")
        self.browser.events.clear()
        has_crashed = self.server and self.server.poll() is not None
        self.stop_server()
        self.url = ""
        assert not has_crashed and (self.allows_errors or not complaints), complaints

    # What the page and the program say

    def eval(self, script: str) -> Any:
        """It can await `load('state.js')` for a module of the page."""
        return self.browser.evaluate(
            f"(async load => ({script}))(name => import(new URL(`view/page/${{name}}`, location)))")

    def wait(self, condition: str) -> None:
        self.eval(f"{{ then: async done => {{ while (!({condition})) await new Promise(go => setTimeout(go, 20)); done(); }} }}")

    def settle(self) -> None:
        """Waits until no request is under way, and the answers are drawn."""
        self.wait("""!(await load('api.js')).pending.size
            && await new Promise(go => requestAnimationFrame(() => requestAnimationFrame(go)))
            && !(await load('api.js')).pending.size""")

    def state(self) -> Any:
        return self.eval("(await load('state.js')).state")

    def update(self, **changes: Any) -> None:
        self.eval(f"(await load('state.js')).update({json.dumps(changes)})")
        self.settle()

    def texts(self, selector: str) -> list[str]:
        """Of the elements that are shown."""
        return list(self.eval(f"""[...document.querySelectorAll({json.dumps(selector)})]
            .filter(each => each.checkVisibility()).map(each => each.textContent)"""))

    def api(self, name: str, **parameters: Any) -> Any:
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with opener.open(f"{self.url}api/{name}?{urlencode(parameters)}") as answer:
            return json.load(answer)

    def command(self, name: str, *options: str) -> Any:
        """The JSON of a text command, on the same recording."""
        return json.loads(subprocess.check_output([PROGRAM, name, "--json", "-q", *self.arguments, *options]))

    def shot(self, path: str) -> None:
        Path(path).write_bytes(base64.b64decode(self.browser.call("Page.captureScreenshot")["data"]))

    # What a person does. Each waits for the page to settle. `held` is a key such as "Shift".

    def at(self, selector: str, text: str = "", x: float = 0.5, y: float = 0.5) -> Point:
        """A point in the first element shown whose text begins so, by shares of its size."""
        box = self.eval(f"""[...document.querySelectorAll({json.dumps(selector)})]
            .filter(each => each.checkVisibility() && each.textContent.startsWith({json.dumps(text)})).slice(0, 1)
            .map(each => (each.scrollIntoViewIfNeeded(), each.getBoundingClientRect().toJSON()))[0]""")
        assert box, f"there is no {selector} with the text '{text}'"
        return box["x"] + x * box["width"], box["y"] + y * box["height"]

    def mouse(self, kind: str, place: str | Point, held: str = "", **more: Any) -> None:
        x, y = self.at(place) if isinstance(place, str) else place
        self.browser.call("Input.dispatchMouseEvent", type=kind, x=x, y=y, modifiers=MODIFIERS.get(held, 0), **more)

    def hover(self, place: str | Point) -> None:
        self.mouse("mouseMoved", place)
        self.settle()

    def click(self, place: str | Point, text: str = "", held: str = "", times: int = 1) -> None:
        point = self.at(place, text) if isinstance(place, str) else place
        self.mouse("mouseMoved", point, held)
        for count in range(1, times + 1):
            for kind in ("mousePressed", "mouseReleased"):
                self.mouse(kind, point, held, button="left", clickCount=count)
        self.settle()

    def drag(self, start: str | Point, end: Point, held: str = "") -> None:
        x, y = self.at(start) if isinstance(start, str) else start
        self.mouse("mousePressed", (x, y), held, button="left", clickCount=1)
        for point in (((x + end[0]) / 2, (y + end[1]) / 2), end):
            self.mouse("mouseMoved", point, held, button="left", buttons=1)
        self.mouse("mouseReleased", end, held, button="left", clickCount=1)
        self.settle()

    def wheel(self, place: str | Point, down: float, right: float = 0, held: str = "") -> None:
        self.mouse("mouseWheel", place, held, deltaX=right, deltaY=down)
        self.settle()

    def press(self, key: str, held: str = "") -> None:
        text = "\r" if key == "Enter" else key if len(key) == 1 else ""
        for kind in ("keyDown", "keyUp"):
            self.browser.call("Input.dispatchKeyEvent", type=kind, key=key, text=text if kind == "keyDown" else "",
                              code=f"Key{key.upper()}" if key == text and key.isalpha() else key,
                              windowsVirtualKeyCode=KEY_CODES.get(key, 0), modifiers=MODIFIERS.get(held, 0))
        self.settle()

    def type(self, text: str) -> None:
        self.browser.call("Input.insertText", text=text)
        self.settle()

    def back(self) -> None:
        self.eval("new Promise(go => { addEventListener('popstate', () => go(), { once: true }); history.back(); })")
        self.settle()


def passes(test: Any, view: View) -> bool:
    signal.alarm(120)
    try:
        test(view)
        view.close()
    except Exception:
        traceback.print_exc()
        print(*view.browser.complaints(lambda url: True), sep="\n")
        view.stop_server()
        view.browser.open("about:blank")
        return False
    finally:
        view.stop_server()
    return True


def main(*arguments: str) -> None:
    word = "".join(each for each in arguments if not each.endswith(".py"))
    tests = [test for path in arguments if path.endswith(".py")
             for name, test in runpy.run_path(path).items() if name.startswith("test_") and word in name]
    signal.signal(signal.SIGALRM, lambda *_: sys.exit("".join(traceback.format_stack()) + "the page hangs"))
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        browser, recordings = Browser(os.path.join(folder, "profile")), Recordings(Path(folder))
        try:
            failed = [test.__name__ for test in tests if not passes(test, View(browser, recordings))]
        finally:
            browser.close()
    print(f"{len(tests) - len(failed)} passed")
    if failed or not tests:
        sys.exit(f"failed: {', '.join(failed) or 'there is no such test'}")


if __name__ == "__main__":
    main(*sys.argv[1:]) if sys.argv[1:] else sys.exit(__doc__)
