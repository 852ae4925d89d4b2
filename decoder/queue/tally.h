/*
 * Tallies: how often each block ran and for how long, by owner, in no order. It is the fastest way
 * through a trace, and all that a profile, an annotation or coverage needs.
 */
#pragma once

#include "decoder/pt/counts.h"
#include "decoder/queue/run.h"

struct owner {
	int32_t cpu, pid, tid; /* -1 if not known */
	const char *comm;      /* NULL if not known; equal names are equal pointers */
};

static inline bool owner_equal(struct owner a, struct owner b)
{
	return a.cpu == b.cpu && a.pid == b.pid && a.tid == b.tid && a.comm == b.comm;
}

/* Counts of one owner. They are to be added `weight` times, which is 1, or -1 to take some back. */
struct tally_batch {
	const struct block_graph *graph;
	const struct counts *counts;
	struct owner owner;
	int weight;
};

/* Embed it. Both functions are called by all workers at once. */
struct tally_sink {
	enum edge_kinds edge_kinds;
	/*
	 * False if this owner's counts are not wanted. Otherwise it should blank the members that
	 * make no difference to the sink: owners that are then equal share a batch.
	 */
	bool (*simplify)(struct tally_sink *sink, struct owner *owner);
	/* False if memory ran out. How the counts fall into batches and workers varies, and no two
	 * calls at once have the same `worker`. */
	bool (*add)(struct tally_sink *sink, unsigned worker, const struct tally_batch *batch);
	enum charge_detail charges;
};

/* Told how many of how many bytes are done. `update` may be NULL. */
struct progress_hook {
	void (*update)(void *context, uint64_t done, uint64_t total);
	void *context;
};

struct tally_options {
	const struct time_windows *windows;
	size_t chunk_size; /* 0 to let it choose */
	struct progress_hook progress;
	struct shard shard;
};

/* Decodes the whole trace into `sink`, and fills a zeroed `quality`. */
bool trace_tally(struct trace *trace, struct pool *pool, const struct tally_options *options,
		 struct tally_sink *sink, struct run_quality *quality, struct error *err);
