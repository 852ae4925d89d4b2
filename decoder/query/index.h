/*
 * A session's index, from which a query begins near its first window and not at the start.
 *
 * One replay of the whole trace, with no window, fills it. Before its first window any query does
 * just what that replay did, so it can go on from a checkpoint with the same result.
 */
#pragma once

#include "decoder/query/query.h"
#include "decoder/samples/binary_uses.h"
#include "decoder/samples/quality.h"
#include "decoder/stacks/checkpoint.h"

/* A replay as one queue has begun a chunk and the others wait. */
struct checkpoint {
	uint64_t time; /* nothing that has been replayed is later; it never goes back */
	size_t running_queue;
	size_t binaries; /* so many of the index's have run */
	VECTOR(struct queue_start) starts;
	struct stack_checkpoint stacks;
};

struct index {
	struct chunk_index chunks;
	struct stack_history history;
	VECTOR(struct checkpoint) checkpoints;
	struct binary_uses binaries; /* in the order in which they first ran */
	/* Unless samples wait for their stacks, or records are compressed or out of order. */
	bool has_records;
	struct perf_time_table records;
	struct sample_quality samples; /* of all */
	size_t size;		       /* in bytes, counted generously */
};

/* Accepts NULL. */
void index_destroy(struct index *index);

/* The last one that lies more than `margin` nanoseconds before the windows, or NULL. */
const struct checkpoint *query_checkpoint(const struct query *query,
					  const struct time_windows *windows, uint64_t margin);

/* Adds those that ran before a checkpoint. */
void index_note_binaries(const struct index *index, const struct checkpoint *checkpoint,
			 struct binary_uses *binaries);
