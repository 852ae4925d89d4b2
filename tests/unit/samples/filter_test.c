#include "decoder/samples/filter.h"

#include "base/cleanup.h"
#include "tests/unit/support/test.h"

#define FILTER(name)      \
	struct error err; \
	AUTO(filter_deinit) struct filter name = { 0 }

static void an_empty_filter_passes_even_the_unknown(void **state)
{
	struct filter filter = { 0 };

	assert_true(filter_is_empty(&filter));
	assert_true(filter_passes_task(&filter, -1, -1, NULL) && filter_passes_cpu(&filter, -1));
	assert_true(filter_passes_dso(&filter, NULL));
	assert_true(filter_passes_event(&filter, NULL));
}

static void numbers_come_in_lists_and_ranges(void **state)
{
	static const char *const wrong[] = {
		"", "1,", ",1", "-1", "3-2", "1-", "1x", "2147483648"
	};
	FILTER(filter);

	assert_true(id_set_add_list(&filter.cpus, "0,4-6", &err));
	assert_true(id_set_add_list(&filter.cpus, "9", &err));
	assert_false(filter_is_empty(&filter));
	for (int cpu = -1; cpu <= 10; cpu++)
		assert_int_equal(filter_passes_cpu(&filter, cpu), "-x---xxx--x-"[cpu + 1] == 'x');
	for (size_t i = 0; i < ARRAY_SIZE(wrong); i++)
		assert_false(id_set_add_list(&filter.pids, wrong[i], &err));
}

static void a_task_must_pass_every_set(void **state)
{
	FILTER(filter);

	assert_true(id_set_add_list(&filter.pids, "7", &err));
	assert_true(name_set_add_list(&filter.comms, "ls,Web Content", &err));
	assert_true(filter_passes_task(&filter, 7, 8, "Web Content"));
	assert_false(filter_passes_task(&filter, 8, 7, "ls"));
	assert_false(filter_passes_task(&filter, 7, 7, "lsof"));
	assert_false(filter_passes_task(&filter, 7, 7, NULL));
}

static void commas_can_be_part_of_a_name(void **state)
{
	FILTER(filter);

	assert_true(name_set_add_functions(&filter.symbols, "map<int, int>::at, main,operator<,f",
					   &err));
	assert_int_equal(filter.symbols.names.entries.count, 4);
	assert_non_null(name_map_find(&filter.symbols.names, "map<int, int>::at"));
	assert_non_null(name_map_find(&filter.symbols.names, "main"));
	assert_non_null(name_map_find(&filter.symbols.names, "operator<"));
	assert_false(name_set_add_functions(&filter.symbols, "a,,b", &err));
}

static void a_binary_goes_by_path_or_base_name(void **state)
{
	FILTER(filter);

	assert_true(name_set_add_list(&filter.dsos, "libc.so.6,/bin/ls", &err));
	assert_true(filter_passes_dso(&filter, "/lib/libc.so.6"));
	assert_true(filter_passes_dso(&filter, "/bin/ls"));
	assert_false(filter_passes_dso(&filter, "/usr/bin/ls"));
	assert_false(filter_passes_dso(&filter, "/lib/glibc.so.6"));
}

static void an_event_goes_with_or_without_modifiers(void **state)
{
	FILTER(filter);

	assert_true(
		name_set_add_events(&filter.events, "cycles,cpu/event=1,umask=2/,intel_pt", &err));
	assert_true(filter_passes_event(&filter, "cycles:pp"));
	assert_true(filter_passes_event(&filter, "intel_pt//u"));
	assert_true(filter_passes_event(&filter, "cpu/event=1,umask=2/u"));
	assert_false(filter_passes_event(&filter, "cycles-t"));
	assert_false(filter_passes_event(&filter, "cpu/event=1/"));
}

/* In a recording from 1000 to 2000 ns. */
static struct time_windows windows_of(const char *text)
{
	struct time_windows windows;
	FILTER(filter);

	assert_true(time_filter_add(&filter.time, text, &err));
	assert_true(time_windows_init(&windows, &filter.time, (struct time_window){ 1000, 2000 },
				      1000, &err));
	return windows;
}

static void times_resolve_to_sorted_and_merged_windows(void **state)
{
	static const struct {
		const char *text;
		struct time_window expected[2];
	} cases[] = {
		{ "9999999999.000000001,", { { 9999999999000000001u, UINT64_MAX } } },
		{ ",.5", { { 0, 500000000 } } },
		{ "5,6 1,2", { { 1000000000, 2000000000 }, { 5000000000, 6000000000 } } },
		{ "1, 2,3", { { 1000000000, UINT64_MAX } } },
		{ "10%/2", { { 1100, 1199 } } },
		/* 0% and 100% are open ends. */
		{ "10%/10", { { 1900, UINT64_MAX } } },
		{ "2.5%", { { 0, 1024 } } },
		{ "10%/2,10%/1", { { 0, 1199 } } },
		{ "0%-10%,30%-40%", { { 0, 1099 }, { 1300, 1399 } } },
		{ "+20ns,+0.3us", { { 1020, 1300 } } },
		{ "+2ms,+1.5", { { 2001000, 1500001000 } } },
		{ ",+5ns +30000000000ns,", { { 0, 1005 }, { 30000001000, UINT64_MAX } } },
		{ ".000001010,+1s", { { 1010, 1000001000 } } },
		{ "+5ns,50%", { { 1005, 1499 } } },
		{ "10%/1 90%,+1us", { { 0, 1099 }, { 1900, 2000 } } },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		AUTO(time_windows_deinit) struct time_windows windows = windows_of(cases[i].text);

		assert_int_equal(windows.count, cases[i].expected[1].last ? 2 : 1);
		assert_memory_equal(windows.items, cases[i].expected,
				    windows.count * sizeof(struct time_window));
	}
}

static void wrong_times_are_refused(void **state)
{
	static const char *const wrong[] = {
		"",	"2,1",	 "1,2,3",     "1e3,",	 "0.0000000001,", "10%/0",	  "10%/11",
		"101%", "9%-8%", "1,10%",     "0%/1",	 "-1,",		  "99999999999,", ".",
		"+",	"+2m,",	 "+3ms,+2ms", "2ms,3ms", "+1ms-+2ms"
	};
	FILTER(filter);

	for (size_t i = 0; i < ARRAY_SIZE(wrong); i++)
		assert_false(time_filter_add(&filter.time, wrong[i], &err));
}

static void the_next_boundary_is_where_the_answer_changes(void **state)
{
	AUTO(time_windows_deinit) struct time_windows windows = windows_of("0%-10%,30%-40%");
	uint64_t boundary = UINT64_MAX;

	for (uint64_t time = 1500; time > 900; time--) {
		bool inside = time / 100 <= 10 || time / 100 == 13;

		assert_int_equal(time_windows_contain(&windows, time), inside);
		if (inside != time_windows_contain(&windows, time + 1))
			boundary = time + 1;
		assert_int_equal(time_windows_next_boundary(&windows, time), boundary);
	}
	assert_true(time_windows_overlap(&windows, (struct time_window){ 1100, 1300 }));
	assert_false(time_windows_overlap(&windows, (struct time_window){ 1100, 1299 }));
	assert_true(time_windows_contain(&(struct time_windows){ 0 }, 5));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(an_empty_filter_passes_even_the_unknown),
		cmocka_unit_test(numbers_come_in_lists_and_ranges),
		cmocka_unit_test(a_task_must_pass_every_set),
		cmocka_unit_test(commas_can_be_part_of_a_name),
		cmocka_unit_test(a_binary_goes_by_path_or_base_name),
		cmocka_unit_test(an_event_goes_with_or_without_modifiers),
		cmocka_unit_test(times_resolve_to_sorted_and_merged_windows),
		cmocka_unit_test(wrong_times_are_refused),
		cmocka_unit_test(the_next_boundary_is_where_the_answer_changes),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
