/* The threads of the simulated machine, and how far each has come in its logs. */
#pragma once

#include "tests/ptgen/code/replay.h"
#include "tests/ptgen/perf/rings.h"
#include "tests/ptgen/truth/call_stack.h"

#define NEVER UINT64_MAX

enum task_birth {
	LAUNCHED,  /* by perf */
	COMPANION, /* another run of the first task's program, passed off as a thread of it */
	CLONED,	   /* a real thread or a forked process */
};

struct task {
	unsigned index; /* from 1; this and the id are 0 for an idle task */
	struct task_id id;
	int parent_pid;
	enum task_birth birth;
	const struct task *ancestor; /* the task that perf launched */

	VECTOR(struct replay *) programs; /* one more for each exec */
	VECTOR(struct task *) children;
	size_t programs_begun, children_born;

	struct replay *replay;
	const struct block *block;	     /* the user code to run next */
	uint32_t block_progress;	     /* how many of its instructions have run */
	const struct log_event *wild_branch; /* it is about to fault there, before that block */
	uint64_t retired;
	bool follows_stack;
	struct call_stack stack;
	uint64_t checkpoint; /* the address at which to log the stack */

	bool started, on_cpu, exiting;
	/* A killer's last block waits until the other threads have run theirs, and they for its
	 * exit. */
	bool is_killer, is_killed;
	unsigned last_cpu;
	uint64_t ready_at, died_at;
	uint64_t latest_wait; /* when it ended on the host, where the log was made */
	VECTOR(uint64_t) kernel_stack;
};

struct tasks {
	VECTOR_OF(struct task *);
};

/* Adds the task of a log, and all that it starts. */
void tasks_load(struct tasks *tasks, const char *log, enum task_birth birth,
		struct binaries *binaries, struct random *random);
/* Has a task that starts nothing run its program once more, at the same addresses. */
void task_repeat(struct task *task, struct binaries *binaries, struct random *random);

static inline uint64_t task_ip(const struct task *task)
{
	return task->wild_branch ? task->wild_branch->argument
				 : block_address(task->block, task->block_progress);
}

/* Moves to the start of the task's next program. */
void task_begin_program(struct task *task);
/* Moves past the current block. At the end of the log, `block` becomes NULL. */
void task_advance(struct task *task);
/* The same for a block that has not run to its end. */
void task_skip_block(struct task *task);
/* Children that are not born yet die with it. */
void task_die(struct task *task, uint64_t now);
/* True while a relative lives that had exited by the end of its latest real wait, or as above. */
bool task_is_waiting(const struct task *task, const struct tasks *tasks, uint64_t now);
