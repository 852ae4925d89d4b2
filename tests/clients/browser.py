#!/usr/bin/env python3
"""Opens a local page in headless Chromium, and uses it as a person would.

usage: browser.py PAGE [STEP ARGUMENT]...

    click TEXT      clicks the first box or button whose text begins so
    hover TEXT      moves the mouse there
    choose TEXT     picks that option of a list
    search TEXT     types into the search field, in place of what it held
    text SELECTOR   prints the text of the matching elements, on one line with | between them
    eval SCRIPT     prints the value
    metric NAME     prints one of the DevTools' metrics, such as TaskDuration in seconds of CPU
    shot FILE       saves a screenshot

It fails if the page throws, logs an error or asks for anything but itself. $CHROMIUM names the browser.
"""
import base64
import json
import os
import signal
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, Callable

WIDTH, HEIGHT = 1200, 580
FLAGS = """--headless --remote-debugging-pipe --disable-gpu --disable-quic --no-first-run
    --disable-background-networking --disable-component-update --disable-sync --disable-lcd-text
    --disable-dev-shm-usage --hide-scrollbars""".split()


class Browser:
    def __init__(self, profile: str) -> None:
        as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
        program = [os.environ.get("CHROMIUM", "chromium"), *FLAGS, *as_root]
        # Chromium reads the DevTools protocol from descriptor 3 and writes it to 4.
        self.process = subprocess.Popen(
            ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", *program,
             f"--user-data-dir={profile}", "about:blank"],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
        self.unread = b""
        self.events: list[Any] = []
        self.session: dict[str, str] = {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        self.call("Performance.enable", timeDomain="threadTicks")

    def receive(self) -> Any:
        assert self.process.stdout
        while b"\0" not in self.unread:
            more = self.process.stdout.read(1 << 20)
            if not more:
                sys.exit("browser.py: Chromium has ended, or is not installed")
            self.unread += more
        message, self.unread = self.unread.split(b"\0", 1)
        return json.loads(message)

    def call(self, method: str, **params: Any) -> Any:
        assert self.process.stdin
        request = {"id": 1, "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(request).encode() + b"\0")
        while "id" not in (message := self.receive()):
            self.events.append(message)
        if "error" in message or "exceptionDetails" in message["result"]:
            sys.exit(f"browser.py: {params}: {message}")
        return message["result"]

    def evaluate(self, script: str) -> Any:
        reply = self.call("Runtime.evaluate", expression=script, returnByValue=True, awaitPromise=True)
        return reply["result"].get("value")

    def open(self, url: str, width: int = WIDTH, height: int = HEIGHT) -> None:
        for domain in ("Page", "Runtime", "Network", "Log"):
            self.call(f"{domain}.enable")
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height,
                  deviceScaleFactor=1, mobile=False)
        self.events.clear()
        self.call("Page.navigate", url=url)
        while not any(event["method"] == "Page.loadEventFired" for event in self.events):
            self.events.append(self.receive())

    def on_element(self, selector: str, text: str, function: str) -> Any:
        return self.evaluate(f"""({function})([...document.querySelectorAll('{selector}')]
            .find(each => each.textContent.startsWith({json.dumps(text)})))""")

    def step(self, name: str, argument: str) -> None:
        if name in ("click", "hover"):
            place = self.on_element(".box, button", argument, """each => {
                each.scrollIntoView({block: 'center'});
                const {x, y, width, height} = each.getBoundingClientRect();
                return {x: x + width / 2, y: y + height / 2}; }""")
            for kind in ["mousePressed", "mouseReleased"] if name == "click" else ["mouseMoved"]:
                self.call("Input.dispatchMouseEvent", type=kind, button="left", clickCount=1, **place)
        elif name == "choose":
            self.on_element("option", argument, """each => {
                each.selected = true; each.parentNode.dispatchEvent(new Event('change')); }""")
        elif name == "search":
            self.evaluate("document.querySelector('input').focus(); document.activeElement.select()")
            self.call("Input.insertText", text=argument)
        elif name == "text":
            print(self.evaluate(f"""[...document.querySelectorAll({json.dumps(argument)})]
                .map(each => each.textContent).join('|')"""))
        elif name == "eval":
            print(self.evaluate(argument))
        elif name == "metric":
            metrics = self.call("Performance.getMetrics")["metrics"]
            print(*(each["value"] for each in metrics if each["name"] == argument))
        elif name == "shot":
            Path(argument).write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))
        else:
            sys.exit(__doc__)

    def complaints(self, may_ask: Callable[[str], bool]) -> list[Any]:
        """What the page has thrown or logged, and what it should not have asked for."""
        def is_complaint(event: Any) -> bool:
            if event["method"] == "Network.requestWillBeSent":
                asked = event["params"]["request"]["url"]
                return not may_ask(asked) and not asked.startswith("data:")
            return event["method"] in ("Runtime.exceptionThrown", "Log.entryAdded")
        return list(filter(is_complaint, self.events))

    def close(self) -> None:
        """Chromium ends when its pipe does."""
        assert self.process.stdin
        self.process.stdin.close()
        try:
            self.process.wait(10)
        finally:
            self.process.kill()


def main(page: str, *steps: str) -> None:
    url = Path(page).resolve().as_uri()
    signal.signal(signal.SIGALRM, lambda *_: sys.exit("browser.py: the page hangs"))
    signal.alarm(120)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        browser = Browser(profile)
        try:
            browser.open(url)
            for name, argument in zip(steps[::2], steps[1::2], strict=True):
                browser.step(name, argument)
        finally:
            browser.close()
    if complaints := browser.complaints(lambda asked: asked == url):
        sys.exit(f"browser.py: {complaints}")


if __name__ == "__main__":
    main(*sys.argv[1:]) if sys.argv[1:] else sys.exit(__doc__)
