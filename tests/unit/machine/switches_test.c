#include "base/lines.h"
#include "tests/unit/support/sideband.h"

enum { OUT = PERF_MISC_SWITCH_OUT, PREEMPTED = OUT | PERF_MISC_SWITCH_OUT_PREEMPT };

static void run_on(struct sideband *s, int cpu, int pid, int tid)
{
	s->id = (struct perf_sample_id){ .cpu = cpu, .pid = pid, .tid = tid };
}

static void assert_entry(struct switch_entry entry, uint64_t time, enum switch_kind kind, int pid,
			 int tid, bool preempted)
{
	assert_int_equal(entry.time, time);
	assert_int_equal(entry.kind, kind);
	assert_int_equal(entry.pid, pid);
	assert_int_equal(entry.tid, tid);
	assert_int_equal(entry.preempted, preempted);
}

static void each_cpu_has_its_own_sorted_timeline(void **state)
{
	run_on(*state, 5, 7, 8);
	feed(*state, 20, PERF_RECORD_SWITCH_CPU_WIDE, PREEMPTED, "ww", 9, 10);
	run_on(*state, 5, 9, 10);
	feed(*state, 20, PERF_RECORD_SWITCH_CPU_WIDE, 0, "ww", 7, 8);
	feed(*state, 10, PERF_RECORD_ITRACE_START, 0, "ww", 7, 8);
	run_on(*state, 2, 7, 8);
	feed(*state, 30, PERF_RECORD_SWITCH, 0, "");
	feed(*state, 40, PERF_RECORD_SWITCH, OUT, "");
	run_on(*state, -1, 7, 8);
	feed(*state, 50, PERF_RECORD_SWITCH, 0, "");

	const struct switches *switches = machine_switches(sideband_seal(*state));
	struct switch_timeline five = switches_on_cpu(switches, 5),
			       two = switches_on_cpu(switches, 2);

	assert_int_equal(five.count, 3);
	assert_entry(five.items[0], 10, SWITCH_TRACE_START, 7, 8, false);
	assert_entry(five.items[1], 20, SWITCH_ANNOUNCE, 9, 10, true);
	assert_entry(five.items[2], 20, SWITCH_IN, 9, 10, false);
	assert_int_equal(switch_timeline_after(five, 19), 1);
	assert_int_equal(switch_timeline_after(five, 20), 3);
	assert_int_equal(two.count, 2);
	assert_entry(two.items[1], 40, SWITCH_OUT, 7, 8, false);
	assert_int_equal(switches_on_cpu(switches, -1).count, 1);
	assert_int_equal(switches_on_cpu(switches, 1).count, 0);
	assert_int_equal(switches_on_cpu(switches, 6).count, 0);
	assert_int_equal(switches_first_in_guest(switches), UINT64_MAX);
}

static void tells_whether_a_task_was_switched_between_two_times(void **state)
{
	run_on(*state, 0, 7, 8);
	feed(*state, 30, PERF_RECORD_SWITCH, 0, "");
	run_on(*state, 1, 7, 8);
	feed(*state, 10, PERF_RECORD_SWITCH, 0, "");
	feed(*state, 20, PERF_RECORD_SWITCH, OUT, "");

	const struct switches *switches = machine_switches(sideband_seal(*state));

	assert_true(switches_task_resumed(switches, 8, 9, 10));
	assert_false(switches_task_resumed(switches, 8, 10, 29));
	assert_true(switches_task_resumed(switches, 8, 10, 30));
	assert_false(switches_task_resumed(switches, 7, 0, 100));
}

static void sched_switch_is_read_where_the_tracing_data_says(void **state)
{
	struct sideband *s = *state;

	s->event.attr = (struct perf_attr){ .type = PERF_TYPE_TRACEPOINT,
					    .config = 316,
					    .sample_type = PERF_SAMPLE_RAW };
	*perf_tracepoints_insert(&s->file.tracepoints, 316) = (struct perf_tracepoint){
		"sched:sched_switch",
		bytes_of_string("\tfield:long prev_state;\toffset:0;\tsize:8;\tsigned:1;\n"
				"\tfield:pid_t next_pid;\toffset:8;\tsize:4;\tsigned:1;\n"),
	};
	run_on(s, 0, 7, 7);
	feed(s, 10, PERF_RECORD_SAMPLE, 0, "wqw", 12, UINT64_C(1), 42);
	feed(s, 20, PERF_RECORD_SAMPLE, 0, "wqw", 12, UINT64_C(0x100), 43);
	feed(s, 30, PERF_RECORD_SAMPLE, 0, "ww", 4, 0);

	const struct machine *m = sideband_seal(s);
	struct switch_timeline timeline = switches_on_cpu(machine_switches(m), 0);

	assert_int_equal(timeline.count, 2);
	assert_entry(timeline.items[0], 10, SWITCH_ANNOUNCE, -1, 42, false);
	assert_entry(timeline.items[1], 20, SWITCH_ANNOUNCE, -1, 43, true);
	assert_true(switches_task_resumed(machine_switches(m), 42, 9, 10));
	assert_int_equal(machine_doubts(m)->malformed_records, 1);
}

static void a_guests_switches_are_only_noted(void **state)
{
	run_on(*state, 0, 7, 7);
	feed(*state, 20, PERF_RECORD_SWITCH_CPU_WIDE, PERF_CPUMODE_GUEST_KERNEL, "ww", 1, 1);
	feed(*state, 30, PERF_RECORD_SWITCH_CPU_WIDE, PERF_CPUMODE_GUEST_KERNEL, "ww", 1, 1);

	const struct switches *switches = machine_switches(sideband_seal(*state));

	assert_int_equal(switches_first_in_guest(switches), 20);
	assert_int_equal(switches_on_cpu(switches, 0).count, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		sideband_test(each_cpu_has_its_own_sorted_timeline),
		sideband_test(tells_whether_a_task_was_switched_between_two_times),
		sideband_test(sched_switch_is_read_where_the_tracing_data_says),
		sideband_test(a_guests_switches_are_only_noted),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
