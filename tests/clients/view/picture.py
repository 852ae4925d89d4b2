"""The picture in the README, for `make remake-view`."""
from harness import View
from recordings import ROOT

PICTURE = ROOT / "man/view.png"


def test_picture(view: View) -> None:
    view.open("user", fragment="left=420000&right=454000&tab=source", size=(1280, 860))
    is_drawn = "document.getElementById('timeline').ariaBusy === 'false'"
    view.drag("#divider", (640, 500))
    view.wait(is_drawn)
    view.click((1000, 203))
    view.hover((640, 20))
    view.wait(is_drawn)
    view.shot(str(PICTURE))
    assert PICTURE.stat().st_size < 200_000
