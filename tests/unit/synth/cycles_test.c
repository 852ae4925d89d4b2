/* Which samples get counts of instructions and cycles, and what they add up to. */
#include "decoder/synth/cycles.h"

#include "decoder/pt/packet.h"
#include "tests/unit/support/test.h"

struct subject {
	struct trace trace;
	struct synth_config config;
	struct cycle_counter counter;
};

static void pass_cycles(struct subject *s, unsigned cycles, bool is_tracing)
{
	struct mark mark = { .time = { .packet = PACKET_CYC, .cycles = cycles } };

	cycles_on_time(&s->counter, &s->config, &mark, is_tracing);
}

static void pass_mtc(struct subject *s, uint64_t ticks)
{
	struct mark mark = { .time = { .packet = PACKET_MTC, .ticks = ticks } };

	cycles_on_time(&s->counter, &s->config, &mark, true);
}

static void expect_sample(struct subject *s, uint64_t after, uint64_t instructions, uint64_t cycles)
{
	struct sample_trace sample = { .kind = TRACED_INSTRUCTION };

	cycles_date(&s->counter, true);
	cycles_report(&s->counter, &s->config, after, &sample);
	assert_int_equal(sample.instructions, instructions);
	assert_int_equal(sample.cycles, cycles);
}

static void only_a_sample_that_a_cyc_dates_has_counts(void **state)
{
	struct subject s = { .config.trace = &s.trace };

	pass_cycles(&s, 30, true);
	expect_sample(&s, 10, 10, 30);
	expect_sample(&s, 14, 0, 0);
	pass_cycles(&s, 1000, false);
	pass_cycles(&s, 5, true);
	expect_sample(&s, 20, 10, 5);

	/* This one dates a branch that is not taken. */
	pass_cycles(&s, 7, true);
	cycles_date(&s.counter, false);
	expect_sample(&s, 25, 0, 0);
	s.config.itrace.approximate_ipc = true;
	expect_sample(&s, 26, 6, 7);
}

static void without_cyc_they_follow_from_the_time_and_the_frequency(void **state)
{
	struct subject s = { .trace.settings.rates.max_nonturbo_ratio = 20,
			     .config.trace = &s.trace };

	cycles_rebase(&s.counter, &s.config, 1000, 30);
	pass_mtc(&s, 1100);
	expect_sample(&s, 40, 40, 150);
	cycles_rebase(&s.counter, &s.config, 1100, 10);
	pass_mtc(&s, 1300);
	expect_sample(&s, 90, 50, 100);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(only_a_sample_that_a_cyc_dates_has_counts),
		cmocka_unit_test(without_cyc_they_follow_from_the_time_and_the_frequency),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
