/* What decoding lost, repaired or presumed: for a chunk, a queue or a whole trace. */
#pragma once

#include "base/vector.h"
#include "decoder/flow/gap.h"
#include "decoder/machine/mapping.h"

/* All gaps are counted, and so many of each queue are listed. */
enum { MOST_LISTED_GAPS = 100 };

struct trace_gap {
	enum gap_cause cause;
	int32_t cpu, tid; /* either may be -1 */
	uint64_t time;	  /* in nanoseconds; 0 if unknown */
	uint64_t offset;  /* in the queue's stream */
	uint64_t ip;	  /* the last known position, or 0 */
};

struct trace_counts {
	uint64_t trace_bytes, undecoded_bytes;
	/* What a ring buffer held before its first PSB. It is not among the trace bytes. */
	uint64_t bytes_before_sync;
	uint64_t instructions_by_sync, instructions_by_time;
	uint64_t gaps[GAP_CAUSE_COUNT];
	uint64_t unmapped_gaps; /* those of missing code where nothing was mapped */
	uint64_t sync_losses;
	uint64_t guessed_tasks; /* places where neither trace nor records settle who runs */
	uint64_t erratum_repairs;
	/* Of the intervals up to a TSC packet in which code ran, but that no function was given. */
	uint64_t untimed_ticks, untimed_instructions;
};

struct mapping_set {
	VECTOR_OF(const struct mapping *);
};

/* A zeroed one is empty and ready for use. */
struct trace_quality {
	struct trace_counts counts;
	VECTOR(struct trace_gap) gaps;
	/* Each has one mapping per image, sorted by name. */
	struct mapping_set without_code;
	struct mapping_set presumed; /* used at a time when no record said that it was mapped */
};

void trace_quality_deinit(struct trace_quality *quality);
void trace_quality_clear(struct trace_quality *quality);

/* These three are false if memory ran out. */
bool trace_quality_add_gap(struct trace_quality *quality, struct trace_gap gap);
/* Lists no more than `most_gaps` in all. */
bool trace_quality_add(struct trace_quality *sum, const struct trace_quality *part,
		       size_t most_gaps);
bool mapping_set_add(struct mapping_set *set, const struct mapping *mapping);

uint64_t trace_counts_gaps(const struct trace_counts *counts);

static inline uint64_t trace_counts_instructions(const struct trace_counts *counts)
{
	return counts->instructions_by_sync + counts->instructions_by_time;
}
