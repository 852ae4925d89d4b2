/* What the PMU hands to the kernel when a counter overflows. */
#pragma once

#include <stdint.h>

enum { MAX_SAMPLED_CALLS = 32 };

struct sampled_call {
	uint64_t from, to;
};

struct lbr_sample {
	uint64_t ip;
	unsigned hardware_index, count;
	struct sampled_call calls[MAX_SAMPLED_CALLS]; /* newest first */
};
