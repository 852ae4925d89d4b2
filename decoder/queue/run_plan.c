#include "decoder/queue/run_plan.h"

enum {
	/* Enough that no worker idles while the owner, a worker too, is busy with a batch. */
	BATCHES_AHEAD_PER_WORKER = 3,
	THINNED_BATCHES_AHEAD_PER_WORKER = 2,
	WHOLE_PATHS_AHEAD_PER_WORKER = 2,
	MOST_WHOLE_PATHS_AHEAD = 32, /* their one reader cannot keep up with more */

	/* A whole path takes some twenty times the bytes of its trace, and a thinned one eight. */
	WHOLE_CHUNK_SIZE = 96 << 10,
	THINNED_CHUNK_SIZE = 256 << 10,
	/* Every queue holds on to the paths of a batch, so many queues get smaller ones. */
	LARGEST_KEPT_BATCH = 4,
	MOST_KEPT_CHUNKS = 16,
	KEPT_BYTES = 2 << 20, /* of trace, in one chunk of each queue */

	/* Chunks that are only counted are larger, so that guessing is a small part of the work. */
	SMALLEST_COUNTED_CHUNK = 128 << 10,
	LARGEST_COUNTED_CHUNK = 1 << 20,
	COUNTED_CHUNKS_WANTED = 64,

	/* A larger cache of transitions speeds up wide code, for 8 MiB more in each worker. */
	MOST_LARGE_CACHES = 2,
};

static struct run_plan plan_for_paths(const struct trace *trace, bool are_thinned)
{
	size_t largest_chunk = are_thinned ? THINNED_CHUNK_SIZE : WHOLE_CHUNK_SIZE;
	/* What slots would gain on whole paths, they lose by pushing them out of the caches. */
	size_t largest_batch = are_thinned ? LARGEST_KEPT_BATCH : 1;
	size_t long_queues = 1;

	vector_for_each(queue, &trace->queues)
		long_queues += trace_queue_size(queue) > WHOLE_CHUNK_SIZE / 4;
	return (struct run_plan){
		CLAMP(KEPT_BYTES / long_queues, 1, largest_chunk),
		CLAMP(MOST_KEPT_CHUNKS / MAX(long_queues - 1, 1), 1, largest_batch),
	};
}

static struct run_plan plan_for_sinks(const struct trace *trace)
{
	return (struct run_plan){
		CLAMP(trace->size / COUNTED_CHUNKS_WANTED, SMALLEST_COUNTED_CHUNK,
		      LARGEST_COUNTED_CHUNK),
		MOST_CHUNKS_AT_ONCE,
	};
}

size_t run_plan_chunk_size(const struct trace *trace, enum run_output output)
{
	if (output == RUN_COUNTS)
		return plan_for_sinks(trace).chunk_size;
	return plan_for_paths(trace, output == RUN_THINNED_PATHS).chunk_size;
}

static bool has_short_paths(const struct run_options *options)
{
	return options->decoding.thins_paths && !options->decoding.keeps_steps;
}

/* A lone worker decodes on demand. */
static size_t chunks_ahead(const struct run_options *options, size_t batch, size_t workers)
{
	if (workers == 1)
		return 0;
	if (options->sinks)
		return batch * workers * BATCHES_AHEAD_PER_WORKER;
	/* Thinned paths are kept until their turn, and freeing them at the end is serial. */
	if (has_short_paths(options))
		return batch * (workers + 1) * THINNED_BATCHES_AHEAD_PER_WORKER;
	/* Whole paths are large, and their reader has other work for those who would idle. */
	return MIN(workers * WHOLE_PATHS_AHEAD_PER_WORKER, MOST_WHOLE_PATHS_AHEAD);
}

struct run_plan run_plan_for(const struct trace *trace, const struct run_options *options,
			     unsigned workers)
{
	struct run_plan plan = options->sinks ? plan_for_sinks(trace)
					      : plan_for_paths(trace, has_short_paths(options));

	/* Blocks that workers count for a call tree are merged once for each chunk. */
	if (options->summarizer && options->decoding.charges == CHARGE_INSTRUCTIONS)
		plan.chunk_size = plan_for_paths(trace, true).chunk_size;
	if (options->chunk_size)
		plan.chunk_size = options->chunk_size;
	plan.most_ahead = chunks_ahead(options, plan.largest_batch, workers);
	plan.workers = workers;
	plan.has_large_caches = workers <= MOST_LARGE_CACHES;
	return plan;
}

/* Large batches are the fastest, but the last must leave work for every worker. */
size_t run_plan_batch_size(const struct run_plan *plan, uint64_t bytes_left)
{
	return MIN(bytes_left / plan->chunk_size / plan->workers + 1, plan->largest_batch);
}
