/*
 * The true call stack of a thread, from the stack slot that each call writes and each return
 * reads. That is what a decoder lacks: it shows which frames a longjmp or an exception has
 * dropped, and to which coroutine a return goes. Dropped frames vanish at the next call or return.
 */
#pragma once

#include "base/arena.h"
#include "base/map.h"
#include "tests/ptgen/code/block.h"

/* Frames never change, so a forked child can share those of its parent. */
struct frame {
	uint64_t call_site, return_address, slot;
	const struct frame *caller;
};

struct interruption {
	uint64_t resume_address;
	const struct frame *top;
};

DEFINE_U64_MAP(frames_by_slot, const struct frame *);

/* A zeroed one is empty. */
struct call_stack {
	const struct frame *top;
	struct frames_by_slot latest;
	VECTOR(struct interruption) signals;
	struct arena frames;
};

/* Execution went from the end of `block` to `to`. `slot` matters for a call or a return. */
void call_stack_follow(struct call_stack *stack, const struct block *block, uint64_t slot,
		       uint64_t to);
