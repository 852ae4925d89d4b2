/* Who a thread was during a stretch of time. A new name, an exec or a reused tid begins another. */
#pragma once

#include "decoder/machine/address_space.h"

enum { TID_UNKNOWN = -1, TID_IDLE = 0 };

struct task_id {
	int32_t pid, tid;
};

struct task {
	int32_t pid, tid;
	/* Equal names are equal pointers within a machine. NULL if none was recorded by then. */
	const char *comm;
	const struct address_space *space; /* never NULL */
	uint64_t since, until;		   /* `until` is excluded, unless it is END_OF_TIME */
	uint64_t forked;		   /* 0 if that was not recorded */
	int64_t parent;	 /* the tid that forked it, unless `forked` is 0; wide, to leave no padding
			  */
	uint64_t exited; /* END_OF_TIME unless the thread exited with this identity */
	/* How many threads had its tid before it, and how many had its pid before its process. */
	uint32_t tid_generation, pid_generation;
};

/*
 * The one key of a thread. It outlasts a new name and an exec, and differs for each user of a tid.
 * The idle task and the unknown one are a thread on each CPU. The low half is the tid.
 */
static inline uint64_t thread_number(const struct task *task, int32_t cpu)
{
	uint32_t which = task->tid > TID_IDLE ? task->tid_generation : (uint32_t)cpu;

	return (uint64_t)which << 32 | (uint32_t)task->tid;
}

/* A process has the number of its main thread. Where the pid is unknown, a thread stands alone. */
struct thread_id {
	uint64_t thread, process;
};

static inline struct thread_id thread_id_of(const struct task *task, int32_t cpu)
{
	struct task leader = { .tid = task->pid, .tid_generation = task->pid_generation };

	return (struct thread_id){ thread_number(task, cpu),
				   thread_number(task->pid > TID_IDLE ? &leader : task, cpu) };
}

struct task_name {
	char text[sizeof(":-2147483648")];
};

/* The comm, or else ":TID" as perf has it, which is written to `storage`. */
const char *task_name(const struct task *task, struct task_name *storage);
