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
 */
#pragma once

#include "decoder/pt/block.h"
#include "decoder/pt/path.h"

enum charge_detail {
	CHARGE_ROUGHLY, /* the block at hand is charged, and counts may lack ticks */
	CHARGE_FUNCTIONS,
	CHARGE_INSTRUCTIONS, /* a charged block ends with the instruction that was drawn */
};

/* A draw goes back over so many instructions at most, and so needs no more steps. */
enum { CHARGE_HISTORY = 512 };

struct charge_interval {
	uint64_t seed;
	uint32_t at_hand;
	/* For a CYC: the block at hand at the packet before, or 0, and what has retired since. */
	uint32_t earlier;
	uint64_t instructions;
};

/* Sets the `block` and `has_run` of `time`. The path must end with the step before `at_hand`. */
void charge_draw(struct block_graph *graph, const struct path *path, enum charge_detail detail,
		 const struct charge_interval *interval, struct mark_time *time);
