/* A random x86 program, the Intel PT of one run of it, and the truth about that run. */
#pragma once

#include "base/text.h"

enum { RANDOM_CODE_SIZE = 4096 };

struct random_trace {
	uint8_t code[RANDOM_CODE_SIZE];
	/* The code is mapped at both, and the run goes to and fro. */
	uint64_t addresses[2];
	struct text packets;
	uint64_t runs[RANDOM_CODE_SIZE]; /* of the instruction at each offset */
};

/* Free `packets` afterwards. */
void random_trace_init(struct random_trace *trace, uint64_t seed, unsigned instructions);
