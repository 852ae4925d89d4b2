/*
 * The identities of every tid, and the rules by which FORK, COMM and EXIT change them. Changes must
 * come in the order of their times, and fail only if memory ran out. A process is represented by
 * its main thread, whose identity says which address space it has.
 */
#pragma once

#include "base/map.h"
#include "decoder/machine/spaces.h"
#include "decoder/machine/task.h"

struct task_history {
	VECTOR_OF(struct task *);
	bool has_run; /* the latest holder has been seen to */
};

DEFINE_U64_MAP(task_histories, struct task_history);

struct task_table {
	struct spaces *spaces;
	struct address_space *empty_space; /* of processes that nothing mentions */
	struct address_space *pid_unknown_space;
	struct task_histories by_tid;
	bool is_timed; /* else changes come in the order of the file, and a FORK can be late */
	struct arena arena;
};

/* Comms stay the caller's. The table must be deinitialised even if this fails. */
bool task_table_init(struct task_table *table, struct spaces *spaces, const char *idle_comm,
		     bool is_timed);
void task_table_deinit(struct task_table *table);

/* Notes that the task runs. */
bool task_table_meet(struct task_table *table, struct task_id id, uint64_t time);
bool task_table_fork(struct task_table *table, struct task_id child, struct task_id parent,
		     bool made_up, uint64_t time);
bool task_table_rename(struct task_table *table, struct task_id id, const char *comm,
		       uint64_t time);
/* Gives the process a new address space, which is empty unless `keep_mappings`. */
bool task_table_exec(struct task_table *table, int32_t pid, bool keep_mappings, uint64_t time);
bool task_table_exit(struct task_table *table, struct task_id id, uint64_t time);
/* The space that the process has now. */
struct address_space *task_table_space(struct task_table *table, int32_t pid, uint64_t time);

/* See machine_find_task() and machine_task(). */
const struct task *task_table_find(const struct task_table *table, struct task_id id,
				   uint64_t time);
struct task task_table_describe(const struct task_table *table, struct task_id id, uint64_t time);
