/*
 * The letters of --itrace, as perf-intel-pt(1) describes them, and the periods that they ask for.
 */
#include "decoder/synth/itrace.h"

#include "decoder/synth/period.h"
#include "tests/unit/support/test.h"

static struct itrace parsed(const char *letters)
{
	struct itrace itrace = { 0 };
	struct error err;

	if (!itrace_parse(&itrace, letters, &err))
		fail_msg("%s", err.message);
	return itrace;
}

static void a_period_has_a_unit(void **state)
{
	static const struct {
		const char *letters;
		uint64_t period;
		enum period_unit unit;
	} cases[] = {
		{ "i", 100000, PERIOD_NANOSECONDS },	  { "ib", 100000, PERIOD_NANOSECONDS },
		{ "i7", 7, PERIOD_NANOSECONDS },	  { "i0ns", 0, PERIOD_NANOSECONDS },
		{ "i3us", 3000, PERIOD_NANOSECONDS },	  { "i 2 ms", 2000000, PERIOD_NANOSECONDS },
		{ "i1000ie", 1000, PERIOD_INSTRUCTIONS }, { "bi64t", 64, PERIOD_TICKS },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct itrace itrace = parsed(cases[i].letters);

		assert_true(itrace.instructions);
		assert_int_equal(itrace.period, cases[i].period);
		assert_int_equal(itrace.period_unit, cases[i].unit);
	}
}

static void letters_take_their_own_numbers_and_flags(void **state)
{
	struct itrace itrace = parsed("cgL8s20qqe-od+a-l");

	assert_true(itrace.branches && itrace.calls && !itrace.returns && !itrace.instructions);
	assert_true(itrace.chains && !itrace.adds_chains && itrace.adds_last_branches);
	assert_int_equal(itrace.chain_size, 16);
	assert_int_equal(itrace.last_branch_count, 8);
	assert_int_equal(itrace.skipped, 20);
	assert_int_equal(itrace.quickness, 2);
	assert_true(itrace.errors && itrace.hides_overflows && !itrace.hides_lost_data);
	assert_int_equal(parsed("l").last_branch_count, 64);
}

static void mistakes_are_named(void **state)
{
	static const char *const cases[][2] = {
		{ "i5s", "a period ends in" },
		{ "i99999999999999999999", "too large" },
		{ "i18446744073709552us", "too large" },
		{ "g0", "from 1 to 1024" },
		{ "l1025", "from 1 to 1024" },
		{ "sb", "to skip" },
		{ "e-", "must follow '-'" },
		{ "bz", "'z' is none of" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct error err;

		assert_false(itrace_parse(&(struct itrace){ 0 }, cases[i][0], &err));
		assert_non_null(strstr(err.message, cases[i][1]));
	}
}

/* With a tick for each instruction, samples fall on the multiples of the period. */
static void a_period_of_time_skips_what_went_by_untraced(void **state)
{
	struct trace trace = { 0 };
	struct period period = period_start(
		&(struct synth_config){ .trace = &trace, .itrace = parsed("i100t") }, 0);

	assert_int_equal(period.length, 64);
	period.is_running = true;
	period_plan(&period, 0, 10);
	assert_int_equal(period.due, 54);
	period_advance(&period, 64);
	period_plan(&period, 60, 70);
	assert_int_equal(period.due, 54 + 64);

	period.is_running = false;
	period_plan(&period, 60, 100 * 64 + 23);
	assert_int_equal(period.due, 60 + 40);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_period_has_a_unit),
		cmocka_unit_test(letters_take_their_own_numbers_and_flags),
		cmocka_unit_test(mistakes_are_named),
		cmocka_unit_test(a_period_of_time_skips_what_went_by_untraced),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
