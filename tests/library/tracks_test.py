"""Activity, tracks and steps, against ptgen's truth, the exported timeline and the program."""
import ctypes
import random
import struct
import subprocess
import tempfile
import unittest
from collections import Counter, defaultdict, namedtuple
from pathlib import Path

import ptd
from answers_test import folder_of, ns_of, opened, program, truth_of
from ptd import Query

Box = namedtuple("Box", "start end value count function depth kind flags fill")
Slice = namedtuple("Slice", "start end value thread function depth kind flags")
FRAMES = (ptd.SLICE_CALL, ptd.SLICE_SAMPLED)
WHOLE = 2**64 - 1


def in_window(recording, window, **options):
    return Query(recording, **options).call("query_time", *window)


def asked(query, name, kind, take, *arguments):
    """Calls `take` with each item of the answer, while that lasts."""
    def take_all(_, items, count):
        for item in (kind * count).from_address(items):
            take(item)
        return 0

    query.call(name, *arguments, ctypes.sizeof(kind), ptd.BatchFn(take_all), None)


def tracks(query, resolution, by=ptd.BY_THREAD, instructions=(0, 0)):
    """By thread or CPU: the track, and its boxes."""
    def take(track):
        data = ctypes.string_at(track.boxes, track.box_count * ctypes.sizeof(ptd.box))
        found[track.cpu if by == ptd.BY_CPU else track.thread] = (
            ptd.track.from_buffer_copy(track), list(map(Box._make, struct.iter_unpack("3Q2I4H", data))))

    found = {}
    asked(query, "tracks", ptd.track, take, ptd.zoom(resolution, *instructions, by))
    return found


def activity(query, by, buckets=0):
    found = []
    asked(query, "activity", ptd.activity, lambda each: found.append(
        (each.cpu if by == ptd.BY_CPU else each.thread, each.busy_ns,
         list((ctypes.c_uint64 * buckets).from_address(each.buckets or 0)))), by, buckets)
    return found


def steps(query, first=0):
    found = []
    asked(query, "steps", ptd.step, lambda step: found.append(
        (step.number, step.place.address, step.place.function)), first)
    return found


def timeline(recording):
    """By thread, the slices of the whole recording. One that takes no time counts those in it."""
    def take(_, items, count):
        for each in map(Slice._make, struct.iter_unpack("3Q3I2H", ctypes.string_at(items, count * 40))):
            known = found[each.thread]
            if each.kind not in FRAMES:
                known.append([each._replace(depth=0), 1])
            elif outer and outer[0][0].thread == each.thread and each.depth > outer[0][0].depth:
                outer[0][1] += 1
            else:
                known.append([each, 1])
                outer[:] = known[-1:] if each.kind == ptd.SLICE_CALL and each.start == each.end else []
        return 0

    found, outer = defaultdict(list), []
    in_window(recording, (1, WHOLE - 1)).call("slices", 0, 0, 40, ptd.BatchFn(take), None)
    return found


def summed_up(slices, window, resolution):
    """What the header promises: (kind, depth, start, end, count), and the functions that it may have."""
    groups = defaultdict(list)
    for number, (each, count) in enumerate(slices):
        if each.end >= window[0] - resolution and each.start <= window[1] + 2 * resolution:
            is_short = each.end - each.start < resolution
            groups[(each.kind, each.depth, each.end // resolution) if is_short else number].append((each, count))
    boxes = {}
    for group in groups.values():
        start, end = min(each.start for each, _ in group), max(each.end for each, _ in group)
        times = Counter()
        for each, _ in group:
            times[each.function] += each.end - each.start
        if start <= window[1] and end >= window[0]:
            most = max(times.values())
            key = (group[0][0].kind, group[0][0].depth, start, end, sum(count for _, count in group))
            boxes[key] = {function for function in times if times[function] == most}
    return boxes


def scenario(text):
    """With a checkpoint at each PSB."""
    folder = tempfile.TemporaryDirectory()
    unittest.addModuleCleanup(folder.cleanup)
    subprocess.run([ptd.ROOT / "tests/scenario/generate", "-", folder.name], check=True, text=True, input=text)
    return opened(Path(folder.name), chunk_size=1)


def span_of(recording):
    info = recording.look_up("info")
    return info["first_ns"], info["last_ns"]


def random_windows(recording, count):
    """From the whole down to less than a timing packet, with resolutions that suit them."""
    chance, (first, last) = random.Random(1), span_of(recording)
    for number in range(count):
        length = (last - first) >> number % 14
        start = chance.randint(first, last - length)
        yield (start, start + length), length // chance.choice((30, 500))


def tid_of(recording, thread):
    return recording.look_up("thread", thread)["tid"]


def calls_in(boxes):
    return sum(box.count for box in boxes if box.kind == ptd.SLICE_CALL)


class Tracks(unittest.TestCase):
    def assert_sums_up(self, recording, kinds, windows=14):
        whole, compared = timeline(recording), 0
        for window, resolution in random_windows(recording, windows):
            for thread, (track, boxes) in tracks(in_window(recording, window), resolution).items():
                self.assertLessEqual(track.resolution, max(resolution, 1))
                expected = summed_up([each for each in whole[thread] if each[0].kind in kinds],
                                     window, track.resolution)
                got = [((box.kind, box.depth, box.start, box.end, box.count), box.function)
                       for box in boxes if box.kind in kinds]
                self.assertEqual(sorted(key for key, _ in got), sorted(expected), (window, resolution))
                self.assertEqual([key for key, function in got if function not in expected[key]], [])
                compared += len(got)
        self.assertGreater(compared, 100)

    def test_any_window_sums_up_the_timeline(self):
        for case, jobs in ("real-threads", 1), ("kernel-real-threads", 3), ("exceptions", 2), ("fork-exec", 2):
            with self.subTest(case):
                self.assert_sums_up(opened(folder_of(case), jobs=jobs, chunk_size=4000),
                                    (ptd.SLICE_CALL, ptd.SLICE_OFF_CPU))

    def test_so_it_does_for_samples(self):
        self.assert_sums_up(opened(folder_of("lbr16")), FRAMES)

    def test_no_call_or_gap_is_dropped_from_a_damaged_trace(self):
        recording = opened(folder_of("overflow"))
        counts = Counter()
        for each, count in (each for slices in timeline(recording).values() for each in slices):
            counts[each.kind] += count
        self.assertGreater(counts[ptd.SLICE_GAP], 10)
        for resolution in 64, 10**6:
            found = Counter()
            for _, boxes in tracks(in_window(recording, (1, WHOLE - 1)), resolution).values():
                for box in boxes:
                    found[ptd.SLICE_UNTRACED if box.kind == ptd.SLICE_INTERRUPT else box.kind] += box.count
            self.assertEqual(found, counts)

    def test_a_caller_that_a_return_reveals_lies_under_what_came_before(self):
        recording = scenario(f"""
set   noretcomp=1
code  outer:: call middle; back: jmp *%rax
      middle:: call inner; again: jz again; ret
      inner:: jz inner; ret
trace psb+ tsc=1000; tip.pge inner; {"".join(f"tnt T; psb+ inner tsc={time}000; " for time in range(2, 40))}
      tnt N; tip again; {"".join(f"tnt T; psb+ again tsc={time}000; " for time in range(40, 80))}
      tnt N; tip back; psb+ back tsc=90000; tip.pgd""")
        for window, names in ((5000, 5010), "outer middle inner"), ((60000, 60010), "outer middle"):
            for resolution in 1, 4096:
                (_, boxes), = tracks(in_window(recording, window), resolution).values()
                self.assertEqual([(box.depth, box.start, recording.look_up("function", box.function)["name"])
                                  for box in boxes], [(depth, 1000, name) for depth, name in enumerate(names.split())])

    def test_an_idle_cpu_that_is_far_ahead_does_not_make_a_window_start_early(self):
        def count(*_):
            chunks.append(1)
            return 0

        recording, chunks = scenario(f"""
code  main:: call leaf; again: jnz main; syscall
      leaf:: nop; ret
kernel
code  idle:: hlt; woken: jz idle; nop
      irq:: call handler; iretq
      handler:: jz 1f; 1: ret
task  app
cpu   0 app
trace psb+ tsc=1000; tip.pge main; {"".join(f"tnt T; tsc {time}500; tnt T; psb+ main tsc={time + 1}000; " for time in range(1, 400))}
cpu   1 idle
trace psb+ idle tsc=1000; tsc 390000; fup woken; tip irq; tnt T; tsc 390010; tnt T; tip woken; tnt T; psb+ idle tsc=395000
      psb+ idle tsc=399000"""), []
        whole, tell = timeline(recording), ptd.ProgressFn(count)
        Query(recording).call("index_tracks")
        # In the second window that CPU has something to show.
        for window, most_chunks in ((350000, 352000), 50), ((389000, 391000), 2000):
            query = in_window(recording, window)
            ptd.lib.ptd_query_progress(query.handle, tell, None)
            for thread, (_, boxes) in tracks(query, 1).items():
                self.assertEqual(sorted((box.kind, box.depth, box.start, box.end, box.count) for box in boxes if box.kind == ptd.SLICE_CALL),
                                 sorted(key for key in summed_up(whole[thread], window, 1) if key[0] == ptd.SLICE_CALL))
            self.assertLess(len(chunks), most_chunks)

    def test_a_call_that_sleeps_beyond_the_window_has_one_box(self):
        recording = opened(folder_of("kernel"), chunk_size=1)
        whole = timeline(recording)
        waits = [(thread, each) for thread in whole for each, _ in whole[thread]
                 if each.kind == ptd.SLICE_OFF_CPU and tid_of(recording, thread) == 0]
        self.assertGreater(len(waits), 5)
        for thread, wait in waits:
            window = wait.start - 100, wait.start
            _, boxes = tracks(in_window(recording, window), 1)[thread]
            self.assertEqual(*(sorted(key for key in keys if key[0] == ptd.SLICE_CALL) for keys in (
                [(box.kind, box.depth, box.start, box.end, box.count) for box in boxes], summed_up(whole[thread], window, 1))))

    def test_a_cpu_has_the_runs_of_the_truth_with_their_calls(self):
        recording, truth = opened(folder_of("real-threads")), truth_of("real-threads")
        by_cpu = tracks(Query(recording), 1, ptd.BY_CPU)
        for cpu, (_, boxes) in by_cpu.items():
            runs = [box for box in boxes if box.kind == ptd.SLICE_RUN]
            for true in truth["cpus"][str(cpu)]["runs"]:
                middle = (ns_of(true["start"]) + ns_of(true["end"])) // 2
                self.assertEqual([tid_of(recording, run.value) for run in runs if run.start <= middle <= run.end],
                                 [true["tid"]])
        by_thread = tracks(Query(recording), 1)
        self.assertEqual(*({(box.depth, box.function) for _, boxes in found.values() for box in boxes
                            if box.kind == ptd.SLICE_CALL} for found in (by_cpu, by_thread)))

    def test_inlined_frames_are_those_of_the_timeline(self):
        recording = opened(folder_of("exceptions"))
        slices = in_window(recording, span_of(recording), inline=True).slices(1)
        found = tracks(in_window(recording, span_of(recording), inline=True), 1)
        self.assertTrue(all(track.has_inlined for track, _ in found.values()))
        (_, unrolled), = tracks(Query(recording, inline=True), 1, instructions=(0, WHOLE)).values()
        functions = [recording.look_up("function", each) for each in {box.function for box in unrolled}]
        self.assertTrue(any(each["flags"] & ptd.FUNCTION_INLINED and "~guard" in each["name"] for each in functions))
        self.assertEqual(sorted((box.start, box.end, box.function) for _, boxes in found.values() for box in boxes
                                if box.kind == ptd.SLICE_CALL and box.start < box.end),
                         sorted((each["start_ns"], each["end_ns"], each["function"]) for each in slices
                                if each["kind"] == ptd.SLICE_CALL))


class Instructions(unittest.TestCase):
    def test_the_axis_has_all_of_the_truth(self):
        recording, truth = opened(folder_of("real-threads")), truth_of("real-threads")
        first, last = span_of(recording)
        counts = Counter()
        for window in (1, (first + last) // 2), ((first + last) // 2 + 1, WHOLE - 1):
            for thread, (track, _) in tracks(in_window(recording, window), 1000, instructions=(0, WHOLE)).items():
                counts[str(tid_of(recording, thread))] += track.instructions
        self.assertEqual(counts, {tid: each["instructions"] for tid, each in truth["tids"].items()})

    def test_a_part_of_it_has_the_boxes_of_the_whole(self):
        query = Query(opened(folder_of("unwinding")))
        (_, whole), = tracks(query, 64, instructions=(0, WHOLE)).values()
        sums = sorted(box.end for box in whole if box.count > 1)
        first, last = sums[len(sums) // 3], sums[len(sums) // 2]
        (_, part), = tracks(query, 64, instructions=(first, last)).values()
        self.assertGreater(len(part), 10)
        self.assertEqual(part, [box for box in whole if box.start <= last and box.end >= first])

    def test_it_needs_no_times(self):
        recording = opened(folder_of("per-thread"))
        found = tracks(Query(recording), 2**16, instructions=(0, WHOLE))
        self.assertEqual({str(tid_of(recording, thread)): max(box.end for box in boxes) for thread, (_, boxes) in found.items()},
                         {tid: each["instructions"] for tid, each in truth_of("per-thread")["tids"].items()})
        with self.assertRaisesRegex(ptd.Failure, "has no times"):
            tracks(Query(recording), 1)

    def test_a_step_has_its_line(self):
        recording, found = opened(folder_of("unwinding")), set()
        asked(Query(recording, source_dir=ptd.ROOT), "steps", ptd.step, lambda step: found.add((step.file, step.line, step.source)), 0)
        own = [(line, source) for file, line, source in found if file and file.endswith(b"/unwinding.c") and line]
        text = (ptd.ROOT / "tests/ptgen/programs/unwinding.c").read_bytes().splitlines()
        self.assertGreater(len(own), 10)
        self.assertEqual(own, [(line, text[line - 1].strip()) for line, _ in own])

    def test_steps_are_the_instructions_of_script(self):
        folder = folder_of("unwinding")
        listed = program("script", folder, itrace="i1i", fields="ip").stdout.split()
        self.assertTrue([address for _, address, _ in steps(Query(opened(folder)))] == [int(ip, 16) for ip in listed])

    def test_a_step_lies_in_the_innermost_box_of_its_function(self):
        recording, compared = opened(folder_of("unwinding"), chunk_size=1), 0
        for window, _ in list(random_windows(recording, 10))[3:]:
            (track, boxes), = tracks(in_window(recording, window), 1, instructions=(0, WHOLE)).values()
            innermost = [None] * track.instructions
            for box in boxes:
                if box.kind == ptd.SLICE_CALL:
                    innermost[box.start:box.end] = [box.function] * (box.end - box.start)
            self.assertEqual([(number, function) for number, _, function in steps(in_window(recording, window), 7)],
                             list(enumerate(innermost))[7:])
            compared += track.instructions
        self.assertGreater(compared, 1000)


class Activity(unittest.TestCase):
    def test_threads_are_busy_for_their_true_runs(self):
        for case in "multi", "task-switch":
            recording = opened(folder_of(case))
            for cpu, true in truth_of(case)["cpus"].items():
                for run in true["runs"]:
                    start, end = ns_of(run["start"]), ns_of(run["end"])
                    (thread, busy, _), = activity(in_window(recording, (start, end), cpu=cpu), ptd.BY_THREAD)
                    self.assertEqual((tid_of(recording, thread), busy), (run["tid"], end - start))
            found = activity(Query(recording), ptd.BY_THREAD, 7)
            self.assertEqual([(tid_of(recording, thread), sum(buckets)) for thread, _, buckets in found],
                             [(tid, busy) for tid, (_, busy, _) in zip((4001, 4002, 4003), found)])
            for by in ptd.BY_CPU, ptd.BY_NOTHING:
                self.assertEqual(*([sum(column) for column in zip(*(buckets for _, _, buckets in each))]
                                   for each in (found, activity(Query(recording), by, 7))))


class Nesting(unittest.TestCase):
    def test_questions_from_the_progress_of_the_index_have_the_same_answers(self):
        def named_tree(recording, window):
            return [(recording.look_up("function", node["function"])["name"], node["depth"], node["self"], node["self_ns"])
                    for node in in_window(recording, window).call_tree()]

        def interrupt(_, done, total):
            if len(early) <= 8 * done // total:
                window = windows[len(early)]
                early.append((window, named_tree(recording, window), tracks(in_window(recording, window), 64)))
            return 0

        folder, early = folder_of("kernel"), []
        recording, fresh = opened(folder, chunk_size=8000, jobs=2), opened(folder)
        first, last = span_of(recording)
        windows = [(start, start + 3000) for start in range(first, last, (last - first) // 9)]
        windows[2] = windows[-2]
        query, tell = Query(recording), ptd.ProgressFn(interrupt)
        ptd.lib.ptd_query_progress(query.handle, tell, None)
        query.call("index_tracks")
        self.assertGreater(len(early), 5)
        for window, tree, _ in early:
            self.assertEqual(tree, named_tree(fresh, window))
        readies = [track.ready_ns for _, _, found in early for track, _ in found.values()]
        self.assertTrue(any(first < ready < last for ready in readies))
        self.assertEqual({track.ready_ns for track, _ in tracks(Query(recording), 1000).values()}, {WHOLE})

    def test_the_progress_of_a_profile_reaches_its_total(self):
        told = []
        query, tell = Query(opened(folder_of("real-threads"))), ptd.ProgressFn(lambda _, *state: told.append(state) or 0)
        ptd.lib.ptd_query_progress(query.handle, tell, None)
        query.profile()
        self.assertEqual(told[-1][0], told[-1][1])
        self.assertGreater(told[-1][0], told[0][0])

    def test_a_stopped_index_leaves_nothing_behind(self):
        folder = folder_of("real-threads")
        recording, stop = opened(folder, chunk_size=1), ptd.ProgressFn(lambda _, done, total: 2 * done > total)
        query = Query(recording)
        ptd.lib.ptd_query_progress(query.handle, stop, None)
        self.assertEqual(ptd.lib.ptd_index_tracks(query.handle), ptd.ERR_STOPPED)
        self.assertEqual(*([calls_in(boxes) for _, boxes in tracks(Query(each), 1000).values()]
                           for each in (recording, opened(folder))))


if __name__ == "__main__":
    unittest.main()
