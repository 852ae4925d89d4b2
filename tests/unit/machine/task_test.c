#include "tests/unit/support/sideband.h"

static void assert_named(const struct machine *m, int pid, int tid, uint64_t time, const char *name)
{
	struct task task = machine_task(m, pid, tid, time);
	struct task_name storage;

	assert_string_equal(task_name(&task, &storage), name);
}

static void a_name_holds_from_its_time_until_the_next(void **state)
{
	feed_comm(*state, 30, 7, 7, "second"); /* arrives early */
	feed_comm(*state, 10, 7, 7, "first");
	feed_comm(*state, 10, 8, 8, "first");

	const struct machine *m = sideband_seal(*state);
	const struct task *first = machine_find_task(m, 7, 7, 10);

	assert_named(m, 7, 7, 9, ":7");
	assert_named(m, 7, 7, 29, "first");
	assert_named(m, 7, 7, 30, "second");
	assert_named(m, 7, 7, END_OF_TIME, "second");
	assert_int_equal(first->since, 10);
	assert_int_equal(first->until, 30);
	assert_ptr_equal(first, machine_find_task(m, -1, 7, 29));
	assert_ptr_equal(first->comm, machine_find_task(m, 8, 8, 10)->comm);
}

static void a_thread_shares_the_space_and_a_child_starts_from_it(void **state)
{
	feed_comm(*state, 0, 7, 7, "shell");
	feed_mmap(*state, 0, 7, 0x1000, 0x1000, 0, "/before");
	feed_fork(*state, 10, 7, 8, 7);
	feed_fork(*state, 10, 9, 9, 7);
	feed_mmap(*state, 10, 7, 0x2000, 0x1000, 0, "/parent");
	feed_mmap(*state, 20, 9, 0x1000, 0x1000, 0, "/child");

	const struct machine *m = sideband_seal(*state);

	assert_named(m, 7, 8, 10, "shell");
	assert_named(m, 9, 9, 10, "shell");
	assert_ptr_equal(machine_task(m, -1, 8, 10).space, machine_task(m, 7, 7, 10).space);
	assert_string_equal(name_at(m, 9, 0x1000, 19), "/before");
	assert_string_equal(name_at(m, 9, 0x1000, 20), "/child");
	assert_string_equal(name_at(m, 9, 0x2000, 20), "nothing");
	assert_string_equal(name_at(m, 7, 0x1000, 20), "/before");
	assert_int_equal(address_space_find(machine_task(m, 7, 7, 0).space, 0x1000, 0)->died,
			 END_OF_TIME);
}

static void exec_begins_a_space_and_samples_can_reach_the_old_one(void **state)
{
	feed_mmap(*state, 0, 7, 0x1000, 0x1000, 0, "/old");
	feed_exec(*state, 10, 7, "new");
	feed_mmap(*state, 11, 7, 0x2000, 0x1000, 0, "/new");

	const struct machine *m = sideband_seal(*state);
	const struct address_space *space = machine_task(m, 7, 7, 10).space;

	assert_string_equal(name_at(m, 7, 0x1000, 9), "/old");
	assert_string_equal(name_at(m, 7, 0x1000, 10), "nothing");
	assert_string_equal(name_at(m, 7, 0x2000, 11), "/new");
	assert_ptr_equal(address_space_before_exec(space), machine_task(m, 7, 7, 9).space);
	assert_string_equal(machine_find_sampled_mapping(m, space, 0x1000, 10)->name, "/old");
}

static void without_times_maps_may_precede_their_exec(void **state)
{
	struct sideband *s = *state;

	s->file.timed = false;
	feed_mmap(s, 1, 7, 0x1000, 0x1000, 0, "/new");
	feed_exec(s, 2, 7, "new");
	assert_string_equal(name_at(sideband_seal(s), 7, 0x1000, 3), "/new");
}

static void a_task_outlives_its_exit_until_the_tid_is_reused(void **state)
{
	feed_comm(*state, 0, 1, 1, "init");
	feed_fork(*state, 10, 7, 7, 1);
	feed_exec(*state, 11, 7, "short");
	feed(*state, 20, PERF_RECORD_EXIT, 0, "wwwwq", 7, 1, 7, 1, UINT64_C(20));
	feed_fork(*state, 30, 1, 7, 1);

	const struct machine *m = sideband_seal(*state);
	const struct task *dead = machine_find_task(m, -1, 7, 29);
	const struct task *heir = machine_find_task(m, -1, 7, 30);

	assert_string_equal(dead->comm, "short");
	assert_int_equal(dead->forked, 10);
	assert_int_equal(dead->exited, 20);
	assert_string_equal(heir->comm, "init");
	assert_int_equal(heir->pid, 1);
	assert_int_equal(heir->exited, END_OF_TIME);
	assert_null(machine_find_task(m, 7, 7, 30));
}

static struct thread_id id_at(const struct machine *m, int32_t tid, uint64_t time)
{
	struct task task = machine_task(m, -1, tid, time);

	return thread_id_of(&task, 0);
}

static void a_thread_keeps_its_number_until_its_tid_is_reused(void **state)
{
	const uint64_t second = 1000000000;

	feed_comm(*state, 0, 7, 7, "found in /proc");
	feed_fork(*state, 10, 7, 7, 1);
	feed_fork(*state, 2000, 7, 7, 1); /* the same, for another event */
	feed_exec(*state, 3000, 7, "first");
	feed_fork(*state, 4000, 7, 8, 7);
	feed_fork(*state, second, 7, 7, 1); /* the EXIT was lost */
	feed_fork(*state, second + 1, 7, 9, 7);
	feed(*state, second + 2, PERF_RECORD_EXIT, 0, "wwwwq", 7, 1, 7, 1, second + 2);
	feed_exec(*state, 2 * second, 7, "its FORK was lost");

	const struct machine *m = sideband_seal(*state);
	uint64_t first = id_at(m, 7, 0).thread, next = id_at(m, 7, second).thread;

	assert_int_equal(id_at(m, 7, second - 1).thread, first);
	assert_int_not_equal(next, first);
	assert_int_equal(id_at(m, 7, 2 * second - 1).thread, next);
	assert_int_not_equal(id_at(m, 7, 2 * second).thread, next);
	assert_int_equal(id_at(m, 8, second + 1).process, first);
	assert_int_equal(id_at(m, 9, second + 1).process, next);
}

static void made_up_forks_inherit_no_maps_and_keep_threads_together(void **state)
{
	struct sideband *s = *state;

	feed_mmap(s, 1, 1, 0x1000, 0x1000, 0, "/init");
	feed(s, 2, PERF_RECORD_FORK, PERF_MISC_FORK_EXEC, "wwwwq", 999, 999, 1000, 999,
	     UINT64_C(0));
	feed(s, 3, PERF_RECORD_FORK, PERF_MISC_FORK_EXEC, "wwwwq", 999, 1, 999, 1, UINT64_C(0));
	feed_mmap(s, 4, 999, 0x2000, 0x1000, 0, "/app");

	const struct machine *m = sideband_seal(s);

	assert_string_equal(name_at(m, 999, 0x1000, 5), "nothing");
	assert_non_null(address_space_find(machine_task(m, 999, 1000, 5).space, 0x2000, 5));
}

static void strangers_are_named_as_perf_names_them(void **state)
{
	struct sideband *s = *state;

	feed_comm(s, 0, 7, 7, "app");
	feed_fork(s, 50, 7, 8, 7);
	s->id.pid = 7;
	s->id.tid = 9;
	feed(s, 60, PERF_RECORD_SAMPLE, PERF_CPUMODE_USER, "");

	const struct machine *m = sideband_seal(s);
	const struct address_space *space = machine_task(m, 7, 7, 0).space;

	assert_named(m, 0, 0, 5, "swapper");
	assert_named(m, -1, 0, 5, "swapper");
	assert_named(m, 7, -1, 5, ":-1");
	assert_named(m, 7, 8, 49, ":8");
	assert_named(m, 7, 9, 60, ":9");
	assert_named(m, INT32_MIN, INT32_MIN, 5, ":-2147483648");
	assert_null(machine_find_task(m, 7, 8, 49));
	assert_int_equal(machine_task(m, 7, 8, 49).until, 50);
	assert_ptr_equal(machine_task(m, 7, -1, 5).space, space);
	assert_ptr_equal(machine_find_task(m, -1, 9, 60)->space, space);
	assert_string_equal(name_at(m, 12345, 0x1000, 5), "nothing");
}

static void damaged_and_guest_records_are_counted(void **state)
{
	feed(*state, 1, PERF_RECORD_COMM, 0, "wwr", 7, 7, "endless");
	feed(*state, 1, PERF_RECORD_MMAP2, 0, "ww", 7, 7);
	feed(*state, 1, PERF_RECORD_SWITCH_CPU_WIDE, 0, "w", 7);
	feed(*state, 1, PERF_RECORD_COMM, PERF_CPUMODE_GUEST_USER, "wws", 7, 7, "guest");

	const struct machine *m = sideband_seal(*state);

	assert_int_equal(machine_doubts(m)->malformed_records, 3);
	assert_int_equal(machine_doubts(m)->guest_records, 1);
	assert_named(m, 0, 0, 1, "swapper");
	assert_null(machine_find_task(m, -1, 7, END_OF_TIME));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		sideband_test(a_name_holds_from_its_time_until_the_next),
		sideband_test(a_thread_shares_the_space_and_a_child_starts_from_it),
		sideband_test(exec_begins_a_space_and_samples_can_reach_the_old_one),
		sideband_test(without_times_maps_may_precede_their_exec),
		sideband_test(a_task_outlives_its_exit_until_the_tid_is_reused),
		sideband_test(a_thread_keeps_its_number_until_its_tid_is_reused),
		sideband_test(made_up_forks_inherit_no_maps_and_keep_threads_together),
		sideband_test(strangers_are_named_as_perf_names_them),
		sideband_test(damaged_and_guest_records_are_counted),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
