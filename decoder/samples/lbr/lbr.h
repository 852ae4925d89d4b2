/*
 * LBR call stacks, repaired. A sample lacks its outer calls when they no longer fit into the
 * hardware, or when a context switch wiped them. They are taken from the thread's earlier samples,
 * on whichever CPU, and labelled. Recorded frames are never changed. A zeroed one is ready for use.
 */
#pragma once

#include "decoder/samples/lbr/history.h"
#include "decoder/samples/lbr/setup.h"
#include "decoder/samples/stack/builder.h"
#include "decoder/samples/stack/call_check.h"

struct lbr_thread {
	struct lbr_history history;
	/* Of its last sample. */
	const struct address_space *space; /* NULL if there was none */
	uint32_t tid_generation;
	uint64_t when, losses, hw_index;
	int32_t cpu;
	enum stack_cut cut; /* why its LBR lacks frames, if it may */
};

DEFINE_U64_MAP(lbr_threads, struct lbr_thread);

struct lbr_repairer {
	struct lbr_threads threads;
	uint64_t losses; /* the user adds one whenever records were lost */
	/* An architectural LBR has no top of stack, and its hw_idx is always 0. */
	bool index_is_kept;
	struct call_checker checker;
	struct open_calls chain;
};

/* Adds the user frames of a sample, from `leaf` outwards. */
void lbr_repairer_add(struct lbr_repairer *repairer, struct stack_builder *stack,
		      const struct lbr_setup *setup, const struct sample *sample, uint64_t leaf);
/* Frees what is known of a thread that has exited. */
void lbr_repairer_forget(struct lbr_repairer *repairer, int32_t tid);
void lbr_repairer_deinit(struct lbr_repairer *repairer);
