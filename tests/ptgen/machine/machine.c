#include "tests/ptgen/machine/machine.h"

#include "base/cleanup.h"
#include "tests/ptgen/machine/kernel_walk.h"
#include "tests/ptgen/machine/os.h"
#include "tests/ptgen/support/clock.h"
#include "tests/ptgen/support/fatal.h"

#define BOOT_TIME microseconds(600 * 1000 * 1000)

static void run_until_switch(struct cpu *cpu, const struct tasks *tasks)
{
	cpu_begin_run(cpu);
	do {
		trace_enter(cpu->trace, task_ip(cpu->task));
		cpu->tally->trace_begins++;
		cpu_run_user(cpu);
		trace_leave(cpu->trace);
		if (cpu->in_system_call)
			cpu_spend(cpu,
				  nanoseconds(100) + random_below(cpu->random, microseconds(2)));
		else
			cpu_spend_about(cpu, microseconds(3));
		os_service(cpu, tasks);
	} while (!cpu->must_switch);
	tally_end_run(cpu->tally, cpu->number);
}

/* With a buffer per thread, the unit goes with its thread, and the CPU falls back on `spare`. */
static void stop_trace(struct cpu *cpu, struct trace_unit *spare)
{
	os_stop_trace(cpu);
	if (cpu->rings->mode->per_thread)
		cpu->trace = spare;
}

/* One switch and one time slice. The kernel is just time passing. */
static void step_untraced_kernel(struct cpu *cpu, const struct tasks *tasks,
				 struct trace_unit *units, struct trace_unit *spare)
{
	cpu->next = os_pick_task(cpu, tasks);
	if (cpu->next != cpu->task) {
		os_announce_switch_out(cpu);
		cpu_spend_about(cpu, nanoseconds(600));
		if (cpu->trace->enabled)
			stop_trace(cpu, spare);
		cpu_spend_about(cpu, nanoseconds(600));
		os_switch(cpu);
		os_announce_switch_in(cpu);
	}
	if (cpu->task == &cpu->idle) {
		os_halt(cpu);
		return;
	}
	cpu->trace = &units[cpu_origin(cpu).ring];
	cpu->now += random_about(cpu->random, nanoseconds(600));
	os_start_trace(cpu);
	if (!cpu->task->started)
		os_start_task(cpu, tasks);
	cpu->task->started = true;
	cpu_spend_about(cpu, microseconds(2));
	if (cpu->task->is_killed)
		cpu->task->exiting = true;
	else
		run_until_switch(cpu, tasks);
	cpu_spend_about(cpu, microseconds(4));
	if (cpu->task->exiting) {
		stop_trace(cpu, spare);
		os_exit_task(cpu);
	}
}

/* NULL once all tasks have exited and all CPUs have reached idle. */
static struct cpu *furthest_behind(struct cpu *cpus, size_t count, const struct tasks *tasks)
{
	struct cpu *behind = NULL;
	bool has_work = false;

	vector_for_each(task, tasks)
		has_work |= (*task)->died_at == NEVER;
	for (struct cpu *cpu = cpus; cpu < cpus + count; cpu++)
		if ((has_work || cpu->task != &cpu->idle) && (!behind || cpu->now < behind->now))
			behind = cpu;
	return behind;
}

static void boot(struct cpu *cpu, const struct cpu *model, unsigned number, struct trace_unit *unit)
{
	*cpu = *model;
	cpu->number = number;
	cpu->now = BOOT_TIME + random_below(cpu->random, microseconds(20));
	cpu->task = &cpu->idle;
	cpu->idle.started = true;
	cpu->trace = unit;
	cpu->lbr.depth = cpu->rings->mode->lbr_depth;
}

void machine_run(const struct cpu *model, const struct tasks *tasks, struct trace_unit *units,
		 struct kernel *kernel)
{
	const struct record_mode *mode = model->rings->mode;
	AUTO_FREE struct cpu *cpus = allocate_zeroed(mode->cpus, sizeof(*cpus));
	AUTO_FREE struct kernel_walk *walks = allocate_zeroed(mode->cpus, sizeof(*walks));
	struct trace_unit spare = { 0 };

	for (unsigned i = 0; i < mode->cpus; i++) {
		boot(&cpus[i], model, i, mode->per_thread ? &spare : &units[i]);
		walks[i] = (struct kernel_walk){ &cpus[i], kernel, tasks };
		if (kernel)
			kernel_walk_begin(&walks[i]);
	}
	vector_for_each(task, tasks) {
		(*task)->follows_stack = model->stack_log != NULL;
		if ((*task)->birth == LAUNCHED)
			(*task)->ready_at = BOOT_TIME + microseconds(40 * (*task)->index);
	}
	for (struct cpu *cpu; (cpu = furthest_behind(cpus, mode->cpus, tasks));) {
		if (kernel)
			kernel_walk_step(&walks[cpu->number]);
		else
			step_untraced_kernel(cpu, tasks, units, &spare);
	}
	for (unsigned i = 0; kernel && i < mode->cpus; i++)
		kernel_walk_end(&walks[i]);
}
