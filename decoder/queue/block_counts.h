/*
 * Block counts: how often each block ran and for how long, by CPU and task, in no order. It is the
 * fastest way through a trace, and all that a profile, an annotation or coverage needs.
 */
#pragma once

#include "decoder/flow/counts.h"
#include "decoder/queue/run.h"

struct cpu_task {
	int32_t cpu, pid, tid; /* -1 if not known */
	const char *comm;      /* NULL if not known; equal names are equal pointers */
};

static inline bool cpu_task_equal(struct cpu_task a, struct cpu_task b)
{
	return a.cpu == b.cpu && a.pid == b.pid && a.tid == b.tid && a.comm == b.comm;
}

/* Counts of one task on one CPU. They are to be added `weight` times, which is 1, or -1 to take
 * some back. */
struct block_counts {
	const struct block_graph *graph;
	const struct counts *counts;
	struct cpu_task cpu_task;
	int weight;
};

/* Embed it. Both functions are called by all workers at once. */
struct block_counts_sink {
	enum edge_kinds edge_kinds;
	/*
	 * False if this task's counts are not wanted. Otherwise it should blank the members that
	 * make no difference to the sink: tasks that are then equal share a batch.
	 */
	bool (*simplify)(struct block_counts_sink *sink, struct cpu_task *cpu_task);
	/* False if memory ran out. How the counts fall into batches and workers varies, and no two
	 * calls at once have the same `worker`. */
	bool (*add)(struct block_counts_sink *sink, unsigned worker,
		    const struct block_counts *batch);
	enum charge_detail charges;
};

struct count_options {
	const struct time_windows *windows;
	size_t chunk_size; /* 0 to let it choose */
	struct progress_hook progress;
	struct shard shard;
	const struct chunk_index *index; /* or NULL */
};

/* Decodes the whole trace into `sink`, and fills a zeroed `quality`. */
bool trace_count_blocks(struct trace *trace, struct pool *pool, const struct count_options *options,
			struct block_counts_sink *sink, struct run_quality *quality,
			struct error *err);
