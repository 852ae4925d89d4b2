/*
 * The stacks with which threads have forked, until their children turn up.
 *
 * A FORK record names the parent, and its time tells which of that thread's forks it was. By then
 * the parent may have run on, so its stack is copied at each system call that looks like a fork.
 */
#pragma once

#include "decoder/machine/task.h"
#include "decoder/stacks/call_stack.h"

struct open_fork {
	int32_t parent; /* the tid */
	/* The trace's time, in nanoseconds, at the system call and at its return or END_OF_TIME. */
	uint64_t time, returned;
	struct inherited_stack stack;
};

/* The oldest first. A zeroed one is empty. */
struct open_forks {
	VECTOR_OF(struct open_fork);
};

void open_forks_deinit(struct open_forks *forks);

/* The top of `stack` makes the system call that ends at `site`. False if memory ran out. */
bool open_forks_add(struct open_forks *forks, int32_t parent, uint64_t time,
		    const struct call_stack *stack, struct code_site site);
/* The parent is back from its last fork. */
void open_forks_end(struct open_forks *forks, int32_t parent, uint64_t time);
/* The stack of the fork that made `child`, for the caller to own. Empty if none is known. */
struct inherited_stack open_forks_take(struct open_forks *forks, const struct task *child);
