/* How long work tells how far it is, and how it is cancelled. A zeroed hook does neither. */
#pragma once

#include <stdatomic.h>

#include "base/error.h"

struct progress_hook {
	/*
	 * Called often, on the thread that began the work. Work can have several passes, each with
	 * its own total. False cancels it, if there is a `cancelled` to set.
	 */
	bool (*update)(void *context, uint64_t done, uint64_t total);
	void *context;
	/* Any thread may set it at any time. Its owner clears it, while no work is under way. */
	atomic_bool *cancelled;
};

/* For any thread. */
static inline bool progress_hook_is_cancelled(const struct progress_hook *hook)
{
	return hook->cancelled && atomic_load_explicit(hook->cancelled, memory_order_relaxed);
}

/* Both are false if the work has been cancelled. */
bool progress_hook_check(const struct progress_hook *hook, struct error *err);
bool progress_hook_update(const struct progress_hook *hook, uint64_t done, uint64_t total,
			  struct error *err);
