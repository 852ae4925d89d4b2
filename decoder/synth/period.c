#include "decoder/synth/period.h"

static uint64_t length_in_ticks(const struct recipe *recipe)
{
	const struct tsc_conversion *conversion = &recipe->trace->settings.conversion;
	uint64_t period = recipe->itrace.period;

	/* With no way to convert, a tick is as good a guess at a nanosecond as any. */
	if (recipe->itrace.period_unit == PERIOD_TICKS || !conversion->multiplier)
		return period;
	return tsc_from_ns(conversion, conversion->zero + period);
}

struct period period_start(const struct recipe *recipe, uint64_t instructions)
{
	struct period period = { .due = NEVER_DUE, .last = instructions, .is_steady = true };

	if (!recipe->itrace.instructions)
		return period;
	period.is_time =
		!recipe->every_instruction && recipe->itrace.period_unit != PERIOD_INSTRUCTIONS;
	period.length = period.is_time ? BIT(63 - __builtin_clzll(length_in_ticks(recipe) | 1))
				       : MAX(recipe->itrace.period, 1);
	period.due = add_saturating(instructions, period.length);
	return period;
}

void period_plan(struct period *period, uint64_t instructions, uint64_t ticks)
{
	bool was_running = period->is_running;
	uint64_t now = ticks + !was_running;
	uint64_t boundary = now & -period->length;
	uint64_t wait = period->length - (now - boundary);

	if (boundary < period->boundary) {
		wait = period->length;
	} else if (boundary > period->boundary && was_running) {
		wait = 1;
	} else if (boundary > period->boundary) {
		period->boundary = boundary;
		period->is_running = true;
	}
	period->due = add_saturating(instructions, wait);
	period->is_planned = true;
	period->is_steady = was_running == period->is_running && boundary == period->boundary;
}

void period_advance(struct period *period, uint64_t ticks)
{
	period->due = add_saturating(period->due, period->length);
	period->boundary = MAX(ticks & -period->length, period->boundary + period->length);
	period->is_planned = false;
}
