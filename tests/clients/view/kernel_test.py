"""The page on a trace of real Linux. tests/kernel/view.bats runs this file."""
from panes import check_each_pane, check_random_selections


def test_every_tab_opens(view):
    view.open("kernel")
    assert view.texts("#verdict")[0].startswith("Complete")
    for key in "2341":
        view.press(key)
    assert view.texts("#lost") == []


def test_the_panes(view):
    view.open("kernel")
    check_random_selections(view, 1, ["elapsed"], longest=10**6)
    check_each_pane(view, "unmap_page_range")


def test_a_snapshot_opens_at_its_trigger(view):
    view.open("triggered")
    caller = view.command("tail")["threads"][0]
    since_start = round((float(caller["time"]) - float(view.api("info")["first"])) * 1e9)
    assert view.state()["left"] < since_start <= view.state()["right"] < view.state()["left"] + 30000
