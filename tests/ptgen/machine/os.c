#include "tests/ptgen/machine/os.h"

#include "tests/ptgen/support/clock.h"

enum { SYSTEM_CALLS_PER_SLEEP = 32 };

static void load_function(struct cpu *cpu, struct jitdump *dump, const struct mapping *function)
{
	if (!dump->announced)
		record_mmap(cpu->rings, cpu_origin(cpu), &dump->marker);
	dump->announced = true;
	cpu_spend_about(cpu, microseconds(1));
	jitdump_stamp(dump, function, cpu->task->id.tid, tsc_at(cpu->now));
}

static void map_code(struct cpu *cpu, size_t map)
{
	const struct replay *replay = cpu->task->replay;
	const struct mapping *mapping = &replay->layout->mappings.items[map];

	cpu_spend_about(cpu, microseconds(4));
	if (replay->maps[map].kind == LOG_GENERATED_FUNCTION)
		load_function(cpu, replay->layout->jitdump, mapping);
	else
		record_mmap(cpu->rings, cpu_origin(cpu), mapping);
	cpu_spend_about(cpu, microseconds(4));
}

static void begin_program(struct cpu *cpu)
{
	struct task *task = cpu->task;
	const char *checkpoint = cpu->disturbances->checkpoint;

	task_begin_program(task);
	task->checkpoint = checkpoint ? layout_symbol_address(task->replay->layout, checkpoint) : 0;
}

static void exec(struct cpu *cpu)
{
	struct task *task = cpu->task;

	begin_program(cpu);
	task->stack.top = NULL;
	if (task->birth != COMPANION)
		record_exec(cpu->rings, cpu_origin(cpu), task->replay->layout->program_name);
	for (size_t i = 0; i < task->replay->footer.maps; i++)
		if (task->replay->maps[i].kind == LOG_FILE_OF_EXEC)
			map_code(cpu, i);
}

static void give_birth(struct cpu *cpu, struct task *child)
{
	cpu_spend_about(cpu, microseconds(10));
	record_fork(cpu->rings, cpu_origin(cpu), child->id);
	child->ready_at = cpu->now + microseconds(10);
	if (child->id.pid != cpu->task->id.pid)
		child->stack.top = cpu->task->stack.top;
}

void os_start_task(struct cpu *cpu, const struct tasks *tasks)
{
	const struct task *task = cpu->task;

	if (task->birth == CLONED)
		begin_program(cpu);
	else
		exec(cpu);
	vector_for_each(other, tasks)
		if ((*other)->birth == COMPANION && (*other)->id.pid == task->id.tid)
			give_birth(cpu, *other);
}

static void repeat_system_call(struct cpu *cpu, const struct log_event *event)
{
	struct task *task = cpu->task;

	switch (event->kind) {
	case LOG_MMAP:
		map_code(cpu, event->argument);
		break;
	case LOG_THREAD:
	case LOG_FORK:
		give_birth(cpu, task->children.items[task->children_born++]);
		break;
	case LOG_EXEC:
		cpu_spend_about(cpu, microseconds(20));
		exec(cpu);
		break;
	case LOG_WAIT:
		task->latest_wait = event->argument;
		break;
	}
}

void os_service(struct cpu *cpu, const struct tasks *tasks)
{
	struct task *task = cpu->task;
	uint64_t interrupt_interval = microseconds(cpu->disturbances->interrupt_interval);
	const struct log_event *event;

	while (cpu->in_system_call && (event = replay_next_event(task->replay)))
		repeat_system_call(cpu, event);
	if (cpu->in_system_call && task->index && !task->block && !task->exiting &&
	    !task->wild_branch && !task->is_killed)
		exec(cpu);
	if (cpu->now >= cpu->next_interrupt)
		cpu->next_interrupt = cpu->now + random_about(cpu->random, interrupt_interval);
	cpu->preempted = cpu->now >= cpu->slice_end && !task->exiting;
	cpu->must_switch =
		cpu->preempted || task->exiting || task->is_killed ||
		(cpu->in_system_call && !random_below(cpu->random, SYSTEM_CALLS_PER_SLEEP)) ||
		task_is_waiting(task, tasks, cpu->now);
	if (cpu_trace_is_full(cpu)) {
		trace_drain(cpu->trace);
		record_trace(cpu->rings, cpu_origin(cpu), cpu->trace->output.length);
	}
}

void os_exit_task(struct cpu *cpu)
{
	cpu_spend_about(cpu, microseconds(20));
	record_exit(cpu->rings, cpu_origin(cpu), cpu->task->parent_pid);
	task_die(cpu->task, cpu->now);
}

struct task *os_pick_task(struct cpu *cpu, const struct tasks *tasks)
{
	struct task *best = &cpu->idle;

	for (size_t i = 0; i < tasks->count; i++) {
		struct task *task = tasks->items[i];

		if (!task->on_cpu && task->died_at == NEVER && task->ready_at <= cpu->now &&
		    (best == &cpu->idle || task->ready_at < best->ready_at) &&
		    !task_is_waiting(task, tasks, cpu->now))
			best = task;
	}
	return best;
}

static uint64_t sleep_time(struct cpu *cpu)
{
	return microseconds(10) +
	       random_below(cpu->random, microseconds(cpu->disturbances->time_slice) / 4 + 1);
}

void os_announce_switch_out(struct cpu *cpu)
{
	record_switch_out(cpu->rings, cpu_origin(cpu), cpu->next->id, cpu->preempted);
	cpu->preempted = false;
}

void os_switch(struct cpu *cpu)
{
	struct task *task = cpu->next;

	cpu->previous = cpu->task;
	cpu->previous->on_cpu = false;
	cpu->previous->ready_at = cpu->now + sleep_time(cpu);
	cpu->task = task;
	cpu->must_switch = false;
	cpu->slice_end = cpu->now + microseconds(20) +
			 random_about(cpu->random, microseconds(cpu->disturbances->time_slice));
	cpu->switches++;
	cpu->tally->switches++;
	cpu->tally->migrations += task->index && task->started && task->last_cpu != cpu->number;
	task->last_cpu = cpu->number;
	task->on_cpu = true;
	lbr_wipe(&cpu->lbr);
}

void os_announce_switch_in(struct cpu *cpu)
{
	record_switch_in(cpu->rings, cpu_origin(cpu), cpu->previous->id);
}

void os_halt(struct cpu *cpu)
{
	cpu_spend(cpu, sleep_time(cpu));
}

void os_start_trace(struct cpu *cpu)
{
	record_trace_start(cpu->rings, cpu_origin(cpu));
	cpu->now += nanoseconds(500);
	trace_enable(cpu->trace, cpu->now);
}

void os_stop_trace(struct cpu *cpu)
{
	trace_disable(cpu->trace);
	record_trace(cpu->rings, cpu_origin(cpu), cpu->trace->output.length);
}
