#include "tests/ptgen/machine/task.h"

#include <inttypes.h>

#include "tests/ptgen/support/fatal.h"

enum { PERF_PID = 4000 };

struct loader {
	struct tasks *tasks;
	struct binaries *binaries;
	struct random *random;
};

static struct task *add_task(struct tasks *tasks, enum task_birth birth)
{
	struct task *task = NEW(struct task);

	ALLOCATED(vector_push(tasks, task));
	task->index = tasks->count;
	task->id.pid = task->id.tid = PERF_PID + (int)task->index;
	task->parent_pid = PERF_PID;
	task->birth = birth;
	task->ancestor = task;
	task->ready_at = task->died_at = NEVER;
	return task;
}

static struct task *add_child(struct tasks *tasks, struct task *parent, bool is_thread)
{
	struct task *child = add_task(tasks, CLONED);

	if (is_thread)
		child->id.pid = parent->id.pid;
	child->parent_pid = is_thread ? parent->parent_pid : parent->id.pid;
	child->ancestor = parent->ancestor;
	ALLOCATED(vector_push(&parent->children, child));
	return child;
}

static void load_program(const struct loader *loader, struct task *task, struct replay *replay,
			 struct layout *layout);

static void load_offspring(const struct loader *loader, struct task *task,
			   const struct replay *parent, const struct log_event *event)
{
	struct replay *replay =
		replay_open(format_string("%s.%" PRIu64, parent->path, event->argument));
	struct layout *layout = parent->layout;

	if (event->kind == LOG_EXEC) {
		load_program(loader, task, replay, layout_create(loader->random, NULL));
		return;
	}
	if (event->kind == LOG_FORK)
		layout = layout_fork(layout, replay->footer.inherited_maps);
	load_program(loader, add_child(loader->tasks, task, event->kind == LOG_THREAD), replay,
		     layout);
}

static void load_program(const struct loader *loader, struct task *task, struct replay *replay,
			 struct layout *layout)
{
	replay_place(replay, layout, task->id.pid, loader->binaries, loader->random);
	ALLOCATED(vector_push(&task->programs, replay));
	task->replay = task->programs.items[0];
	for (size_t i = 0; i < replay->footer.events; i++)
		if (replay->events[i].kind >= LOG_THREAD && replay->events[i].kind <= LOG_EXEC)
			load_offspring(loader, task, replay, &replay->events[i]);
}

void tasks_load(struct tasks *tasks, const char *log, enum task_birth birth,
		struct binaries *binaries, struct random *random)
{
	const struct task *leader = birth == COMPANION ? tasks->items[0] : NULL;
	const struct layout *model = leader ? leader->replay->layout : NULL;
	struct task *task = add_task(tasks, birth);
	struct layout *layout = layout_create(random, model);

	if (leader)
		task->id.pid = leader->id.pid;
	load_program(&(struct loader){ tasks, binaries, random }, task, replay_open(log), layout);
	if (model && strcmp(layout->program_name, model->program_name) != 0)
		fatal("--threads needs logs of one program");
}

void task_repeat(struct task *task, struct binaries *binaries, struct random *random)
{
	struct replay *again = replay_open(task->replay->path);

	if (task->children.count || (*vector_last(&task->programs))->layout != task->replay->layout)
		fatal("--repeat needs programs that start no others");
	replay_place(again, task->replay->layout, task->id.pid, binaries, random);
	ALLOCATED(vector_push(&task->programs, again));
}

void task_begin_program(struct task *task)
{
	task->replay = task->programs.items[task->programs_begun++];
	task->block = replay_next_block(task->replay);
	if (task->follows_stack && !task->replay->footer.has_stack_slots)
		fatal("%s was not made with stacks=on", task->replay->path);
}

void task_skip_block(struct task *task)
{
	task->block = replay_next_block(task->replay);
	task->block_progress = 0;
}

void task_advance(struct task *task)
{
	const struct block *passed = task->block;
	uint64_t slot = task->replay->stack_slot;

	task->wild_branch = replay_take_stop(task->replay, LOG_WILD_BRANCH);
	task_skip_block(task);
	if (!task->block && !task->wild_branch && passed->branch != SYSTEM_CALL)
		fatal("%s ends neither in a system call nor in a fault", task->replay->path);
	if (task->block && task->follows_stack)
		call_stack_follow(&task->stack, passed, slot, task->block->start);
}

void task_die(struct task *task, uint64_t now)
{
	task->died_at = now;
	for (size_t i = task->children_born; i < task->children.count; i++)
		task_die(task->children.items[i], now);
}

bool task_is_waiting(const struct task *task, const struct tasks *tasks, uint64_t now)
{
	for (size_t i = 0; task->is_killer && task->block && i < tasks->count; i++) {
		const struct task *other = tasks->items[i];

		if (other != task && other->id.pid == task->id.pid && other->died_at > now &&
		    !other->is_killed)
			return true;
	}
	for (size_t i = 0; task->latest_wait && i < tasks->count; i++) {
		const struct task *other = tasks->items[i];

		if (other->ancestor == task->ancestor && other->died_at > now &&
		    (*vector_last(&other->programs))->footer.ended_at < task->latest_wait)
			return true;
	}
	return false;
}
