/*
 * Lets a run begin anywhere in a trace: it has the places and times of the PSBs at which chunks are
 * cut, and the true state at some of them. Once it is filled, any thread may read it.
 */
#pragma once

#include "base/progress_hook.h"
#include "decoder/queue/chunk.h"
#include "decoder/queue/chunk_state.h"

/* Consecutive chunks, which a run can pass over without reading them. */
struct chunk_group {
	struct chunk_cutter cutter; /* its `next` is the first */
	uint64_t end;
	struct time_window times; /* of all: see chunk_times() */
};

struct chunk_groups {
	VECTOR_OF(struct chunk_group);
	size_t chunk_size;
};

/* What holds where a chunk starts. At the start of a range, `state` means nothing. */
struct queue_state {
	uint64_t position;
	struct chunk_state state;
};

struct queue_index {
	VECTOR(struct chunk_groups) cuts; /* one for each size of chunk */
	VECTOR(struct queue_state) states;
};

struct chunk_index {
	VECTOR(struct queue_index) queues;
	uint64_t spacing; /* of states, in bytes of trace */
};

/* It will take at most about `budget` bytes. These three are false if memory ran out. */
bool chunk_index_init(struct chunk_index *index, const struct trace *trace, size_t budget);
/* Does nothing if it has the cuts for this size, and may stop early if it is cancelled. */
bool chunk_index_add_cuts(struct chunk_index *index, const struct trace *trace, size_t chunk_size,
			  const struct progress_hook *progress);
/* A queue's states come in order. One that is too near the last is not kept. */
bool chunk_index_add_state(struct chunk_index *index, size_t queue,
			   const struct queue_state *state);
void chunk_index_deinit(struct chunk_index *index);

/* In bytes. */
size_t chunk_index_size(const struct chunk_index *index);

/* NULL if it has no cuts for this size. */
const struct chunk_groups *chunk_index_cuts(const struct chunk_index *index, size_t queue,
					    size_t chunk_size);
/* The last that is known in the chunk's range, up to the chunk's start. */
struct queue_state chunk_index_state_before(const struct chunk_index *index, size_t queue,
					    const struct chunk *chunk);

/* How far past the time of the trace an estimate may carry a sample. */
enum { ESTIMATE_MARGIN_NS = 100 * 1000 };

/* All the times that what is made of a chunk can have. */
struct time_window chunk_times(const struct trace *trace, const struct chunk *chunk);
/* Gives back the pages between two positions, so that memory does not grow with the trace. */
void trace_release_pages(const struct trace *trace, const struct trace_queue *queue, uint64_t start,
			 uint64_t end);
