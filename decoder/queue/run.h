/*
 * One pass over a trace, on all the workers of a pool.
 *
 * Chunks are decoded ahead of need, the earliest in time first, within a bounded window. A chunk
 * whose predecessor is not done starts from a guessed state. The caller takes each queue's chunks
 * in order, and that is when the guess is checked: if it was wrong, the chunk is taken back and
 * decoded again. So the result is that of decoding serially, for any number of workers.
 *
 * Only the pool's owner may call these functions.
 */
#pragma once

#include "base/pool.h"
#include "decoder/queue/chunk_index.h"
#include "decoder/queue/shard.h"

/* Works on each whole path as soon as it is made, on the worker that made it. Embed it. */
struct path_summarizer {
	/*
	 * Replaces `*summary`, which is NULL or one of its own to use again. False if memory ran
	 * out. The path may come from a wrong guess and never be taken, so it must change nothing
	 * else.
	 */
	bool (*summary)(struct path_summarizer *summarizer, unsigned worker,
			const struct path *path, void **summary);
	void (*destroy)(void *summary); /* accepts NULL */
};

/* Where an earlier run has been in a queue. */
struct queue_start {
	struct queue_state at;
	struct trace_quality quality; /* of all before */
};

struct run_options {
	/* Chunks outside its windows are skipped, and decoding starts again from a guess, unless
	 * there is an index. */
	struct decoding_options decoding;
	size_t chunk_size;	  /* 0 to let the run choose */
	struct path_sink **sinks; /* one for each worker, or NULL to get whole paths */
	bool leads_up;		  /* only the chunks after the last window are skipped */
	struct shard shard;
	struct path_summarizer *summarizer; /* NULL for none, as it must be with sinks */
	const struct chunk_index *index;    /* or NULL */
	const struct queue_start *starts;   /* by queue; NULL to start at the start */
};

struct trace_run;

/* It borrows all it is given. */
struct trace_run *trace_run_create(struct trace *trace, struct pool *pool,
				   const struct run_options *options, struct error *err);
/* Waits for the chunks under way. Accepts NULL. */
void trace_run_destroy(struct trace_run *run);

struct decoded_chunk {
	struct path *path;  /* NULL at the end of the queue. It may be exchanged for another */
	bool starts_afresh; /* it does not go on from the chunk before */
	const struct trace_range *range;
	/* What held at its start; NULL if it is the first of its range. */
	const struct walker_carry *entry;
	void *summary; /* of the path, if the run has a summarizer */
	const struct chunk_task *task;
	bool resumes; /* it starts afresh at its queue's `queue_start` */
};

/*
 * The next chunk of a queue, by its index in the trace, or the next part of a long one. It lasts
 * until that queue's next.
 */
bool trace_run_next(struct trace_run *run, size_t queue, struct decoded_chunk *chunk,
		    struct error *err);
/* The queue that is best taken from next. False if all have ended. */
bool trace_run_ripest_queue(struct trace_run *run, size_t *queue);

/* The quality of what has been taken: the sum, and each queue's by its index. */
struct run_quality {
	struct trace_quality total;
	VECTOR(struct trace_counts) queues;
	uint64_t state_hashes; /* of a shard: see shard.h */
};

/* Fills a zeroed `quality`. */
bool trace_run_quality(const struct trace_run *run, struct run_quality *quality, struct error *err);
void run_quality_deinit(struct run_quality *quality);
