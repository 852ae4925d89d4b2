#!/usr/bin/env python3
"""Opens a file in speedscope, in headless Chromium, and lists what its Export button saves.

usage: speedscope.py INDEX.HTML FILE

Each line is "START END NAME", callers first, in nanoseconds from the start of its thread.
"""
import base64
import json
import signal
import sys
import tempfile
from pathlib import Path
from typing import Any

from browser import Browser

EXPORT = """new Promise(saved => {
    URL.createObjectURL = blob => saved(blob.text());
    HTMLAnchorElement.prototype.click = () => {};
    setInterval(() => [...document.querySelectorAll('div')]
        .findLast(each => each.textContent.endsWith('Export'))?.click(), 50);
})"""


def imported(page: Path, file: Path, folder: str) -> Any:
    # This is how speedscope's own command hands it a file.
    script = Path(folder, "load.js")
    content = base64.b64encode(file.read_bytes()).decode()
    script.write_text(f"speedscope.loadFileFromBase64({json.dumps(file.name)}, '{content}')")
    browser = Browser(folder)
    try:
        browser.open(f"{page.resolve().as_uri()}#localProfilePath={script}")
        return json.loads(browser.evaluate(EXPORT))
    finally:
        browser.close()


def main(page: str, file: str) -> None:
    signal.signal(signal.SIGALRM, lambda *_: sys.exit("speedscope.py: the file does not load"))
    signal.alarm(120)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        saved = imported(Path(page), Path(file), folder)
    for profile in saved["profiles"]:
        slices: list[list[Any]] = []
        stack: list[list[Any]] = []
        for event in profile["events"]:
            time = round(event["at"] * 1000)
            if event["type"] == "O":
                slices.append([time, time, saved["shared"]["frames"][event["frame"]]["name"]])
                stack.append(slices[-1])
            else:
                stack.pop()[1] = time
        for each in slices:
            print(*each)


if __name__ == "__main__":
    main(*sys.argv[1:]) if len(sys.argv) == 3 else sys.exit(__doc__)
