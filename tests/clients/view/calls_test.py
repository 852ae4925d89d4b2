"""A call is the same one in the timeline, the latency pane and the search, also with CYC packets."""
from recordings import DEMO


def open_the_slowest_call(view):
    view.recordings.made["table"] = [str(DEMO.parent / "table/old.tar.zst")]
    view.open("table", fragment="tab=latency")
    view.click("#latency .name", "handle_request")
    view.click(".cause")
    function = view.state()["function"]
    return function, view.api("latency", function=function)["rows"][0]["slowest"]


def test_a_slow_call_lists_its_own_instructions(view):
    _, slowest = open_the_slowest_call(view)
    view.update(steps=True)
    view.click(".why [aria-selected=true]")
    entries, moved = set(), 0
    for rank, call in enumerate(slowest[:8], 1):
        selected = view.state()["call"]
        moved += (selected["start"], selected["end"]) != (call["start"], call["start"] + call["ns"])
        assert view.texts(".comparison .head span")[0] == f"Slow call {rank}"
        if view.texts("#steps .ran > p"):
            assert rank > 4, "only a call of a few cycles may be listed in part, with a note"
        else:
            whole = f"{call['instructions']} instructions" if call["instructions"] <= 500 else "1 to 500"
            assert view.texts("#steps header .faint") == [whole]
            entries.add(view.texts("#steps .step")[0])
        view.press("ArrowDown")
    assert moved and len(entries) == 1


def test_steps_go_on_from_the_selected_call(view):
    _, slowest = open_the_slowest_call(view)
    starts = sorted(call["start"] for call in slowest)
    at = starts.index(slowest[0]["start"])
    for key, step in ("n", 1), ("N", -1):
        view.press(key)
        start = view.state()["call"]["start"]
        assert min(starts, key=lambda each: abs(each - start)) == starts[at + step]
        view.back()


def test_latency_tells_of_the_selection_that_a_call_hides(view):
    _, [slowest, *_] = open_the_slowest_call(view)
    assert "selected before" not in view.texts("#latency .title")[0]
    view.update(**{"from": 0, "to": slowest["start"] + 2 * slowest["ns"]})
    assert "selected before this call" in view.texts("#latency .title")[0]


def test_the_search_says_what_its_shares_and_calls_are(view):
    for recording, share, call in ("user", " self", "One call of"), ("sampled", " total", "A run of samples of"):
        view.open(recording)
        view.press("/")
        view.type("partition")
        view.wait("document.querySelector('#found .number')")
        assert view.texts("#found .number")[0].endswith("%" + share)
        view.press("Enter")
        view.press("Enter")
        assert view.texts(".chip")[0].startswith(call)
