"""The flame graph, the functions, the source, latency and search."""
import urllib.error

from pane_checks_test import cells, check_each_pane, check_random_selections, number, rows_of
from recordings import DEMO, HOSTILE

# main calls work three times between two timing packets, and the second call takes a longer way.
THREE_CALLS = """code main:: call work; call work; call work; syscall
 work:: jz long; ret; long: nop; nop; call leaf; ret
 leaf:: nop; ret
task app
trace psb+ tsc=1000; tip.pge main; tnt NT TTT NT; tsc 2000; tip.pgd"""


def test_a_user_trace(view):
    view.open("user")
    check_random_selections(view, 6)
    check_that_steps_reach_every_call_with_its_true_ends(view)
    check_that_a_box_on_the_axis_of_instructions_selects_exactly_its_call(view)
    check_each_pane(view, "partition")


def test_samples(view):
    view.open("sampled")
    check_random_selections(view, 3, [""])
    check_each_pane(view, "partition", has_trace=False)


def test_a_damaged_trace(view):
    view.open("damaged")
    assert "gap" in view.texts("#flame .warning")[0]
    check_random_selections(view, 3)
    check_each_pane(view, "partition")


def test_2000_threads(view):
    view.open("threads")
    check_random_selections(view, 3)
    check_each_pane(view, "work")


def test_the_flame_graph_zooms_turns_over_and_changes_its_weight(view):
    view.open("user")
    check_that_a_zoom_brings_what_was_summed_up(view)
    view.click("#flame button", "Reset")
    view.hover(view.at(".box", "count_primes"))
    assert view.texts("#flame .tip div") == [
        "count_primes", "demo", "607,188 instructions, 26.49%", "36,001 instructions in itself", "1 call"]
    view.click(".box", "sort_both")
    assert view.texts(".box.caller") == ["main", "_start", "all  ·  2,292,490 instructions"]
    view.click("#flame .segments button", "Time")
    assert view.texts(".box.caller") == ["main", "_start", "all  ·  470 µs"]
    view.back()
    view.press("b")
    view.click(".box", "swap")
    assert view.texts(".box:not(.caller)")[:2] == ["swap", "insertion_sort"]
    view.click(".box", "insertion_sort", times=2)
    assert view.texts("#source .title .name") == ["insertion_sort"]


def check_that_a_zoom_brings_what_was_summed_up(view):
    coarse = view.api("flame", parts=20)
    names = {function["name"]: int(id) for id, function in coarse["functions"].items()}
    assert "fill" not in names and len(coarse["boxes"]) < len(view.api("flame")["boxes"])
    view.update(path=[names["_start"], names["main"], names["sort_both_ways"]])
    assert "system_call" not in [each["name"] for each in view.api("flame")["functions"].values()]
    rows = view.api("functions")
    names = {function["name"]: int(id) for id, function in rows["functions"].items()}
    view.update(path=[names["_start"], names["main"], names["system_call"]])
    assert view.texts(".box:not(.caller)") == ["system_call"]


def test_the_table_sorts_filters_and_leads_to_callers(view):
    view.open("user", fragment="tab=functions")
    view.click(".table .head button", "Calls")
    assert [row[5] for row in cells(view, "#functions .table")[:2]] == ["swap", "fibonacci"]
    view.click("#functions .table .rows .row")
    view.press("ArrowDown")
    assert view.texts(".callers .head span")[0] == "Callers of fibonacci"
    view.click(".callers .name", "main")
    assert view.texts("#functions .table [aria-selected=true] .name") == ["main"]
    view.click(".filter")
    view.type("prime")
    assert [row[5] for row in cells(view, "#functions .table")] == ["is_prime", "count_primes"]


def test_source_opens_at_the_hottest_line_and_follows_a_call(view):
    view.open("user", f"--source-dir={DEMO}", fragment="tab=source")
    view.arguments.pop()
    [told] = view.command("annotate", "--source-only")["functions"]
    hottest = max(told["lines"], key=lambda line: line["count"])
    text = (DEMO / "demo.c").read_text().split("\n")[hottest["line"] - 1]
    assert view.texts(".list[aria-label=Source] .row[aria-selected=true] > span")[1:] == [
        f"{hottest['count']:,}", str(hottest["line"]), text]
    view.click("#source .link", "swap")
    assert view.texts("#source .title .name") == ["swap"]


def test_search_steps_through_calls_that_share_their_times(view):
    view.open(THREE_CALLS)
    view.press("/")
    view.type("wor")
    view.press("Enter")
    seen = []
    for held in "", "", "", "", "Shift":
        view.press("Enter", held)
        seen.append((view.texts(".stepper output")[0], number(view.texts("#flame .box")[0].split()[2])))
    assert seen == [("1 of 3", 2), ("2 of 3", 7), ("3 of 3", 2), ("1 of 3", 2), ("3 of 3", 2)]


def check_that_steps_reach_every_call_with_its_true_ends(view):
    rows = view.api("functions", symbols="sort_both_ways,fill,count_primes")
    for function, _, total, calls, _ in rows_of(rows["rows"], 5):
        for direction in {}, {"back": ""}:
            found, last = [], {}
            while call := view.api("next_call", function=function, **direction, **last).get("call"):
                last = {"start": call["start"], "rank": call["rank"]}
                one = f"{call['thread']},{function},{call['start']},{call['end']},0,{call['earlier']}"
                found.append(view.api("flame", call=one)["total"])
            assert (len(found), sum(found)) == (calls, total)


def check_that_a_box_on_the_axis_of_instructions_selects_exactly_its_call(view):
    main, other = (each["id"] for each in view.api("threads")["threads"])
    for start, thread in (121040, other), (161758, other), (254240, other), (30000, main):
        window = {"from": start, "to": start + 7000}
        [track] = view.api("tracks", axis="instructions", threads=thread, resolution=1, **window)["tracks"]
        whole = [box for box in rows_of(track["boxes"], 8) if box[3] == 0 and box[5] == 1 and not box[7]]
        assert whole
        for entry, length, _, _, function, *_ in whole[::len(whole) // 4 + 1]:
            assert view.api("flame", call=f"{thread},{function},{start},{start + 7000},0,0,{entry}")["total"] == length


def test_search_knows_near_misses_and_reads_no_file(view):
    view.open("user")
    view.press("/")
    view.type("fibonaci")
    view.wait("document.querySelector('#found p').textContent.startsWith('No function')")
    assert "did you mean 'fibonacci'?" in view.texts("#found p")[0]
    for name, bad in (("functions", {"symbols": f"file://{DEMO}/demo.c"}), ("source", {"function": 99999}),
                      ("flame", {"call": "0,1,5"}), ("flame", {"call": "0,1,9,5"}), ("flame", {"parts": 0}),
                      ("relatives", {}), ("next_call", {"function": 0}), ("latency", {"explain": 1})):
        try:
            assert "error" in view.api(name, **bad), (name, bad)
        except urllib.error.HTTPError as refusal:
            assert refusal.code == 400


def test_a_cause_leads_to_its_slow_call(view):
    view.recordings.made["table"] = [str(DEMO.parent / "table/old.tar.zst")]
    view.open("table", fragment="tab=latency")
    view.click("#latency .name", "handle_request")
    [told] = view.command("latency", "--symbols=handle_request")["functions"]
    assert view.texts(".cause")[0].startswith("1" + told["causes"][0]["text"])
    view.click(".cause")
    call = view.state()["call"]
    slowest = view.api("latency", function=call["function"])["rows"][0]["slowest"][0]
    assert (slowest["ns"], slowest["instructions"]) == (told["max_ns"], call["instructions"])
    assert call["start"] < slowest["start"] + slowest["ns"] // 2 < call["end"]
    assert ["grow", "1 / 0"] in [row[:2] for row in cells(view, ".comparison")]
    assert view.texts(".comparison [aria-selected=true] .name") == ["grow"]
    before = len(cells(view, ".comparison"))
    view.click(".comparison [aria-selected=true] .twisty")
    assert len(cells(view, ".comparison")) == before - 2
    view.click(".comparison .link")
    assert view.state()["call"]["instructions"] < call["instructions"]
    view.click(".plot .bar:last-child")
    assert view.state()["call"] == call


def test_names_stay_text(view):
    view.open("hostile")
    check_each_pane(view, HOSTILE)
    assert view.eval("document.querySelectorAll('#panes img, #search img').length") == 0
