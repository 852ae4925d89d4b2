/* A limit on growth, and whether a pair of costs keeps within it. */
#pragma once

#include "base/error.h"
#include "decoder/analysis/diff/noise.h"

struct gate {
	bool is_set;
	uint64_t parts_per_billion;
};

/* An option's setter: it reads a percentage. */
bool gate_set(void *gate, const char *value, struct error *err);

static inline double gate_percent(const struct gate *gate)
{
	return (double)gate->parts_per_billion / 1e7;
}

/* From the best to the worst. Only samples can leave it unsure. */
enum verdict_of_gate { GATE_PASSES, GATE_IS_UNSURE, GATE_FAILS };

/* What `moved` in counts as if it had been there before. A gate that is not set passes all. */
enum verdict_of_gate gate_judge(const struct gate *gate, const struct noise_test *noise,
				struct cost_pair cost, uint64_t moved);
