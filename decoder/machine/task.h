/* Who a thread was during a stretch of time. A new name, an exec or a reused tid begins another. */
#pragma once

#include "decoder/machine/address_space.h"

enum { TID_UNKNOWN = -1, TID_IDLE = 0 };

struct task {
	int32_t pid, tid;
	/* Equal names are equal pointers within a machine. NULL if none was recorded by then. */
	const char *comm;
	const struct address_space *space; /* never NULL */
	uint64_t since, until;		   /* `until` is excluded, unless it is END_OF_TIME */
	uint64_t forked; /* 0 if that was not recorded; it tells apart the users of one tid */
	uint64_t exited; /* END_OF_TIME unless the thread exited with this identity */
};

struct task_name {
	char text[sizeof(":-2147483648")];
};

/* The comm, or else ":TID" as perf has it, which is written to `storage`. */
const char *task_name(const struct task *task, struct task_name *storage);
