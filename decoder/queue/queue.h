/*
 * A queue is the trace of one buffer: one CPU's, or one thread's. It lies in the file in buffers,
 * which join into ranges. Within a range no byte is missing or repeated; between two,
 * something is, and nothing is ever carried across. Any thread may read a queue once it is
 * assembled.
 *
 * A position counts the bytes of the queue, with repeats and padding removed. An offset is the
 * recorder's number for the same byte, and is what users see.
 */
#pragma once

#include "base/cursor.h"
#include "base/text.h"
#include "base/vector.h"
#include "decoder/flow/gap.h"

struct queue_buffer {
	struct bytes bytes;
	uint64_t position;
	uint64_t reference; /* a TSC read after the bytes were written, or 0 */
};

/* What the bytes before a range's first PSB are. */
enum lead_in {
	LEAD_IN_NONE,	    /* there should be none */
	LEAD_IN_OF_RING,    /* the remains of a segment that was overwritten, as is normal */
	LEAD_IN_AFTER_LOSS, /* part of the gap before */
	LEAD_IN_RESTART,    /* trace that was turned on again after a gap, and needs no PSB */
};

struct trace_range {
	uint64_t start, end; /* positions */
	uint64_t offset;     /* of its start */
	enum lead_in lead_in;
	uint64_t restart_ticks; /* the TSC of LEAD_IN_RESTART, or 0 */
	bool breaks_off;	/* for `cause`, rather than ending with the recording */
	enum gap_cause cause;
	/* Who ran, unless switch records tell better, and when, if the trace has no times. */
	int32_t pid, tid;
	uint64_t when;
};

struct trace_queue {
	int32_t index;	  /* the recorder's */
	int32_t cpu, tid; /* either may be -1 */
	VECTOR(struct queue_buffer) buffers;
	VECTOR(struct trace_range) ranges;
};

void trace_queue_deinit(struct trace_queue *queue);

static inline uint64_t trace_queue_size(const struct trace_queue *queue)
{
	return queue->ranges.count ? vector_last(&queue->ranges)->end : 0;
}

/* Whether data was lost, and nothing but padding came after that. */
bool trace_queue_ends_in_loss(const struct trace_queue *queue);

/* The buffer that holds a position, which is below the size. */
const struct queue_buffer *trace_queue_buffer_at(const struct trace_queue *queue,
						 uint64_t position);

/*
 * The bytes from `start` to `end`, in one run. They are copied to `scratch` if they span buffers;
 * if that fails, `scratch` says so and there are none.
 */
struct bytes trace_queue_read(const struct trace_queue *queue, uint64_t start, uint64_t end,
			      struct text *scratch);

/* The position of the first PSB that lies within `start` to `end`, or else `end`. */
uint64_t trace_queue_find_psb(const struct trace_queue *queue, uint64_t start, uint64_t end,
			      struct text *scratch);

/* The TSC of the PSB+ at `psb`, or 0 if it has none before `end`, or only a guest's. */
uint64_t trace_queue_psb_time(const struct trace_queue *queue, uint64_t psb, uint64_t end,
			      struct text *scratch);
