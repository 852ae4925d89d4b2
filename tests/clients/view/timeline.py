"""Finds places on the timeline as a person does, by the ruler and the names of the tracks."""
from typing import Any

from harness import Point, View

STRIP, ROW = 16, 17


def window(view: View) -> tuple[float, float]:
    """What is in sight, once it keeps still and is drawn whole."""
    view.settle()
    view.wait("document.getElementById('timeline').ariaBusy === 'false'")
    first, last = view.eval("(({ from, to }) => [from, to])((await load('timeline/scene.js')).scene.view)")
    return first, last


def point(view: View, place: float, row: int | None = None, track: str = "") -> Point:
    """In a row of calls of a track, or else in the strip above those."""
    first, last = window(view)
    x, _ = view.at(".ruler", x=(place - first) / (last - first))
    top = view.eval(f"""[...document.querySelectorAll('.track')]
        .find(each => each.textContent.startsWith({track!r})).getBoundingClientRect().top""")
    return x, top + (STRIP / 2 if row is None else STRIP + (row + 0.5) * ROW)


def tip(view: View, *where: Any) -> list[str]:
    view.hover(point(view, *where))
    return view.texts("#timeline .tip > *")



def pixel(view: View, place: Point) -> list[int]:
    return list(view.eval(f"""(canvas => {{
        const {{ x, y }} = canvas.getBoundingClientRect(), copy = new OffscreenCanvas(1, 1).getContext('2d');
        copy.drawImage(canvas, Math.round((x - {place[0]}) * devicePixelRatio), Math.round((y - {place[1]}) * devicePixelRatio));
        return [...copy.getImageData(0, 0, 1, 1).data.slice(0, 3)]; }})(document.querySelector('.calls'))"""))

def legend(view: View) -> list[str]:
    window(view)
    return view.texts("#timeline .legend > *")
