#include "decoder/samples/quality.h"

static bool is_unmapped(struct place place, enum perf_cpumode cpumode)
{
	return cpumode == PERF_CPUMODE_USER && place.address && !place.image;
}

bool sample_lacks_map(const struct sample *sample)
{
	const struct stack *stack = sample->stack;
	bool lacks_map = is_unmapped(sample->ip, sample->cpumode);

	if (!address_space_timed_out(sample->task->space))
		return false;
	for (size_t i = 0; stack && i < stack->count; i++)
		lacks_map |= is_unmapped(stack->frames[i].place, stack->frames[i].cpumode);
	return lacks_map;
}
