"""The library's answers, against ptgen's truth, scenarios, and what the program prints."""
import hashlib
import json
import locale
import os
import random
import subprocess
import tempfile
import unittest
from collections import Counter
from pathlib import Path

import ptd
from ptd import Query

DEMO = ptd.ROOT / "testdata/demo"
# One PEBS sample, without a stack or a source line, in a trace without branches.
SAMPLED = """
    set   branch=0
    code  main:: nop
    task  app
    cpu   0 app
    trace psb+ tsc=1000; bbp 4; bip 0 main; bip 1 1; bep
    at    5 hw-id 0
"""


def folder_of(case):
    return DEMO if case == "demo" else ptd.BUILD / "cases" / case


def opened(folder, **options):
    return ptd.Recording(folder / "perf.data", symfs=folder / "symfs", **options)


def truth_of(case):
    return json.loads((folder_of(case) / "truth.json").read_text())


def program(command, folder, check=True, **options):
    words = [b"--" + name + (b"=" + value if value else b"") for name, value in ptd.encoded(options)]
    return subprocess.run([ptd.BUILD / "ptdecode", command, folder / "perf.data", "--symfs",
                           folder / "symfs", *words], check=check, capture_output=True)


def ns_of(seconds):
    return int(seconds.replace(".", ""))


def seconds_of(ns):
    return f"{ns // 10**9}.{ns % 10**9:09}"


def name_of(recording, item):
    return recording.look_up("function", item["function"])["name"]


def sums(items, key, value="self"):
    result = Counter()
    for item in items:
        result[key(item)] += item[value]
    return dict(result)


class Case(unittest.TestCase):
    maxDiff = 2000

    def scratch(self):
        return Path(self.enterContext(tempfile.TemporaryDirectory()))

    def scenario(self, text):
        folder = self.scratch()
        lines = "\n".join(line.strip() for line in text.splitlines())
        subprocess.run([ptd.ROOT / "tests/scenario/generate", "-", folder], input=lines, text=True,
                       check=True)
        return folder

    def assertSameItems(self, ours, theirs):
        """Unlike assertEqual, it is quick to say where long lists differ."""
        self.assertTrue(theirs)
        for our, their in zip(ours, theirs):
            self.assertEqual(our, their)
        self.assertEqual(len(ours), len(theirs))

    def assertSameWarnings(self, query, stderr):
        quality = query.quality()
        for problem, line in zip(quality["problems"], stderr.decode().splitlines(), strict=True):
            self.assertTrue(line.endswith("; ".join(filter(None, (problem["message"],
                                                                  problem["hint"])))), line)
            self.assertFalse(quality["is_complete"] and problem["kind"] < ptd.PROBLEM_IGNORED_RECORDS)

    def assertFails(self, code, text, call, *arguments, **options):
        with self.assertRaises(ptd.Failure) as caught:
            call(*arguments, **options)
        self.assertEqual(caught.exception.args[0], code)
        self.assertRegex(" | ".join(caught.exception.args[1:]), text)


class Truth(Case):
    def test_instructions_by_thread_binary_and_cpu(self):
        for case in "demo", "multi", "kernel-fork-exec", "jit":
            truth, recording = truth_of(case), opened(folder_of(case))
            query = Query(recording, sort="tid,cpu")
            self.assertEqual({(str(row["cpu"]), str(row["tid"])): row["self"]
                              for row in query.profile()},
                             {(cpu, tid): count for cpu, each in truth["cpus"].items()
                              for tid, count in each["tids"].items() if count})
            self.assertEqual(query.total(0)["self"], truth["instructions"])
            self.assertEqual(sum(node["self"] for node in query.call_tree()), truth["instructions"])
        recording = opened(folder_of("multi"))
        for tid, thread in truth_of("multi")["tids"].items():
            self.assertEqual(sums(Query(recording, tid=tid).profile(), lambda row: row["dso"]),
                             thread["dsos"])

    def test_a_bare_stream(self):
        folder = folder_of("single")
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(folder)
        counts = []
        for stream in sorted(folder.glob("raw/cpu*.pt")):
            recording = ptd.Recording(None, raw_pt=stream, images="raw/images.txt")
            counts += [row["self"] for row in Query(recording).profile()]
            self.assertEqual(recording.look_up("event", 0)["kind"], ptd.EVENT_TRACE)
        self.assertEqual(sum(counts), truth_of("single")["instructions"])

    def test_calls_and_threads_of_the_demo(self):
        recording = opened(DEMO)
        calls = sums(Query(recording).profile(), lambda row: name_of(recording, row), "calls")
        # By its source: the numbers from 2 to 5999, and 2 * fib(21) - 1.
        self.assertEqual((calls["is_prime"], calls["fibonacci"]), (5998, 21891))
        callers = Query(recording, callers="is_prime").call_tree()
        self.assertEqual([(node["depth"], name_of(recording, node)) for node in callers],
                         list(enumerate(["is_prime", "count_primes", "main", "_start"])))
        slices = Query(recording, symbols="fibonacci").slices()
        slices = [each for each in slices if each["kind"] == ptd.SLICE_CALL]
        self.assertEqual((len(slices), max(each["depth"] for each in slices)), (21891, 19))
        self.assertEqual(recording.look_up("thread", slices[0]["thread"]),
                         {"comm": "demo", "pid": 4002, "tid": 4002, "cpu": -1, "reserved": 0})

    def test_the_source_of_a_sample(self):
        recording = opened(DEMO)
        call = next(each["to"] for each in Query(recording, itrace="c", symbols="count_primes")
                    .samples())
        function = recording.look_up("function", call["function"])
        self.assertEqual((function["name"], function["start"]), ("is_prime", call["offset"]))
        lines = ptd.gathered("line", ptd.lib.ptd_source, recording.handle, call["function"],
                             call["offset"])
        self.assertEqual([(line["function"], Path(line["file"]).name) for line in lines],
                         [("is_prime", "demo.c")])
        source = (DEMO / "demo.c").read_text().splitlines()
        self.assertIn(lines[0]["line"] - source.index("static int is_prime(unsigned number)"),
                      (1, 2, 3))

    def test_every_instruction_in_order(self):
        recording, digests = opened(folder_of("unwinding")), {}

        def take(_, items, count):
            for sample in (ptd.sample * count).from_address(items):
                digests.setdefault(sample.thread, hashlib.sha256()).update(
                    b"%x\n" % sample.ip.address)
            return 0

        Query(recording, itrace="i1i").call("samples", ptd.ctypes.sizeof(ptd.sample),
                                            ptd.BatchFn(take), None)
        self.assertEqual({str(recording.look_up("thread", thread)["tid"]): digest.hexdigest()
                          for thread, digest in digests.items()},
                         {tid: each["sha256"] for tid, each in truth_of("unwinding")["tids"].items()})

    def test_stacks_at_a_throw(self):
        folder = folder_of("exceptions")
        recording = opened(folder)
        truths = [json.loads(line) for line in (folder / "stacks.jsonl").read_text().splitlines()]
        entries = [each for each in Query(recording, itrace="i1ig", symbols="checkpoint").samples()
                   if each["ip"]["address"] == int(truths[0]["ip"], 16)]
        self.assertEqual(len(entries), len(truths))
        for entry, truth in zip(entries, truths):
            ours = [name_of(recording, frame).split("@")[0] for frame in entry["frames"][1:]]
            self.assertEqual([name and our for our, name in zip(ours, truth["callers"], strict=True)],
                             truth["callers"])

    def test_gaps_are_counted_and_explained(self):
        query = Query(opened(folder_of("overflow")), itrace="e")
        overflows = truth_of("overflow")["overflows"]
        self.assertEqual([each["value"] for each in query.samples()
                          if each["kind"] == ptd.SAMPLE_GAP], [ptd.GAP_OVERFLOW] * overflows)
        for question in query.profile, query.call_tree, lambda: query.export("folded"):
            question()
            quality = query.quality()
            self.assertEqual((quality["is_complete"], quality["gaps"]), (0, overflows))
            self.assertIn(ptd.PROBLEM_GAP, [each["kind"] for each in quality["problems"]])

    def test_slices_of_a_scenario(self):
        recording = opened(self.scenario("""
            code  main:: call work; back: syscall
            code  work:: ptwrite %rax; ret
            trace psb+ tsc=1000; tip.pge main; tsc 2000; ptw 7; tsc 3000; tnt T; tsc 4000; tip.pgd
        """))
        query = Query(recording)
        self.assertEqual([(each["kind"], name_of(recording, each), each["depth"], each["value"])
                          for each in query.slices()],
                         [(ptd.SLICE_CALL, "main", 0, 0), (ptd.SLICE_CALL, "work", 1, 0),
                          (ptd.SLICE_PTWRITE, "[unknown]", 2, 7)])
        self.assertEqual([each["value"] for each in query.samples()
                          if each["kind"] == ptd.SAMPLE_PTWRITE], [7])

    def test_a_window_in_which_a_thread_only_waits(self):
        recording = opened(self.scenario("""
            set   nonturbo=1
            code  main:: syscall; woken: jmp *%rax
            cpu   0
            trace psb+ tsc=1000 cbr=1; tip.pge main; tip.pgd; cyc 8000; tip.pge woken; tip.pgd
            trace tsc 9000
            at    2500 switch-out idle; 8000 switch-in app
        """))
        query = Query(recording, weight="elapsed", time="+1us,+2999ns")
        self.assertEqual([(name_of(recording, node), node["inclusive_ns"])
                          for node in query.call_tree()],
                         [("main", 2000), ("[off CPU]", 1500), ("[untraced system call]", 500)])
        self.assertEqual([(each["kind"], each["start_ns"], each["end_ns"]) for each in query.slices()],
                         [(ptd.SLICE_CALL, 2000, 3999), (ptd.SLICE_UNTRACED, 2000, 2500),
                          (ptd.SLICE_OFF_CPU, 2500, 3999)])

    def test_a_reused_tid_is_another_thread(self):
        recording = opened(self.scenario("""
            code  main:: nop; stop: syscall
            task  shell
            cpu   0 shell
            at    100 fork one tid=7; switch one; 110 comm first; 300 exit; 310 switch shell
            at    400 fork two tid=7; switch two; 410 comm second; 420 comm third
            trace psb+ tsc=200; tip.pge main; tip.pgd; tsc 415; tip.pge main; tip.pgd
        """))
        threads = dict.fromkeys(each["thread"] for each in Query(recording, itrace="b").samples())
        self.assertEqual([(thread["tid"], thread["comm"])
                          for thread in (recording.look_up("thread", each) for each in threads)],
                         [(7, "first"), (7, "third")])

    def test_slices_are_bounded(self):
        query = Query(opened(DEMO))
        everything, some = query.slices(1000), query.slices(1000, 20)
        quality = query.quality()
        self.assertLessEqual(len(some), 20)
        self.assertSameItems([(each["start_ns"], each["function"]) for each in some],
                             [(each["start_ns"], each["function"]) for each in everything
                              if each["end_ns"] - each["start_ns"] >= quality["min_slice_ns"]])


class SameAsTheProgram(Case):
    def as_printed(self, recording, item):
        """The members of a row or a node that are set, by their names in JSON."""
        function = recording.look_up("function", item["function"])
        return item | {
            "symbol": function["name"],
            "label": function["label"],
            "inlined": bool(function["flags"] & ptd.FUNCTION_INLINED),
            "dso": item["dso"] or function["dso"] or "[unknown]",
            "srcline": f"{item['file']}:{item['line']}" if item["file"] else "[unknown]",
            "link": ["call", "tail_call", "cold_part", "signal", "syscall",
                     "interrupt"][item.get("link", 0)],
            "event": recording.look_up("event", item["event"])["name"],
        } | {key: None for key in ("pid", "tid", "cpu") if item[key] < 0}

    def compare(self, folder, query, part, **options):
        ours = query.profile() if part == "rows" else query.call_tree()
        printed = program("report", folder, json=True, **options)
        events = json.loads(printed.stdout)["events"]
        theirs = [{key: value for key, value in item.items()
                   if key not in ("build_id", "offset", "linkage_name", "entered")}
                  | {"event": event["name"]} for event in events for item in event[part]]
        self.assertEqual(len(ours), len(theirs))
        for our, their in zip(ours, theirs):
            self.assertEqual({key: value for key, value in self.as_printed(query.recording, our).items()
                              if key in their}, their)
        for number, event in zip(dict.fromkeys(each["event"] for each in ours), events):
            total = query.total(number)
            self.assertEqual((total["self"], total["self_ns"]),
                             (event["total"], event.get("total_ns", 0)))
        self.assertSameWarnings(query, printed.stderr)
        return len(ours)

    def test_profiles_and_trees(self):
        for case in "demo", "kernel-damaged", "lbr16":
            recording = opened(folder_of(case))
            for options in ({}, {"sort": "comm,pid,tid,cpu"}, {"children": True, "cpu": "1-2"},
                            {"sort": "symbol,srcline", "inline": True}):
                self.assertTrue(self.compare(folder_of(case), Query(recording, **options), "rows",
                                             **options))
            self.assertTrue(self.compare(folder_of(case), Query(recording, sort="tid"), "nodes",
                                         sort="tid", tree=True))
        for options in {"callers": "swap"}, {"callees": "quicksort"}:
            self.assertTrue(self.compare(DEMO, Query(opened(DEMO), **options), "nodes", **options))

    def test_one_query_over_many_windows_with_and_without_the_index(self):
        folder, chance = folder_of("kernel-fork-exec"), random.Random(17)
        recording = opened(folder, chunk_size=4096)
        info, query, nodes = recording.look_up("info"), Query(recording), 0
        for turn in range(6):
            if turn == 3:
                query.call("index")
            window = sorted(chance.randrange(info["first_ns"], info["last_ns"]) for _ in "ab")
            query.call("query_time", *window)
            time = ",".join(map(seconds_of, window))
            self.compare(folder, query, "rows", time=time)
            nodes += self.compare(folder, query, "nodes", time=time, tree=True)
        self.assertGreater(nodes, 100)
        query.call("query_time", 0, 2**64 - 1)
        self.assertEqual(sum(row["self"] for row in query.profile()),
                         truth_of("kernel-fork-exec")["instructions"])

    def test_samples(self):
        def place(ours):
            symbol = name_of(recording, ours) if ours["function"] else None
            return ours["address"], ours["dso"], symbol

        def printed(theirs):
            return int(theirs.get("ip", "0"), 16), theirs.get("dso"), theirs.get("symbol")

        for case, options in (("kernel-damaged", {"itrace": "i5000ige"}),
                              ("demo", {"time": "50%-100%", "tid": 4001, "symbols": "partition"}),
                              ("demo", {"itrace": "i1ib", "symbols": "fill"}),
                              ("kernel-fork-exec", {"itrace": "cr"}),
                              ("lbr16", {"cpu": 2})):
            recording = opened(folder_of(case))
            lines = program("script", folder_of(case), json=True, **options).stdout.splitlines()
            self.assertSameItems(
                [(each["time_ns"], each["cpu"], recording.look_up("thread", each["thread"])["tid"],
                  each["kind"] != ptd.SAMPLE_GAP and recording.look_up("event", each["event"])["name"],
                  each["period"], bool(each["flags"] & ptd.BRANCH_RETURN), place(each["ip"]), place(each["to"]),
                  [place(frame) for frame in each["frames"]],
                  any(frame["flags"] & ptd.FRAME_CUT for frame in each["frames"]))
                 for each in Query(recording, **options).samples()],
                [(ns_of(each.get("time", "0")), each["cpu"], each["tid"], each.get("event", False),
                  each.get("period", 0), "return" in each.get("flags", ()), printed(each), printed(each.get("to", {})),
                  [printed(frame) for frame in each.get("stack", [])], "stack_cut" in each)
                 for each in map(json.loads, lines[1:])])

    def test_warnings_of_an_answer_that_lacks_what_was_asked_for(self):
        folder = self.scenario(SAMPLED)
        for text, command, question, options in (
                ("no call stacks", "report", Query.call_tree, {"callees": "main"}),
                ("no call stacks", "report", Query.profile, {"children": True}),
                ("has source lines", "report", Query.profile, {"sort": "srcline"}),
                ("nothing passes", "report", Query.profile, {"comms": "other"}),
                ("'nope'", "report", Query.profile, {"symbols": "nope"}),
                ("nothing passes", "script", Query.samples, {"comms": "other"}),
                ("needs branches", "script", Query.samples, {"itrace": "b"}),
                ("no samples of the kinds", "script", Query.samples, {"no_itrace": True})):
            query = Query(opened(folder), **options)
            question(query)
            stderr = program(command, folder, json=True, **options).stderr
            self.assertIn(text, stderr.decode())
            self.assertSameWarnings(query, stderr)

    def test_a_broken_ptwrite(self):
        folder = self.scenario("""
            code  main:: jmp bits; ud2; .ascii "perf,ptwrite  "; bits: jc 1f; 1: call work
            code  work:: syscall
            trace psb+; tip.pge main; tnt N; tip.pgd
        """)
        self.assertIn(b'"broken_ptwrite"', program("script", folder, json=True, itrace="w").stdout)
        self.assertEqual([each["kind"] for each in Query(opened(folder), itrace="w").samples()],
                         [ptd.SAMPLE_BROKEN_PTWRITE])

    def test_slices(self):
        recording = opened(DEMO)
        text = program("export", DEMO, format="chrome", min_duration="1us").stdout
        chrome = json.loads(text)
        origin = ns_of(chrome["otherData"]["origin"])
        names = {ptd.SLICE_UNTRACED: "[not traced]", ptd.SLICE_OFF_CPU: "[off CPU]"}
        self.assertSameItems(
            [(recording.look_up("thread", each["thread"])["tid"], each["start_ns"],
              names.get(each["kind"]) or name_of(recording, each))
             for each in Query(recording).slices(1000)],
            [(each["tid"], origin + round(each["ts"] * 1000), each["name"])
             for each in chrome["traceEvents"] if each["ph"] == "B"])

    def test_every_export(self):
        recording, file = opened(DEMO), self.scratch() / "export"
        cases = [(name, {}) for name in "flamegraph pprof callgrind lcov bolt llvm autofdo".split()]
        for name, options in cases + [("folded", {"weight": "time", "per_thread": True}),
                                      ("perfetto", {"min_duration": "0.5us"}),
                                      ("chrome", {"max_size": "1.5M"})]:
            warnings = program("export", DEMO, format=name, output=file, **options).stderr
            query = Query(recording, **options)
            self.assertTrue(query.export(name) == file.read_bytes(), name)
            self.assertEqual(query.quality()["problem_count"], warnings.count(b"warning: "))

    def test_the_version(self):
        version = ptd.lib.ptd_version().to_bytes(3, "big")
        self.assertEqual(subprocess.check_output([ptd.BUILD / "ptdecode", "--version"], text=True),
                         "ptdecode {}.{}.{}\n".format(*version))


class Errors(Case):
    def test_opening(self):
        missing = self.scratch() / "none"
        self.assertFails(ptd.ERR_SYSTEM, "none: .*No such file", ptd.Recording, missing)
        self.assertFails(ptd.ERR_BAD_INPUT, "demo.c: ", ptd.Recording, DEMO / "demo.c")
        self.assertFails(ptd.ERR_ARGUMENT, "no recording", ptd.Recording, None)
        self.assertFails(ptd.ERR_SYSTEM, "--vmlinux: .*none", opened, DEMO, vmlinux=missing)
        self.assertFails(ptd.ERR_ARGUMENT, r"\| did you mean --jobs", opened, DEMO, job=1)
        self.assertFails(ptd.ERR_ARGUMENT, "'0' is not a number", opened, DEMO, jobs=0)
        self.assertFails(ptd.ERR_ARGUMENT, r"\| set DEBUGINFOD_URLS", opened, DEMO,
                         debuginfod=f"file://{missing}")

    def test_a_return_address_is_flagged(self):
        recording = opened(self.scenario("""
code   main:: call leaf; syscall
code   leaf:: ret
trace  psb+ tsc=1000; tip.pge main; tnt T; tip.pgd
"""))
        stacks = [sample["frames"] for sample in Query(recording, itrace="i1ig").samples()]
        self.assertEqual([[frame["flags"] & ptd.FRAME_RETURN for frame in stack] for stack in stacks],
                         [[0], [0, ptd.FRAME_RETURN], [0]])

    def test_an_id_keeps_the_doubt_of_its_answer(self):
        recording = opened(self.scenario("""
set    build-ids=none
code   spin:: nop; test: jz done; done: syscall
trace  psb+ tsc=1000; tip.pge spin; tnt T; tip.pgd
trace  psb+ tsc=900000000; tip.pge spin; tnt T; tip.pgd; tip.pge test; tip done
"""))
        rows = [Query(recording, time=window).profile()[0] for window in (",0.1", "0.5,", ",0.1")]
        self.assertEqual([name_of(recording, row) for row in rows],
                         ["spin", "spin [uncertain]", "spin"])

    def test_options(self):
        recording = opened(DEMO)
        for text, options in (("did you mean --comms", {"comm": "demo"}),
                              ("--sort needs a value", {"sort": True}),
                              ("--inline takes no value", {"inline": "yes"}),
                              ("--tid: ", {"tid": "4001,x"})):
            self.assertFails(ptd.ERR_ARGUMENT, text, Query, recording, **options)
        self.assertFails(ptd.ERR_ARGUMENT, "only one of",
                         Query(recording, callers="swap", callees="swap").call_tree)
        self.assertFails(ptd.ERR_ARGUMENT, "did you mean 'pprof'", Query(recording).export, "pproff")
        self.assertFails(ptd.ERR_ARGUMENT, "weight", Query(recording, weight="time").export, "lcov")
        self.assertFails(ptd.ERR_UNSUPPORTED, "leave Z out", Query(recording, itrace="bZ").samples)

    def test_questions_without_an_answer(self):
        recording = opened(DEMO)
        self.assertEqual(Query(recording, comms="other").profile(), [])
        self.assertFails(ptd.ERR_NO_DATA, "did you mean 'swap'",
                         Query(recording, callers="swop").call_tree)
        timeless = opened(self.scenario("code main:: syscall\ntrace psb+; tip.pge main; tip.pgd"))
        self.assertFails(ptd.ERR_NO_DATA, "times", Query(timeless, time="1,2").profile)
        self.assertFails(ptd.ERR_NO_DATA, "time", Query(timeless).slices)

    def test_an_empty_answer_fails_as_in_the_program(self):
        folder = self.scenario("set branch=0\ncode main:: nop\ntrace psb; tsc 9; psbend; ptw 1")
        query = Query(opened(folder))
        for question in query.profile, query.call_tree:
            self.assertFails(ptd.ERR_NO_DATA, "the trace has no branches", question)
        records = map(json.loads, subprocess.check_output(
            [ptd.BUILD / "ptdecode", "dump", "--json", folder / "perf.data"]).splitlines())
        offset = next(each["offset"] for each in records if each.get("name") == "AUXTRACE_INFO")
        with open(folder / "perf.data", "r+b") as file:
            file.seek(int(str(offset), 0) + 8)
            file.write(b"\3")
        query = Query(opened(folder))
        for question in query.profile, query.call_tree:
            self.assertFails(ptd.ERR_UNSUPPORTED, "Arm CoreSight", question)

    def test_an_undecodable_trace_is_a_problem_with_and_without_samples(self):
        def told():
            return [(each["kind"], "notnt" in each["message"], "shows the" in each["hint"])
                    for each in query.quality()["problems"]]

        text = "set notnt\ncode main:: syscall\ntrace psb+ tsc=9; tip.pge main; tip.pgd\n"
        query = Query(opened(self.scenario(text)))
        for question in query.profile, query.call_tree, lambda: query.export("folded"):
            self.assertFails(ptd.ERR_NO_DATA, "notnt", question)
            self.assertEqual(told(), [(ptd.PROBLEM_UNDECODABLE, True, True)])
        folder = self.scenario(text + "at 5 sample main main")
        query = Query(opened(folder))
        self.assertEqual(program("report", folder, check=False).returncode, 1)
        for name in "profile", "call_tree", "samples":
            counts = []
            self.assertFails(ptd.ERR_NO_DATA, "notnt", query.call, name, 8,
                             ptd.BatchFn(lambda _, items, count: counts.append(count) or 0), None)
            self.assertTrue(counts)
            self.assertIn((ptd.PROBLEM_UNDECODABLE, True, True), told())
        self.assertTrue(query.export("folded"))
        self.assertEqual([each for each in told() if each[1]],
                         [(ptd.PROBLEM_UNDECODABLE, True, True)])

    def test_a_question_ignores_the_options_of_the_others(self):
        recording = opened(DEMO)
        query = Query(recording, children=True, callers="swap")
        self.assertEqual(query.profile(), Query(recording, children=True).profile())
        self.assertEqual(query.call_tree(), Query(recording, callers="swap").call_tree())
        timeless = opened(self.scenario("code main:: syscall\ntrace psb+; tip.pge main; tip.pgd"))
        Query(timeless, time="1,2", callers="a", callees="b").call("index")

    def test_quality_and_totals_are_of_the_latest_question_once_it_has_ended(self):
        def write(*_):
            statuses.add(ptd.lib.ptd_quality(query.handle, ptd.quality(), 8))
            return 0

        query, statuses = Query(opened(DEMO)), set()
        query.call("export", b"folded", ptd.BatchFn(write), None)
        self.assertEqual(statuses, {ptd.ERR_NO_DATA})
        query.profile()
        self.assertFails(ptd.ERR_ARGUMENT, "--tid", query.call, "query_set", b"tid", b"x")
        self.assertTrue(query.quality()["is_complete"])
        self.assertFails(ptd.ERR_ARGUMENT, "--tid", query.profile)
        self.assertRaises(LookupError, query.quality)
        self.assertRaises(LookupError, query.total, 0)

    def test_a_name_never_begins_the_hint(self):
        def told():
            return [(each["message"], each["hint"]) for each in query.quality()["problems"]]

        folder = self.scenario("code main:: syscall\ntrace psb+; tip.pge main; tip.pgd")
        folder = folder.rename(self.scratch() / "a; b")
        binary = folder / "symfs/bin/app"
        os.truncate(binary, binary.stat().st_size - 8)
        query = Query(ptd.Recording(folder / "perf.data", binary=binary), sort="srcline")
        query.profile()
        self.assertEqual(told(), [
            (f"{binary}: is cut short, so its symbols are missing", "copy it again"),
            (f"{folder}/perf.data: none of the code has source lines",
             "build it with -g, or supply its debug file with --binary")])
        binary.write_text("no ELF file")
        query = Query(ptd.Recording(folder / "perf.data", symfs=folder / "symfs",
                                    buildid_dir=self.scratch()))
        self.assertFails(ptd.ERR_NO_DATA, "missing", query.profile)
        self.assertEqual([hint for message, hint in told() if str(binary) in message],
                         ["copy it from the traced machine and pass --symfs or --binary"])

    def test_missing_binaries(self):
        query = Query(ptd.Recording(DEMO / "perf.data"))
        for question in query.profile, query.call_tree, query.slices, query.samples:
            self.assertFails(ptd.ERR_NO_DATA, "perf.data: ", question)
            self.assertIn((ptd.PROBLEM_MISSING_BINARY, True),
                          [(each["kind"], "/demo" in each["message"])
                           for each in query.quality()["problems"]])


class Tail(Case):
    def test_threads_end_as_the_program_says(self):
        folder = folder_of("kernel-real-threads")
        recording = opened(folder)
        told = json.loads(program("tail", folder, json=True).stdout)["threads"]
        ends = Query(recording).tail()
        self.assertEqual({recording.look_up("thread", end["thread"])["tid"] for end in ends},
                         set(map(int, truth_of("kernel-real-threads")["tids"])) - {0})
        self.assertEqual(
            [(end["reason"], end["syscall"], [line["line"] for line in end["lines"]],
              [name_of(recording, frame["place"]) for frame in end["frames"]]) for end in ends],
            [(ptd.END_EXIT, thread["syscall"]["number"], [line["line"] for line in thread["lines"]],
              [frame.get("symbol", "[unknown]") for frame in thread["stack"]]) for thread in told])

    def test_a_call_through_a_null_pointer(self):
        folder = self.scratch()
        subprocess.run([ptd.ROOT / "tests/scenario/generate", "-", folder], check=True, input=b"""
code main:: nop; call *%rax; ud2
trace psb+; tip.pge main; tip 0 form=6; fup 0 form=6; tip.pgd""")
        recording = opened(folder)
        [end] = Query(recording).tail()
        self.assertEqual((end["reason"], end["fault"], end["flags"], name_of(recording, end["fault_at"])),
                         (ptd.END_FAULT, ptd.FAULT_OF_CALL, ptd.END_FAULT_PROVEN, "main"))


class Latency(Case):
    def test_causes_and_an_explanation_are_the_programs(self):
        bundle = ptd.ROOT / "testdata/table/old.tar.zst"
        recording = ptd.Recording(bundle)
        [got] = Query(recording, symbols="handle_request", explain=2).latency(3)
        told = json.loads(subprocess.check_output(
            [ptd.BUILD / "ptdecode", "latency", "--json", "--symbols=handle_request", "--explain=2", "--top=3", bundle]))
        [function] = told["functions"]
        self.assertEqual((got["calls"], got["p99"], len(got["buckets"])),
                         (2000, function["p99_ns"], len(function["histogram"])))
        self.assertEqual([(call["ns"], call["cause"]) for call in got["slowest"]],
                         [(call["ns"], call["cause"] + 1) for call in function["slowest"]])
        self.assertEqual([(cause["text"], cause["excess"]) for cause in got["causes"]],
                         [(cause["text"], cause["excess_ns"]) for cause in function["causes"]])
        first = got["causes"][0]
        self.assertEqual((first["kind"], name_of(recording, first["frames"][first["subject"]])),
                         (ptd.CAUSE_PATH, "grow"))
        self.assertEqual([(name_of(recording, node), node["instructions"]) for node in got["nodes"]],
                         [(node["symbol"], [node["slow"]["instructions"], node["typical"]["instructions"]])
                          for node in told["explanation"]["nodes"]])


class Annotate(Case):
    def test_instructions_and_lines_are_the_programs(self):
        for case, inlined in ("demo", False), ("unwinding", True), ("lbr16", False):
            recording = opened(folder_of(case))
            rows = Query(recording, inline=True).profile()
            functions = {row["function"]: recording.look_up("function", row["function"]) for row in rows}
            number = next(number for number, function in functions.items()
                          if number and bool(function["flags"] & ptd.FUNCTION_INLINED) == inlined)
            got = Query(recording).call("query_function", b"symbols", number).annotate()[0]
            told = [json.loads(program("annotate", folder_of(case), json=True, **more, **({"inline": True} if inlined else {}),
                                       symbols=functions[number]["linkage_name"]).stdout)["functions"][0]
                    for more in ({}, {"source_only": True})]
            self.assertEqual(got["function"], number)
            self.assertGreater(got["cost"], 0)
            self.assertEqual(
                [(each["offset"], each["text"], each["count"], [to["offset"] for to in each["targets"]])
                 for each in got["instructions"]],
                [(int(each["offset"], 16), each["text"], each.get("count", 0),
                  [int(to["offset"], 16) for to in ([each["target"]] if "target" in each else each.get("targets", []))])
                 for each in told[0]["instructions"]])
            self.assertEqual([(line["file"], line["line"], line["count"]) for line in got["lines"] if line["has_code"]],
                             [(line.get("file"), line.get("line", 0), line.get("count", 0)) for line in told[1]["lines"]])

    def test_the_text_of_lines_comes_from_the_source_folder(self):
        [got] = Query(opened(DEMO), symbols="insertion_sort", source_dir=DEMO).annotate()
        text = (DEMO / Path(got["lines"][0]["file"]).name).read_text().split("\n")
        numbers = [line["line"] for line in got["lines"]]
        self.assertEqual(numbers, list(range(numbers[0], numbers[-1] + 1)))
        self.assertEqual([line["text"] for line in got["lines"]], text[numbers[0] - 1:numbers[-1]])

    def test_an_id_selects_one_of_two_functions_with_one_name(self):
        recording = opened(folder_of("unwinding"))
        rows = Query(recording, children=True).profile()
        names = Counter(name_of(recording, row) for row in rows if row["function"])
        twins = [row for row in rows if names[name_of(recording, row)] > 1]
        self.assertTrue(twins)
        for row in twins:
            for option in b"callers", b"callees":
                nodes = Query(recording).call("query_function", option, row["function"]).call_tree()
                self.assertEqual([(node["function"], node["inclusive"]) for node in nodes if not node["depth"]],
                                 [(row["function"], row["inclusive"])])
        with self.assertRaises(ptd.Failure):
            Query(recording).call("query_function", b"dsos", twins[0]["function"])


class OneCall(Case):
    def test_a_call_has_the_instructions_that_latency_measures(self):
        for case in "demo", "kernel-cyc", "threads":
            recording = opened(folder_of(case), chunk_size=4096)
            if case != "demo":
                Query(recording).call("index")
            functions = [each for each in Query(recording, by="instructions").latency(1) if each["calls"] > 2]
            self.assertTrue(functions)
            for function in functions[:6:3] if case == "demo" else functions[3:4]:
                for call in function["slowest"]:
                    with self.subTest(case=case, function=name_of(recording, function)):
                        self.check_call(recording, function["function"], call)

    def check_call(self, recording, function, call):
        one = ptd.one_call(call["start_ns"], call["start_ns"] + call["ns"], call["instructions"],
                           thread=call["thread"], function=function)

        def query(**options):
            return Query(recording, **options).call("query_call", one)

        rows = query().profile()
        self.assertEqual(sum(row["self"] for row in rows), call["instructions"])
        self.assertEqual(sum(node["self"] for node in query(inline=True).call_tree()), call["instructions"])
        outermost = next(node for node in query().call_tree() if node["calls"])
        self.assertEqual((outermost["function"], outermost["calls"], outermost["inclusive"]),
                         (function, 1, call["instructions"]))
        [listing] = query().call("query_function", b"symbols", function).annotate()
        self.assertEqual(listing["cost"], sums(rows, lambda row: row["function"])[function])

    def test_the_elapsed_time_of_a_call_has_its_waits(self):
        for case, name in ("demo", "sort_both_ways"), ("kernel-cyc", "lgetxattr"):
            recording = opened(folder_of(case))
            [function] = Query(recording, symbols=name).latency(1)
            [call] = function["slowest"]
            one = ptd.one_call(call["start_ns"], call["start_ns"] + call["ns"], thread=call["thread"], function=function["function"])
            rows = Query(recording, weight="elapsed").call("query_call", one).profile()
            self.assertGreater(call["off_cpu_ns"], 0)
            self.assertAlmostEqual(sum(row["self_ns"] for row in rows), call["ns"], delta=50)

    def test_calls_with_the_same_times_go_by_their_order(self):
        recording = opened(DEMO)
        slices = [each for each in Query(recording, symbols="fibonacci").slices() if each["kind"] == ptd.SLICE_CALL]
        [(times, count)] = Counter((each["start_ns"], each["end_ns"]) for each in slices).most_common(1)
        self.assertGreater(count, 3)

        def calls(earlier):
            one = ptd.one_call(*times, thread=slices[0]["thread"], function=slices[0]["function"], earlier=earlier)
            return sum(row["calls"] for row in Query(recording).call("query_call", one).profile())

        self.assertGreater(len({calls(earlier) for earlier in range(min(count, 8))}), 1)
        self.assertGreater(calls(count - 1), 0)
        with self.assertRaises(ptd.Failure):
            calls(count)


class Locale(Case):
    def test_a_decimal_comma_changes_nothing_and_stays_with_the_caller(self):
        def answers():
            recording = opened(DEMO)
            return [Query(recording, time="0.5%-50.5%", min_duration="1.5us").export("chrome"),
                    Query(recording).export("flamegraph")]

        def decimal_point():
            return chr(libc.nl_langinfo(locale.RADIXCHAR)[0])

        def note(*_):
            seen.add(decimal_point())
            return 0

        folder, expected, seen = self.scratch(), answers(), set()
        libc = ptd.ctypes.CDLL(None)
        libc.nl_langinfo.restype = ptd.ctypes.c_char_p
        subprocess.run(["localedef", "-i", "de_DE", "-f", "ISO-8859-1", folder / "de"], check=True)
        os.environ["LOCPATH"] = str(folder)
        self.addCleanup(locale.setlocale, locale.LC_NUMERIC, "C")
        locale.setlocale(locale.LC_NUMERIC, "de")
        self.assertTrue(answers() == expected)
        query, tell = Query(opened(DEMO)), ptd.ProgressFn(note)
        ptd.lib.ptd_query_progress(query.handle, tell, None)
        query.call("profile", 8, ptd.BatchFn(note), None)
        query.call("export", b"folded", ptd.BatchFn(note), None)
        self.assertEqual(seen | {decimal_point()}, {","})


if __name__ == "__main__":
    unittest.main()
