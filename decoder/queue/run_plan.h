/* How large a run's parts of work are. Only the speed and the memory depend on it. */
#pragma once

#include "decoder/queue/run.h"

struct run_plan {
	size_t chunk_size; /* the same for any number of workers: shards and windows see it */
	size_t largest_batch;
	size_t most_ahead; /* chunks that are decoded before they are asked for */
	unsigned workers;
	bool has_large_caches;
};

struct run_plan run_plan_for(const struct trace *trace, const struct run_options *options,
			     unsigned workers);

enum run_output { RUN_COUNTS, RUN_THINNED_PATHS, RUN_WHOLE_PATHS, RUN_OUTPUT_COUNT };

/* The one that a run chooses. */
size_t run_plan_chunk_size(const struct trace *trace, enum run_output output);

/* Of the next batch, when so much of the trace is in none yet. */
size_t run_plan_batch_size(const struct run_plan *plan, uint64_t bytes_left);
