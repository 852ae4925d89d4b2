#include "decoder/pt/clock.h"

#include "decoder/queue/settings.h"
#include "tests/unit/support/test.h"

static const struct clock_rates skylake = { 168, 2, .mtc_period = 3, .max_nonturbo_ratio = 24 };

static void mtcs_count_from_the_tma(void **state)
{
	struct trace_clock clock = { 0 };

	clock_on_tsc(&clock, 1000000);
	assert_false(clock_on_mtc(&clock, &skylake, 0x46));
	clock_on_tma(&clock, &skylake, 0x1235, 10);
	assert_true(clock_on_mtc(&clock, &skylake, 0x47));
	assert_int_equal(clock.now, 1000242);
	clock_on_mtc(&clock, &skylake, 0x49);
	assert_int_equal(clock.now, 1001586);
	clock_on_mtc(&clock, &skylake, 0x49);
	assert_int_equal(clock.now, 1001586 + 256 * 8 * 84);
}

static void rounding_does_not_add_up(void **state)
{
	const struct clock_rates thirds = { 10, 3 };
	struct trace_clock clock = { 0 };

	clock_on_tsc(&clock, 1000);
	clock_on_tma(&clock, &thirds, 0, 0);
	for (unsigned mtc = 1; mtc <= 300; mtc++)
		clock_on_mtc(&clock, &thirds, (uint8_t)mtc);
	assert_int_equal(clock.now, 2000);
}

static void a_long_period_takes_its_high_bits_from_the_first_mtc(void **state)
{
	const struct clock_rates slow = { 1, 1, .mtc_period = 12 };
	struct trace_clock clock = { 0 };

	clock_on_tsc(&clock, 1000000);
	clock_on_tma(&clock, &slow, 0xf000, 0);
	clock_on_mtc(&clock, &slow, 0xa1);
	assert_int_equal(clock.now, 1000000 + 2 * 4096);
	clock_on_mtc(&clock, &slow, 0xc1);
	assert_int_equal(clock.now, 1000000 + 34 * 4096);
}

static void cycles_that_overshoot_do_not_make_time_go_back(void **state)
{
	struct trace_clock clock = { 0 };

	clock_on_tsc(&clock, 1000000);
	clock_on_tma(&clock, &skylake, 0x1235, 10);
	clock_on_cbr(&clock, 12);
	clock_on_cyc(&clock, &skylake, 200);
	assert_int_equal(clock.now, 1000400);
	clock_on_mtc(&clock, &skylake, 0x47);
	assert_int_equal(clock.now, 1000400);
}

static void a_measured_rate_is_used_unless_the_core_stood_still(void **state)
{
	struct trace_clock clock = { 0 };

	clock_on_tsc(&clock, 1000);
	clock_on_cbr(&clock, 24);
	clock_measure_cycles(&clock, &skylake, 100, 1126);
	clock_on_cyc(&clock, &skylake, 40);
	assert_int_equal(clock.now, 1040);
	clock_restart_cycles(&clock);
	clock_measure_cycles(&clock, &skylake, 100, 1165);
	clock_on_cyc(&clock, &skylake, 40);
	assert_int_equal(clock.now, 1090);
}

static void a_tsc_takes_the_nearest_top_byte(void **state)
{
	assert_int_equal(clock_widen_tsc(5, 0x0300000000000009), 0x0300000000000005);
	assert_int_equal(clock_widen_tsc(0xfffffffffffff0, 0x0300000000000009), 0x02fffffffffffff0);
	assert_int_equal(clock_widen_tsc(5, 0x02fffffffffffff0), 0x0300000000000005);
	assert_int_equal(clock_widen_tsc(0xfffffffffffff0, 0), 0xfffffffffffff0);
}

static void the_estimate_allows_two_cycles_an_instruction(void **state)
{
	assert_int_equal(clock_estimate(&skylake, 12, 1000, 30), 1120);
	assert_int_equal(clock_estimate(&skylake, 0, 1000, 30), 1060);
}

static void ticks_convert_to_the_recordings_time_and_back(void **state)
{
	const struct tsc_conversion conversion = { 1000, 715827882, 31 };

	assert_int_equal(tsc_to_ns(&conversion, 3000000000), 1000000999);
	assert_int_equal(tsc_from_ns(&conversion, 1000 + 100000), 300000);
	for (uint64_t ticks = BIT(55); ticks < BIT(55) + 20; ticks++) {
		uint64_t latest = tsc_to_latest_ns(&conversion, ticks);

		assert_true(tsc_from_ns(&conversion, latest) <= ticks);
		assert_true(tsc_from_ns(&conversion, latest + 1) > ticks);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(mtcs_count_from_the_tma),
		cmocka_unit_test(rounding_does_not_add_up),
		cmocka_unit_test(a_long_period_takes_its_high_bits_from_the_first_mtc),
		cmocka_unit_test(cycles_that_overshoot_do_not_make_time_go_back),
		cmocka_unit_test(a_measured_rate_is_used_unless_the_core_stood_still),
		cmocka_unit_test(a_tsc_takes_the_nearest_top_byte),
		cmocka_unit_test(the_estimate_allows_two_cycles_an_instruction),
		cmocka_unit_test(ticks_convert_to_the_recordings_time_and_back),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
