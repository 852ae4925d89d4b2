#include "decoder/machine/task_table.h"

#include <inttypes.h>
#include <stdio.h>

const char *task_name(const struct task *task, struct task_name *storage)
{
	if (task->comm)
		return task->comm;
	snprintf(storage->text, sizeof(storage->text), ":%" PRId32, task->tid);
	return storage->text;
}

static struct task *latest(const struct task_table *table, int32_t tid)
{
	struct task_history *history = task_histories_find(&table->by_tid, (uint32_t)tid);

	return history && history->count ? *vector_last(history) : NULL;
}

/* Makes `identity` that of its tid from `time` on. With `is_reused` it is another thread's. */
static struct task *become(struct task_table *table, struct task identity, bool is_reused,
			   uint64_t time)
{
	struct task_history *history =
		task_histories_insert(&table->by_tid, (uint32_t)identity.tid);

	if (!history)
		return NULL;

	struct task *task = history->count ? *vector_last(history) : NULL;
	const struct task *leader =
		identity.pid == identity.tid ? &identity : latest(table, identity.pid);

	identity.tid_generation = task ? task->tid_generation + is_reused : 0;
	identity.pid_generation = leader ? leader->tid_generation : 0;
	history->has_run &= !is_reused;
	if (!task || task->since != time) {
		if (task)
			task->until = time;
		task = ARENA_NEW(&table->arena, struct task);
		if (!task || !vector_push(history, task))
			return NULL;
	}
	*task = identity;
	task->since = time;
	task->until = task->exited = END_OF_TIME;
	return task;
}

static bool is_in_other_process(const struct task *task, int32_t pid)
{
	return task && task->pid != pid && task->pid != -1 && pid != -1;
}

/* A task that turns up without a FORK has been there all along, unless its tid was another's. */
static struct task *turn_up(struct task_table *table, struct task_id id,
			    const struct address_space *space, uint64_t time)
{
	const struct task *other = latest(table, id.tid);
	struct task identity = { .pid = id.pid, .tid = id.tid, .space = space };

	if (other && other->pid == -1)
		identity.comm = other->comm;
	return become(table, identity, is_in_other_process(other, id.pid), other ? time : 0);
}

struct address_space *task_table_space(struct task_table *table, int32_t pid, uint64_t time)
{
	const struct task *leader = latest(table, pid);

	if (pid == -1)
		return table->pid_unknown_space;
	/* Tasks show their spaces as read-only, but the table made them all. */
	if (leader && leader->pid == pid)
		return (struct address_space *)leader->space;

	struct address_space *space = spaces_add(table->spaces, pid, NULL, NULL);

	return space && turn_up(table, (struct task_id){ pid, pid }, space, time) ? space : NULL;
}

static bool is_in_process(const struct task *task, int32_t pid)
{
	return task && (pid == -1 || task->pid == pid);
}

/* The present identity of a task whose tid is known, which is made up if there is none. */
static struct task *current(struct task_table *table, struct task_id id, uint64_t time)
{
	const struct address_space *space = task_table_space(table, id.pid, time);
	struct task *task = latest(table, id.tid);

	if (!space)
		return NULL;
	return is_in_process(task, id.pid) ? task : turn_up(table, id, space, time);
}

bool task_table_meet(struct task_table *table, struct task_id id, uint64_t time)
{
	if (id.tid == TID_UNKNOWN || id.tid == TID_IDLE)
		return true;
	if (!current(table, id, time))
		return false;
	task_histories_find(&table->by_tid, (uint32_t)id.tid)->has_run = true;
	return true;
}

/*
 * Whether a FORK takes its tid from an earlier thread. It may also be of one that is known already:
 * the recorder describes what it finds in /proc as if that had been there from the start, and each
 * event that asks for FORKs gets its own, a moment after the last.
 */
static bool reuses_tid(const struct task_table *table, struct task_id child, bool made_up,
		       uint64_t time)
{
	enum { DUPLICATE_FORK_NS = 100 * 1000 };
	const struct task *holder = latest(table, child.tid);

	if (!holder || made_up || is_in_other_process(holder, child.pid))
		return is_in_other_process(holder, child.pid);
	if (!table->is_timed)
		return holder->forked && holder->exited != END_OF_TIME;
	return holder->exited != END_OF_TIME ||
	       task_histories_find(&table->by_tid, (uint32_t)child.tid)->has_run ||
	       (holder->forked && time - holder->forked > DUPLICATE_FORK_NS);
}

bool task_table_fork(struct task_table *table, struct task_id child, struct task_id parent,
		     bool made_up, uint64_t time)
{
	const struct task *forker = latest(table, parent.tid);
	struct task identity = {
		.pid = child.pid,
		.tid = child.tid,
		.comm = is_in_process(forker, parent.pid) ? forker->comm : NULL,
		.forked = made_up ? 0 : time,
		.parent = parent.tid,
	};

	if (child.tid == TID_UNKNOWN || child.tid == TID_IDLE)
		return true;
	/* A recorder can describe a process's other threads before its main one. */
	if (child.tid != child.pid || made_up) {
		identity.space = task_table_space(table, child.pid, time);
	} else {
		const struct task *leader = latest(table, parent.pid);
		bool is_known = is_in_process(leader, parent.pid);

		identity.space =
			spaces_add(table->spaces, child.pid, is_known ? leader->space : NULL, NULL);
	}
	return identity.space &&
	       become(table, identity, reuses_tid(table, child, made_up, time), time);
}

bool task_table_rename(struct task_table *table, struct task_id id, const char *comm, uint64_t time)
{
	if (id.tid == TID_UNKNOWN)
		return true;

	const struct task *task = current(table, id, time);

	if (!task)
		return false;
	if (task->comm == comm)
		return true;

	struct task renamed = *task;

	renamed.comm = comm;
	return become(table, renamed, false, time);
}

bool task_table_exec(struct task_table *table, int32_t pid, bool keep_mappings, uint64_t time)
{
	if (pid == -1)
		return true;

	const struct task *leader = current(table, (struct task_id){ pid, pid }, time);

	if (!leader)
		return false;

	struct task after = *leader;

	after.space =
		spaces_add(table->spaces, pid, keep_mappings ? leader->space : NULL, leader->space);
	/* Another thread's exec ends the main one and takes its tid; or else a FORK was missed. */
	return after.space &&
	       become(table, after, table->is_timed && leader->exited != END_OF_TIME, time);
}

bool task_table_exit(struct task_table *table, struct task_id id, uint64_t time)
{
	if (id.tid == TID_UNKNOWN)
		return true;

	struct task *task = current(table, id, time);

	if (task)
		task->exited = time;
	return task;
}

bool task_table_init(struct task_table *table, struct spaces *spaces, const char *idle_comm,
		     bool is_timed)
{
	struct task idle = { .pid = TID_IDLE, .tid = TID_IDLE, .comm = idle_comm };

	*table = (struct task_table){ .spaces = spaces, .is_timed = is_timed };
	table->empty_space = spaces_add(spaces, -1, NULL, NULL);
	table->pid_unknown_space = spaces_add(spaces, -1, NULL, NULL);
	idle.space = spaces_add(spaces, TID_IDLE, NULL, NULL);
	return table->empty_space && table->pid_unknown_space && idle.space &&
	       become(table, idle, false, 0);
}

void task_table_deinit(struct task_table *table)
{
	map_for_each(history, &table->by_tid)
		vector_deinit(&history->value);
	task_histories_deinit(&table->by_tid);
	arena_deinit(&table->arena);
}

/* Whoever had `tid` at `time`, or NULL. Narrows the life of `bounds` to when that answer holds. */
static const struct task *holder_of_tid(const struct task_table *table, int32_t tid, uint64_t time,
					struct task *bounds)
{
	const struct task_history *history = task_histories_find(&table->by_tid, (uint32_t)tid);

	if (!history)
		return NULL;

	size_t past = PARTITION_POINT(i, history->count, history->items[i]->since <= time);

	if (past < history->count)
		bounds->until = MIN(bounds->until, history->items[past]->since);
	if (!past)
		return NULL;
	bounds->since = MAX(bounds->since, history->items[past - 1]->since);
	return history->items[past - 1];
}

const struct task *task_table_find(const struct task_table *table, struct task_id id, uint64_t time)
{
	struct task unused = { 0 };
	const struct task *task = holder_of_tid(table, id.tid, time, &unused);

	return is_in_process(task, id.pid) ? task : NULL;
}

/*
 * A thread that calls exec takes the tid of the main one, which no record tells. So until its next
 * switch it goes by its old tid, in the new program.
 */
static struct task follow_exec(const struct task_table *table, struct task thread, uint64_t time)
{
	if (thread.tid == thread.pid || thread.exited != END_OF_TIME)
		return thread;

	const struct task *leader = holder_of_tid(table, thread.pid, time, &thread);

	if (is_in_process(leader, thread.pid) && address_space_before_exec(leader->space) &&
	    leader->space != thread.space) {
		thread.space = leader->space;
		thread.comm = leader->comm;
		thread.pid_generation = leader->tid_generation;
	}
	return thread;
}

struct task task_table_describe(const struct task_table *table, struct task_id id, uint64_t time)
{
	struct task stand_in = {
		.pid = id.pid,
		.tid = id.tid,
		.space = id.pid == -1 ? table->pid_unknown_space : table->empty_space,
		.until = END_OF_TIME,
		.exited = END_OF_TIME,
	};
	const struct task *task = holder_of_tid(table, id.tid, time, &stand_in);

	if (is_in_process(task, id.pid))
		return follow_exec(table, *task, time);

	const struct task *leader = holder_of_tid(table, id.pid, time, &stand_in);

	if (task) { /* perf names a thread by its tid alone */
		stand_in.comm = task->comm;
		stand_in.tid_generation = task->tid_generation;
	}
	if (is_in_process(leader, id.pid)) {
		stand_in.space = leader->space;
		stand_in.pid_generation = leader->tid_generation;
	}
	return stand_in;
}
