/*
 * Which code is charged with the interval that a timing packet ends.
 *
 * A *run* is the code from one branch that needs a packet up to the next, through any direct calls
 * and jumps. An MTC or TSC comes at some moment in the run ahead, which is therefore a fair sample
 * of where time goes, stalls included. A CYC dates the end of that run, so its interval also holds
 * the runs since the one that the packet before has dated.
 *
 * The trace tells no more. So one of those instructions is drawn by lot, and takes the whole
 * interval. The lot depends only on the trace, and no tick is split, so counts add up alike however
 * the trace is cut.
 *
 * The lot favours an instruction that can wait by as much as the interval is too long, and leaves
 * out stubs. Time is left for the next draw if there are only stubs. So is the time of the work
 * before a sleep: the TSC that a core writes when it wakes is no sample of that.
 */
#pragma once

#include "decoder/flow/block.h"
#include "decoder/flow/path.h"

enum charge_detail {
	CHARGE_ROUGHLY, /* the block at hand is charged, and counts may lack ticks */
	CHARGE_WAITS,	/* likewise, unless the interval is long and the run ahead can wait */
	CHARGE_FUNCTIONS,
	CHARGE_INSTRUCTIONS, /* a charged block ends with the instruction that was drawn */
};

/* A draw goes back over so many instructions at most, and so needs no more steps. */
enum { CHARGE_HISTORY = 512 };

/* In ticks, for CHARGE_WAITS. */
enum { CHARGE_LONG_INTERVAL = 64 };

struct charge_interval {
	uint64_t seed;
	uint32_t at_hand;
	/* For a CYC: the block at hand at the packet before, or 0. */
	uint32_t earlier;
	uint64_t instructions, ticks; /* since the packet before */
	uint64_t uncharged;	      /* what the last draw has left */
	struct code_view *filters;    /* NULL unless there are address filters */
	uint64_t bias;		      /* of the block at hand */
};

/* Whether an interval of so many ticks needs a draw. */
static inline bool charge_needs_draw(enum charge_detail detail, uint64_t ticks)
{
	return detail > CHARGE_WAITS ? ticks
				     : detail == CHARGE_WAITS && ticks >= CHARGE_LONG_INTERVAL;
}

/*
 * Sets the `block` and `has_run` of `time`, unless no block is at hand, and adjusts the rest.
 * Returns the ticks that are left for the next draw. The path must end with the step before
 * `at_hand`.
 */
uint64_t charge_draw(struct block_graph *graph, const struct path *path, enum charge_detail detail,
		     const struct charge_interval *interval, struct mark_time *time);
/* The block that puts the core to sleep, in the run that starts with `block`; or 0. */
uint32_t charge_find_sleep(struct block_graph *graph, uint32_t block);
