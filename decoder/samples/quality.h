/* How far a recording's samples can be trusted: all that was lost, skipped, added or repaired. */
#pragma once

#include "decoder/samples/sample.h"

struct stack_quality {
	uint64_t count;
	uint64_t cut[STACK_CUT_COUNT]; /* stacks, by stack.cut; stack_cut_cure() has the advice */
	uint64_t frames[FRAME_ORIGIN_COUNT];
	uint64_t doubtful_frames;
};

struct sample_quality {
	uint64_t records;	     /* of type SAMPLE */
	uint64_t samples;	     /* delivered */
	uint64_t unparsable_samples; /* SAMPLE records that do not hold what their event promises */

	/* No drop is in more than one of these three. */
	uint64_t lost_records;	   /* of any type, because a buffer was full */
	uint64_t lost_samples;	   /* that the hardware or its driver could not deliver */
	uint64_t filtered_samples; /* dropped on purpose, by a BPF filter */
	uint64_t throttles;	   /* times that the kernel stopped an event for a while */

	uint64_t unmapped_samples; /* see sample_lacks_map() */
	uint64_t saturated_events; /* whose periods add up to more than 64 bits hold */

	uint64_t counters_repaired; /* values with REPAIR_EXACT */
	uint64_t counters_bounded;  /* values with REPAIR_LOWER_BOUND */

	uint64_t ibs_inexact; /* IBS samples that do not have the tagged instruction's address */
	uint64_t ibs_bad_registers; /* IBS samples whose raw data is short or not marked valid */
};

/* Whether it or its stack lies in no mapping, in a process whose maps the recorder gave up on. */
bool sample_lacks_map(const struct sample *sample);

static inline void stack_quality_add(struct stack_quality *quality, const struct stack *stack)
{
	quality->count++;
	quality->cut[stack->cut]++;
	for (size_t i = 0; i < stack->count; i++) {
		quality->frames[stack->frames[i].origin]++;
		quality->doubtful_frames += stack->frames[i].is_doubtful;
	}
}

static inline uint64_t stack_quality_cut_short(const struct stack_quality *stacks)
{
	return stacks->count - stacks->cut[STACK_NOT_CUT];
}

static inline uint64_t stack_quality_added_frames(const struct stack_quality *stacks)
{
	return stacks->frames[FRAME_STITCHED] + stacks->frames[FRAME_INFERRED];
}
