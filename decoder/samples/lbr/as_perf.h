/* LBR call stacks as perf builds them, with its --stitch-lbr. A zeroed one is ready for use. */
#pragma once

#include "decoder/samples/stack/builder.h"

struct lbr_entry {
	uint64_t from, to, flags;
};

/* A thread's last sample. */
struct perf_lbr_thread {
	uint64_t hw_index;
	VECTOR(struct lbr_entry) entries;
	VECTOR(uint64_t) stitched; /* the call sites beyond them, outermost first */
};

DEFINE_U64_MAP(perf_lbr_threads, struct perf_lbr_thread);

/*
 * Adds the user frames. An empty LBR has no leaf to give, so then it is `leaf`, if that is not 0.
 */
void perf_lbr_add(struct stack_builder *stack, const struct perf_branch_stack *lbr, uint64_t leaf);
/*
 * Adds what the thread's last sample had beyond these, in a ring of `depth`. False if nothing fit.
 */
bool perf_lbr_stitch(struct perf_lbr_threads *threads, struct stack_builder *stack, int32_t tid,
		     const struct perf_branch_stack *lbr, unsigned depth);
void perf_lbr_threads_release(struct perf_lbr_threads *threads);
