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
	uint64_t time;	     /* nothing that has been replayed is later; it never goes back */
	uint64_t least_time; /* that of the queue which had come least far; nor does this */
	uint64_t bytes;	     /* of the trace, before it */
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
	uint64_t bytes;		       /* of the trace, so far */
	bool is_whole; /* until then, only a query from its progress hook can meet it */
};

/* Accepts NULL. */
void index_destroy(struct index *index);

struct replay_host;

/* It has none, whole or in the making, and could have one. */
bool session_lacks_index(struct session *session);

/*
 * As query_build_index() for such a session, by the caller's replay, which is NULL without a trace.
 * Its observer must be fit for checkpoints, and its partial trees must keep the order.
 */
bool query_build_index_with(struct query *query, struct stack_tracker *tracker,
			    struct replay_host *host, struct error *err);

struct replay_start {
	const struct checkpoint *checkpoint; /* NULL for the start of the trace */
	uint64_t bytes; /* about so much of the trace lies between that and the window's end */
};

/*
 * For a replay of the query's windows that can do without the events of the threads which pass the
 * test. That can start far later than others, as an idle CPU can be far ahead at a checkpoint.
 */
struct replay_start query_latest_start(const struct query *query, struct thread_test *is_needless);

/* The last one that lies more than `margin` nanoseconds before the windows, or NULL. */
const struct checkpoint *query_checkpoint(const struct query *query,
					  const struct time_windows *windows, uint64_t margin);

/* Adds those that ran before a checkpoint. */
void index_note_binaries(const struct index *index, const struct checkpoint *checkpoint,
			 struct binary_uses *binaries);
