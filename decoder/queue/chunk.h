/*
 * Cuts a queue into chunks, the units of parallel work. A chunk runs from the end of one PSB+ to
 * the end of a later one, or from or to the edge of its range. The cuts depend on the trace and
 * on the chunk size alone, never on the number of workers.
 */
#pragma once

#include "decoder/queue/queue.h"

/* The members are positions in the queue. */
struct chunk {
	const struct trace_range *range;
	uint64_t warm_up; /* the PSB before `start`, unless the chunk is the first of its range */
	uint64_t start, stop;
	uint64_t start_ticks, stop_ticks; /* the TSCs there; 0 where unknown */
};

static inline bool chunk_is_first(const struct chunk *chunk)
{
	return chunk->start == chunk->range->start;
}

static inline bool chunk_is_last(const struct chunk *chunk)
{
	return chunk->stop == chunk->range->end;
}

struct chunk_cutter {
	const struct trace_queue *queue;
	size_t size; /* a chunk is at least this long, unless it is the last */
	bool has_next;
	struct chunk next;
	uint64_t next_warm_up;
};

/* A failure of `scratch` makes the chunks wrong: the caller must check it. */
void chunk_cutter_init(struct chunk_cutter *cutter, const struct trace_queue *queue, size_t size,
		       struct text *scratch);
/* Replaces `next` with the chunk after it. */
void chunk_cutter_advance(struct chunk_cutter *cutter, struct text *scratch);

/* How far the walker may need to read to decode up to the PSB at `stop`. */
uint64_t chunk_horizon(const struct trace_queue *queue, const struct trace_range *range,
		       uint64_t stop, struct text *scratch);
