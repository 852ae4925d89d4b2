"""The frame around the timeline and the panes."""
import subprocess

from recordings import HOSTILE, PROGRAM


def test_the_address_holds_the_state_and_back_works(view):
    view.open("user", fragment="tab=source&from=1000&to=251000&tracks=nonsense&cpus=x")
    assert view.texts("[role=tab][aria-selected=true]") == ["Source"]
    assert view.texts(".chip") == ["250 µs from 1.00 µs"]
    assert view.state()["tracks"] == "threads"
    view.click("[role=tab]", "Functions")
    view.click(".chip")
    assert view.eval("location.hash") == "#tab=functions"
    view.back()
    assert view.state()["to"] == 251000
    view.back()
    assert view.texts("[role=tab][aria-selected=true]") == ["Source"]


def test_help_colours_and_divider(view):
    view.open("user")
    assert view.texts("#verdict") == ["Complete"]
    view.press("?")
    assert "Light or dark colourst" in view.texts("dialog p")
    view.press("Escape")
    assert not view.texts("dialog")

    paper = "getComputedStyle(document.body).backgroundColor"
    light = view.eval(paper)
    view.press("t")
    assert view.eval(paper) != light
    view.click("#theme")
    assert view.eval(paper) == light

    view.drag("#divider", (600, 300))
    assert abs(view.at("#divider")[1] - 300) < 2


def test_the_verdict_has_the_warnings_of_report(view):
    view.open("damaged")
    assert view.texts("#verdict.bad")[0].startswith("Incomplete")
    view.click("#verdict")
    warnings = subprocess.run([PROGRAM, "report", *view.arguments], capture_output=True, text=True).stderr
    problems = view.texts(".problem p:first-child")
    assert len(problems) == warnings.count("warning: ") > 0
    assert all(problem in warnings for problem in problems)


def test_stacks_that_are_cut_short_are_told(view):
    data = str(view.recordings.folder / "cut.data")
    subprocess.run(["perf", "record", "-qN", "-e", "cpu-clock:u", "--call-graph=dwarf,8", "-o", data, "--",
                    "awk", "BEGIN { while (i < 1000000) i++ }"], check=True, stdin=subprocess.DEVNULL)
    view.recordings.made["cut"] = [data]
    view.open("cut")
    assert "stacks are cut short" in view.texts("#flame .warning")[0]
    view.click("#verdict:not(.good)")
    assert any("stacks are cut short" in problem for problem in view.texts(".problem"))


def test_every_tab_opens_on_every_kind_of_recording(view):
    for recording in ("sampled", "damaged", "threads", "hostile"):
        view.open(recording)
        for key in "2341":
            view.press(key)
        assert view.eval("document.querySelectorAll('img[src=x]').length") == 0
        assert view.texts("#lost") == []


def test_a_name_from_the_address_stays_text(view):
    view.open("hostile")
    names = view.api("names", functions="1,2,3")["functions"]
    function = next(int(id) for id, each in names.items() if each["name"] == HOSTILE)
    thread = view.api("threads")["threads"][0]["id"]
    view.update(call={"thread": thread, "function": function, "start": 0, "end": 200, "instructions": 0, "earlier": 0, "entry": None})
    view.wait("document.querySelector('.chip').textContent.includes('<img')")
    assert view.texts(".chip") == [f"One call of {HOSTILE}, 200 ns"]


def test_the_policy_forbids_markup_from_strings(view):
    view.open("user")
    view.allows_errors = True
    assert view.eval("(() => { try { document.body.innerHTML = '<b>'; } catch (e) { return e.name; } })()") == "TypeError"


def test_time_is_the_first_selection(view):
    view.open("user", "--time", "+100us,+150us")
    assert view.texts(".chip") == ["50.0 µs from 100 µs"]
    assert (view.state()["left"], view.state()["right"]) == (100000, 150000)


def test_the_work_of_a_tab_that_is_left_goes_on_when_it_is_back(view):
    view.open("user")
    # The request is made and the tab is left before an answer can come.
    view.eval("""await (async ({ ask }, { update }) => {
        ask('flame test', 'verdict').then(answer => { window.answer = answer; });
        update({ tab: 'functions' });
    })(await load('api.js'), await load('state.js'))""")
    view.settle()
    assert view.eval("window.answer") is None
    view.press("1")
    view.wait("window.answer")


def test_long_work_shows_its_progress(view):
    view.open("user")
    view.eval("""await (async ({ jobName, pending }) => {
        const jobs = [{ pane: 'index', done: 1, total: 4 }, { pane: jobName('flame'), done: 2, total: 5 }];
        const real = fetch;
        window.fetch = async url => url.includes('status') ? Response.json({ isIndexing: true, jobs }) : real(url);
        pending.set('flame', { since: -5000 });
    })(await load('api.js'))""")
    view.wait("document.querySelector('.progress:not([hidden])')?.ariaLabel === 'Decoding 40%'")
    assert view.texts("#indexing") == ["Indexing 25%"]


def test_losses_show_before_the_index_is_built(view):
    view.open("damaged")
    view.eval("""await (async ({ mountVerdict }, { connection }) => {
        connection.addEventListener('indexed', event => event.stopImmediatePropagation());
        mountVerdict(document.getElementById('verdict'));
        connection.dispatchEvent(new Event('indexing'));
    })(await load('shell/verdict.js'), await load('api.js'))""")
    view.wait("document.querySelector('#verdict.so-far')")
    view.click("#verdict")
    assert "cut short" in view.texts(".problem")[0]


def test_a_lost_server_is_told(view):
    view.open("user")
    view.allows_errors = True
    view.stop_server()
    view.wait("!document.getElementById('lost').hidden")
    assert "run it again" in view.texts("#lost")[0]
