"""Checks of the panes that hold for any recording. The text commands say what is right."""
import random
from collections import Counter

WEIGHTS = {"": "", "time": "_ns", "elapsed": "_elapsed_ns"}


def rows_of(numbers, width):
    return [numbers[i:i + width] for i in range(0, len(numbers), width)]


def cells(view, selector):
    """The texts of each row that is drawn."""
    return view.eval(f"""[...document.querySelectorAll('{selector} .rows > .row')]
        .filter(row => row.checkVisibility()).map(row => [...row.children].map(cell => cell.textContent))""")


def label(item):
    return item.get("label", item["symbol"])


def number(text):
    return int(text.replace(",", ""))


def first_event(view, *options):
    """The first in a report that has any costs."""
    events = [event for event in view.command("report", *options)["events"] if event["total"] or event.get("nodes") or event.get("rows")]
    return events[0] if events else {"rows": [], "nodes": []}


def stacks_of(nodes):
    """For each (depth, name, ...) in preorder, its chain of names and the rest."""
    stack = []
    for depth, name, *rest in nodes:
        stack[depth:] = [name]
        yield tuple(stack), *rest


def check_selection(view, parameters, options, suffix):
    """The table and both flame graphs against report."""
    def name(answer, function):
        return answer["functions"][str(function)]["name"]

    table = view.api("functions", **parameters)
    told = first_event(view, "--children", *options)
    got = sorted((name(table, function), *costs, calls) for function, *costs, calls, _ in rows_of(table["rows"], 5))
    assert got == sorted((label(row), row["self" + suffix], row["inclusive" + suffix], row.get("calls", 0))
                         for row in told["rows"]), options

    tree = first_event(view, "--tree", *options)
    down, up = Counter(), Counter()
    for stack, node in stacks_of((node["depth"], label(node), node) for node in tree["nodes"]):
        down[stack] += node["inclusive" + suffix]
        for depth in range(len(stack) if node["self" + suffix] else 0):
            up[stack[depth:][::-1]] += node["self" + suffix]
    for expected, more in (down, {}), (up, {"inverted": ""}):
        flame = view.api("flame", parts=200, **parameters, **more)
        assert flame["total"] == tree.get("total" + suffix, 0), options
        got = Counter()
        for stack, total in stacks_of((depth - 1, function >= 0 and name(flame, function), total)
                                      for depth, function, total, *_ in rows_of(flame["boxes"], 6)):
            got[stack] += total
        # What is not a box of its own is in the sum beside it.
        for stack, total in list(expected.items()):
            if stack not in got and (stack[:-1] in got or len(stack) == 1):
                assert total < max(1, flame["total"] // 200), (options, stack)
                expected[(*stack[:-1], False)] += total
        # Functions of one name are summed up apart, and so may be partly in a sum.
        twins = {each for each, count in Counter(row["name"] for row in flame.get("functions", {}).values()).items() if count > 1}
        assert all(total == expected[stack] for stack, total in got.items() if not twins & set(stack)), options


def check_random_selections(view, count, weights=tuple(WEIGHTS), longest=2**64):
    chance, info = random.Random(19), view.api("info")
    threads = view.api("threads")["threads"]
    for turn in range(count):
        start, end = sorted(chance.randrange(info["duration"]) for _ in "ab")
        end = min(end, start + longest)
        weight = weights[turn % len(weights)]
        parameters, options = {"from": start, "to": end}, [f"--time=+{start}ns,+{end}ns"]
        if weight:
            parameters["weight"] = weight
            options += [f"--weight={weight}"]
        if chance.random() < 0.5:
            parameters["inline"] = ""
            options += ["--inline"]
        if chance.random() < 0.5:
            some = chance.sample([each for each in threads if each["tid"] > 0], k=max(1, min(len(threads) // 2, 300)))
            parameters["threads"] = ",".join(str(each["id"]) for each in some)
            options += ["--tid=" + ",".join(str(each["tid"]) for each in some)]
        check_selection(view, parameters, options, WEIGHTS[weight])


def check_each_pane(view, function, has_trace=True):
    """Finds a function as a user would, and sees it in each pane."""
    event = first_event(view, "--children", "--inline")
    [row] = [row for row in event["rows"] if label(row) == function]
    assert f" {event['total']:,} " in view.texts("#flame .box")[0]

    view.press("/")
    view.type(function[:-1].upper())
    assert function in view.texts("#found .name")
    view.click("#found .name", function)
    assert set(view.texts("#flame .match")) <= {function, ""} and view.texts("#flame .match, #flame .hides-match")

    view.click("[role=tab]", "Functions")
    [chosen] = view.eval("""[...document.querySelectorAll('#functions .table [aria-selected=true]')]
        .map(row => [...row.children].map(cell => cell.textContent))""")
    assert (number(chosen[0]), number(chosen[2]), chosen[5]) == (row["self"], row["inclusive"], function)
    for side in "callers", "callees":
        nodes = first_event(view, "--inline", "--recursion=fold", f"--{side}={function}")["nodes"]
        shown = [(name.removesuffix("inlined"), number(total)) for name, _, total, _ in cells(view, f".{side}")]
        assert shown == [(label(node), node["inclusive"]) for node in nodes if node["depth"] == 1][:max(len(shown), 1)]

    view.click("[role=tab]", "Source")
    [told] = view.command("annotate", f"--symbols={function}")["functions"]
    counts = {each.get("address", each["offset"])[2:]: each["count"] if has_trace else each["events"][0]["samples"] for each in told["instructions"]}
    shown = {row[2]: number(row[1] or "0") for row in cells(view, "#source [aria-label=Instructions]")}
    assert any(shown.values()) and shown.items() <= counts.items()

    view.click("[role=tab]", "Latency")
    if not has_trace:
        assert "need an Intel PT trace" in view.texts("#latency .notice")[0]
        return
    view.click("#latency .segments button", "Instructions")
    [told] = view.command("latency", "--by=instructions", f"--symbols={function}")["functions"]
    assert [number(text) for text in view.texts(".spread dd")] == [
        told[key + "_instructions"] for key in ("p50", "p90", "p99", "max", "total")]
    view.click(".why .rows .row")
    assert number(cells(view, ".comparison")[0][2]) == told["max_instructions"]
    view.click("[role=tab]", "Flame")
    assert view.texts("#flame .box")[0] == f"all  ·  {told['max_instructions']:,} instructions"
