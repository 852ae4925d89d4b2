#include "decoder/format/report/diff/gates.h"

#include "base/options/values.h"

bool gate_set(void *gate, const char *value, struct error *err)
{
	double percent;

	if (!option_read_percent(value, &percent) || percent > 1e9)
		return error_set(err, ERROR_ARGUMENT,
				 "'%s' is not a percentage, such as 2%% or 0.5", value);
	*(struct gate *)gate = (struct gate){ true, (uint64_t)(percent * 1e7 + 0.5) };
	return true;
}

static bool is_exceeded(const struct gate *gate, const uint64_t counts[SIDE_COUNT])
{
	return counts[NEW] > counts[OLD] &&
	       (unsigned __int128)(counts[NEW] - counts[OLD]) * 1000000000 >
		       (unsigned __int128)counts[OLD] * gate->parts_per_billion;
}

enum verdict_of_gate gate_judge(const struct gate *gate, const struct noise_test *noise,
				struct cost_pair cost, uint64_t moved)
{
	double limit = 1 + gate_percent(gate) / 100;

	if (!gate->is_set)
		return GATE_PASSES;
	cost_pair_charge(&cost, OLD, moved,
			 noise->period[OLD] >= 1
				 ? (uint64_t)MIN((double)moved / noise->period[OLD], 0x1p63)
				 : 0);
	if (!noise_applies(noise))
		return is_exceeded(gate, cost.count) ? GATE_FAILS : GATE_PASSES;
	if (noise_is_above(noise, &cost, MAX(limit, noise->drift)))
		return GATE_FAILS;
	return noise_is_below(noise, &cost, limit) ? GATE_PASSES : GATE_IS_UNSURE;
}
