#include "decoder/synth/period.h"

static uint64_t length_in_ticks(const struct synth_config *config)
{
	const struct tsc_conversion *conversion = &config->trace->settings.conversion;
	uint64_t period = config->itrace.period;

	/* With no way to convert, a tick is as good a guess at a nanosecond as any. */
	if (config->itrace.period_unit == PERIOD_TICKS || !conversion->multiplier)
		return period;
	return tsc_from_ns(conversion, conversion->zero + period);
}

struct period period_start(const struct synth_config *config, uint64_t instructions)
{
	struct period period = { .due = NEVER_DUE, .last = instructions, .is_steady = true };

	if (!config->itrace.instructions)
		return period;
	period.is_time =
		!config->every_instruction && config->itrace.period_unit != PERIOD_INSTRUCTIONS;
	period.length = period.is_time ? BIT(63 - __builtin_clzll(length_in_ticks(config) | 1))
				       : MAX(config->itrace.period, 1);
	period.due = add_saturating(instructions, period.length);
	return period;
}

void period_plan(struct period *period, uint64_t instructions, uint64_t ticks)
{
	uint64_t now = ticks + !period->is_running;
	bool is_early = now < period->boundary;
	/* The periods that went by while tracing was off are owed no sample. */
	bool catches_up =
		!period->is_running && !is_early && now - period->boundary >= period->length;

	if (catches_up) {
		period->boundary = now & -period->length;
		period->is_running = true;
	}

	uint64_t elapsed = is_early ? 0 : now - period->boundary;

	/* A sample that is overdue falls on the very next instruction. */
	period->due =
		add_saturating(instructions, period->length - MIN(elapsed, period->length - 1));
	period->is_planned = true;
	period->is_steady = !catches_up && !is_early && elapsed < period->length;
}

void period_advance(struct period *period, uint64_t ticks)
{
	period->due = add_saturating(period->due, period->length);
	period->boundary = MAX(ticks & -period->length, period->boundary + period->length);
	period->is_planned = false;
}
