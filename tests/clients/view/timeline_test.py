"""The overview and the timeline."""
from recordings import DEMO, HOSTILE
from timeline import legend, pixel, point, tip, window

# The page counts from the first TSC, so its times are 1000 less than these.
EVERY_KIND = """
code main:: call parse; call quick; ptwrite %rax; syscall; back: call parse; hit: nop; syscall
 woken: nop; jz late; late: call parse; syscall
 parse:: jz 1f; 1: call scan; ret
 scan:: nop; jz 1f; 1: ret
 quick:: nop; ret
task app tid=100
task other tid=200
cpu 0 app
trace psb+ tsc=1000; tip.pge main; tsc 2000; tnt N; tsc 3000; tnt NT; tsc 4000; tnt TT; tsc 5000; ptw 42
 tsc 6000; tip.pgd; tsc 7000; tip.pge back; tnt NNTT; tsc 8000; fup hit; tip.pgd; tsc 9000; tip.pge hit
 tsc 10000; tip.pgd; tsc 14000; tip.pge woken; tsc 15000; tnt N; ovf; tsc 17000; fup scan
 tsc 18000; tnt N; tip late; tsc 20000; tnt NNTT; tsc 21000; tip.pgd
at 2500 sample scan; 10500 switch other; 13500 switch app
"""


def near(values, wanted, slack):
    return all(abs(a - b) <= slack for a, b in zip(values, wanted, strict=True))


def test_each_thing_is_shown_as_what_it_is(view):
    view.open(EVERY_KIND)
    assert tip(view, 2500, 1) == ["parse", "app", "2.00 µs, from 1 µs"]
    assert tip(view, 1500)[0] == "Sample in scan"
    assert tip(view, 4000) == ["PTWRITE 0x2a", "At 4 µs"]
    assert tip(view, 5500)[:2] == ["Not traced", "1.00 µs, from 5 µs"]
    assert tip(view, 7500)[0] == "Interrupt or fault"
    assert tip(view, 11000)[:2] == ["Off CPU", "3.00 µs, from 9.500 µs"]
    assert tip(view, 11000, 0)[-1] == "Here: Off CPU, for 3.00 µs"
    assert tip(view, 15000)[0] == "Gap: the processor dropped packets"
    assert {"Off CPU", "Not traced", "Interrupt", "Gap", "PTWRITE", "Sample"} <= set(legend(view))

    view.click("#timeline footer button", "CPUs")
    assert view.texts(".track .label span") == ["CPU 0"]
    assert tip(view, 3000)[0] == "app 100"
    assert tip(view, 13500, 0)[2].endswith("from 0 ns")  # although this run began at 12.5 µs
    view.click(point(view, 2500, 1))
    assert view.texts(".chip") == ["One call of parse, 2.00 µs"]


def test_selections_and_instructions(view):
    view.open(EVERY_KIND)
    view.drag(view.at(".ruler", x=0.25), view.at(".ruler", x=0.5))
    view.drag(view.at(".ruler", x=0.5), view.at(".ruler", x=0.75))
    assert near([view.state()["from"], view.state()["to"]], [5000, 15000], 20)
    view.click(".track .label", "app")
    assert view.texts(".chip")[1:] == ["app 100"]
    view.click(".track .label", "other", held="Control")
    assert view.texts(".chip")[1:] == ["2 threads"]
    view.drag(point(view, 1000, 0), point(view, 3000, 1), held="Shift")
    assert near([view.state()["from"], view.state()["to"]], [1000, 3000], 20)
    assert view.texts(".chip")[1:] == ["app 100"]

    for key in "jxm":
        view.press(key)
    assert view.texts(".chip") == ["20.0 µs from 0 ns", "2 threads"]

    view.click(point(view, 1500, 2))
    assert view.texts(".chip") == ["One call of scan, 1.00 µs"]
    view.press("ArrowUp")
    assert view.texts(".chip") == ["One call of parse, 2.00 µs"]
    view.press("l")
    assert view.texts("#steps .line b") == ["parse", "scan", "parse"]
    ran = view.eval("[...document.querySelectorAll('#steps .step')].map(row => row.lastChild.data.split(' ')[0])")
    assert ran == ["je", "callq", "nop", "je", "retq", "retq"]
    view.press("l")

    # quick begins and ends between two timing packets, after the 8 instructions of main and parse.
    view.press("Escape")
    view.press("i")
    assert tip(view, 9, 1) == ["quick", "app", "2 instructions, from instruction 8"]
    assert tip(view, 8.5, 3)[0] == "nop"
    view.click(point(view, 9, 1))
    assert view.texts(".chip") == ["One call of quick, 2 instructions"]
    assert view.state()["call"]["entry"] == 8
    view.press("i")
    assert window(view) == (0, 20000)


def test_zoom_and_pan(view):
    view.open(EVERY_KIND)
    view.wheel(point(view, 5000, 0), -120)
    first, last = window(view)
    assert last - first < 15000 and near([(5000 - first) / (last - first)], [0.25], 0.002)
    view.drag(point(view, 9000, 0), point(view, 7000, 0))
    assert near(window(view), [first + 2000, last + 2000], 20)

    def move(action, *arguments, **more):
        """By how much the length is multiplied, and the middle moved."""
        before = window(view)
        action(*arguments, **more)
        after = window(view)
        return round((after[1] - after[0]) / (before[1] - before[0]), 6), sum(after) - sum(before)

    def fingers(*arguments, **more):
        """A gesture of its own, however soon it follows the one before."""
        clock[0] += 10
        view.mouse("mouseWheel", ".calls", deltaX=arguments[1], deltaY=arguments[0], timestamp=clock[0], **more)

    clock = [view.eval("Date.now() / 1000")]
    assert move(fingers, -20, 0, held="Control")[0] < 1
    factor, shift = move(fingers, 2, 30)
    assert factor == 1 and shift > 0
    assert move(fingers, 20, 0) == (1, 0)
    assert move(view.press, "w")[0] < 1 < move(view.press, "s")[0]
    assert move(view.press, "a")[1] < 0 < move(view.press, "d")[1]

    view.press("0")
    assert window(view) == (0, 20000)
    (x, y), (x1, _), (x2, _) = (point(view, time, 0) for time in (4000, 8000, 12000))
    for kind, far in (("touchStart", x1), ("touchMove", x2), ("touchEnd", None)):
        view.browser.call("Input.dispatchTouchEvent", type=kind,
                          touchPoints=[{"x": x, "y": y, "id": 0}, {"x": far, "y": y, "id": 1}] if far else [])
    assert near(window(view), [2000, 12000], 50)
    view.press("0")
    window(view)
    view.drag(view.at("#overview canvas", x=0.05), view.at("#overview canvas", x=0.25))
    assert near(window(view), [1000, 5000], 20)
    view.drag(view.at("#overview canvas", x=0.15), view.at("#overview canvas", x=0.1))
    assert near(window(view), [0, 4000], 20)
    before = window(view)
    view.click(point(view, 1500, 2), times=2)
    first, last = window(view)
    assert 900 < first < 1000 and 2000 < last < 2100
    view.back()
    assert near(window(view), before, 0.01)


def test_a_user_trace_from_sums_to_a_call(view):
    view.open("user")
    view.browser.call("Emulation.setDeviceMetricsOverride", width=1280, height=720, deviceScaleFactor=2, mobile=False)
    assert "Many calls, summed" in legend(view)
    title, most = tip(view, 170000, 4)[:2]
    assert title.endswith("calls, too close to draw apart") and most == "Most of it is swap"
    assert view.eval("(canvas => canvas.width / canvas.clientWidth)(document.querySelector('.calls'))") == 2

    # With inlined frames an answer ends with its window, but a call keeps its length.
    view.update(left=170000, right=171000)
    view.click(point(view, 170500, 2))
    (call,) = view.command("latency", "--symbols", "sort_both_ways")["functions"]
    assert view.state()["call"]["end"] - view.state()["call"]["start"] == call["total_ns"]

    # With no answer to be had, a zoom draws from the one at hand.
    middle = point(view, 170200, 0)
    before = pixel(view, middle)
    view.eval("window.fetch = () => new Promise(() => {})")
    view.mouse("mouseWheel", middle, deltaX=0, deltaY=-240)
    view.wait("(await load('state.js')).state.left > 170000 && !(await load('timeline/scene.js')).scene.view.isMoving")
    assert pixel(view, middle) == before != [255, 255, 255]


def test_a_call_lists_the_lines_of_its_source(view):
    view.open("user", "--source-dir", str(DEMO), fragment="steps=true")
    view.press("/")
    view.type("swap")
    view.press("Enter")
    view.press("Enter")
    view.wait("document.querySelector('#steps .line')")
    source = (DEMO / "demo.c").read_text().splitlines()
    lines = [source[int(place.removeprefix("demo.c:")) - 1].strip() for place in view.texts("#steps .line span")]
    assert view.texts("#steps .line code") == lines and view.texts("#steps .line b") == ["swap"]
    assert view.texts("#steps .step")[-1].endswith("retq")
    assert {"Source line", "Instruction"} <= set(legend(view))


def test_samples(view):
    view.open("sampled")
    assert "Instructions" not in view.texts("#timeline footer button")
    middle = 150000
    assert any(line.startswith("Successive samples") for line in tip(view, middle, 0))
    view.click(point(view, middle, 0))
    state = view.state()
    assert state["call"] is None and state["from"] <= middle <= state["to"] and len(state["threads"]) == 1


def test_damage(view):
    view.open("damaged")
    assert "Gap" in legend(view)
    view.press("C")
    assert "Gap" in legend(view) and "Many calls, summed" not in legend(view)


def test_frames_that_no_return_confirms_after_a_gap_are_inferred(view):
    view.open("""code main:: call work; ud2\n work:: nop; top: jnz top; ud2\n elsewhere:: nop; again: jz 1f; 1: syscall
trace psb+ tsc=1000; tip.pge main; tnt T; tsc 2000; tnt T; ovf; tsc 3000; fup again; tnt N; tsc 5000; tip.pgd""")
    assert "Inferred" in legend(view)
    lines = tip(view, 3000, 1)
    assert lines[0] == "work" and "Inferred, not seen" in lines


def test_2000_threads_and_a_call_from_another_pane(view):
    view.open("threads")
    window(view)
    assert view.texts("#timeline header .gutter span") == ["2,000 threads"]
    assert len(view.texts(".track")) < 15
    asked = view.eval("""performance.getEntriesByType('resource').map(each => new URL(each.name))
        .filter(url => url.pathname.endsWith('/tracks')).flatMap(url => url.searchParams.get('threads').split(','))""")
    assert 0 < len(set(asked)) < 20
    first = view.texts(".track .label span")[0]
    view.drag(view.at(".calls", y=0.9), view.at(".calls", y=0.1))
    assert first not in view.texts(".track .label span")

    # The thread with the tid 2500 is in main from 1,500,100 to 1,500,600, and work takes no time.
    thread = next(each["id"] for each in view.api("threads")["threads"] if each["tid"] == 2500)
    ids = {each["name"]: int(id) for id, each in view.api("tracks", threads=thread, resolution=1)["functions"].items()}
    call = {"thread": thread, "instructions": 0, "earlier": 0, "entry": None}
    view.update(call={**call, "function": ids["main"], "start": 1500100, "end": 1500600})
    assert window(view) == (1499850, 1500850)
    assert tip(view, 1500200, 0, "t1500")[0] == "main"
    view.update(call={**call, "function": ids["work"], "start": 1500400, "end": 1500400})
    assert tip(view, 2, 1, "t1500") == ["work", "app", "2 instructions, from instruction 1"]
    x, y = point(view, 2, 1, "t1500")
    assert pixel(view, (x, y - 9)) == [0x1c, 0x20, 0x27] and "The selected function" in legend(view)


def test_names_stay_text_and_a_search_stands_out(view):
    view.open("hostile")
    assert view.texts(".track .label span") == [f"{HOSTILE[:11]} 100"]
    view.press("i")
    assert tip(view, 2, 1)[0] == HOSTILE
    places = [point(view, 2.9, row) for row in (0, 1)]
    view.update(search="img")
    assert [pixel(view, place) for place in places] == [[0xec, 0xee, 0xf2], [0xd5, 0x5b, 0xf0]]


def test_a_trace_without_times_has_instructions_as_its_axis(view):
    view.open("""set record-times=0
code main:: call work; nop; nop; syscall\n work:: nop; ret
trace psb+; tip.pge main; tnt T; tip.pgd""")
    assert tip(view, 2, 1) == ["work", "app", "2 instructions, from instruction 1"]
    assert not view.texts("#overview")
