/*
 * Hardware breakpoints that send us SIGIO when a process runs an instruction. The kernel takes them
 * away if we die.
 */
#pragma once

#include <sys/types.h>

#include "base/error.h"
#include "base/vector.h"

/* A zeroed one has none. */
struct breakpoints {
	VECTOR_OF(int);
};

/* For all its threads, and those that they start. */
bool breakpoints_add(struct breakpoints *breakpoints, pid_t pid, uint64_t address,
		     struct error *err);
void breakpoints_deinit(struct breakpoints *breakpoints);
