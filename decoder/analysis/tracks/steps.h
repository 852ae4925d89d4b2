/* The instructions of a trace, one by one, with the times and the depths that tracks have. */
#pragma once

#include "decoder/analysis/timeline/timeline.h"

struct traced_instruction {
	const struct timeline_thread *thread;
	uint64_t number; /* among those of its thread in the windows, from 0 */
	uint64_t time, address, offset;
	const struct function *function;
	uint32_t depth;	  /* how many known frames lie below its own */
	const char *text; /* it is lent for the call */
};

struct instruction_sink {
	bool (*take)(void *context, const struct traced_instruction *instruction,
		     struct error *err);
	void *context;
	uint64_t first; /* the number from which on they are wanted */
};

/* The filters on tasks, CPUs and time apply. A failure of `take` ends it with the same error. */
bool list_instructions(struct query *query, struct instruction_sink sink, struct quality *quality,
		       struct error *err);
