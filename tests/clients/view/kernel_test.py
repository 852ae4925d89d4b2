"""The page on a trace of real Linux. tests/kernel/view.bats runs this file."""
from pane_checks_test import check_each_pane, check_random_selections
from timeline import legend, window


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


def test_the_timeline_has_the_kernel(view):
    view.open("kernel")
    assert {"Kernel code", "Off CPU", "Interrupt"} <= set(legend(view))
    view.click("#timeline footer button", "CPUs")
    assert "Thread" in legend(view)
    assert all(name.startswith("CPU ") for name in view.texts(".track .label span"))

    # A system call that is found by its name is brought into view, and lists what it ran.
    view.press("/")
    view.type("do_nanosleep")
    view.press("Enter")
    view.press("Enter")
    view.wait("(await load('state.js')).state.call")
    call = view.state()["call"]
    first, last = window(view)
    assert first < call["start"] < call["end"] < last < first + 3 * (call["end"] - call["start"])
    view.click("#timeline footer button", "List instructions")
    view.wait("document.querySelector('#steps .line')")
    assert view.texts("#steps .line b")[0] == "do_nanosleep"
