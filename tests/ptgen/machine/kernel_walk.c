#include "tests/ptgen/machine/kernel_walk.h"

#include "tests/ptgen/code/kernel_hooks.h"
#include "tests/ptgen/machine/os.h"
#include "tests/ptgen/support/clock.h"
#include "tests/ptgen/support/fatal.h"

enum { TO_USER_SPACE = 0 };

static uint64_t page_table_of(int pid)
{
	return 0x100000000 + ((uint64_t)pid << 13);
}

static void push(struct task *task, uint64_t address)
{
	ALLOCATED(vector_push(&task->kernel_stack, address));
}

static uint64_t pop(struct task *task)
{
	return task->kernel_stack.count ? task->kernel_stack.items[--task->kernel_stack.count]
					: TO_USER_SPACE;
}

static uint64_t one_of(const struct kernel_walk *walk, uint64_t table)
{
	uint64_t entries = 0;

	while (kernel_word_at(walk->kernel, table + 8 * entries))
		entries++;
	return kernel_word_at(walk->kernel, table + 8 * random_below(walk->cpu->random, entries));
}

static bool wants_switch(struct cpu *cpu, const struct tasks *tasks)
{
	return cpu->task == &cpu->idle ? os_pick_task(cpu, tasks) != &cpu->idle : cpu->must_switch;
}

static uint64_t successor(const struct kernel_walk *walk, const struct kernel_block *block)
{
	const struct block *code = &block->code;
	struct cpu *cpu = walk->cpu;

	if (branch_is_call(code->branch))
		push(cpu->task, code->end);
	switch (block->hook) {
	case HOOK_ODDS:
		return random_below(cpu->random, 100) < block->hook_argument ? code->target
									     : code->end;
	case HOOK_IF_RESCHED:
		return wants_switch(cpu, walk->tasks) ? code->target : code->end;
	case HOOK_ONE_OF:
		return one_of(walk, block->hook_argument);
	}
	return code->branch == RETURN || code->branch == KERNEL_RETURN ? pop(cpu->task)
								       : code->target;
}

/* In one switch of sixteen, the trace from entering the scheduler to its choice is destroyed. */
static void plan_damage(const struct kernel_walk *walk)
{
	const struct cpu *cpu = walk->cpu;
	struct damaged_spot spot = { cpu->number, walk->damage_start,
				     cpu->trace->output.length - walk->damage_start };

	if (cpu->number == cpu->disturbances->damaged_cpu && cpu->switches % 16 == 4)
		ALLOCATED(vector_push(&cpu->tally->damage, spot));
}

static void switch_to(const struct kernel_walk *walk)
{
	struct cpu *cpu = walk->cpu;

	tally_end_run(cpu->tally, cpu->number);
	os_switch(cpu);
	cpu_begin_run(cpu);
	if (!cpu->task->started)
		push(cpu->task, kernel_symbol(walk->kernel, "ret_from_fork"));
	cpu->task->started = true;
}

static void act_on_hook(struct kernel_walk *walk, uint64_t hook)
{
	struct cpu *cpu = walk->cpu;

	switch (hook) {
	case HOOK_SCHEDULE:
		walk->damage_start = cpu->trace->output.length;
		cpu_spend(cpu, microseconds(2));
		break;
	case HOOK_EXEC:
		os_start_task(cpu, walk->tasks);
		break;
	case HOOK_SERVICE:
		os_service(cpu, walk->tasks);
		if (cpu->task->exiting)
			os_exit_task(cpu);
		break;
	case HOOK_PICK:
		plan_damage(walk);
		cpu->next = os_pick_task(cpu, walk->tasks);
		break;
	case HOOK_SWITCH_OUT:
		os_announce_switch_out(cpu);
		cpu_spend(cpu, random_below(cpu->random, nanoseconds(400)));
		break;
	case HOOK_CR3:
		if (cpu->next != &cpu->idle) /* which borrows the address space */
			trace_address_space(cpu->trace, page_table_of(cpu->next->id.pid));
		break;
	case HOOK_SWITCH_TO:
		switch_to(walk);
		break;
	case HOOK_SWITCH_IN:
		os_announce_switch_in(cpu);
		break;
	case HOOK_WAKE:
		cpu->must_switch = false;
		break;
	}
}

static void enter(struct kernel_walk *walk, const char *entry_point)
{
	walk->ip = kernel_symbol(walk->kernel, entry_point);
	trace_target(walk->cpu->trace, walk->ip);
}

/* The hook follows HLT. The interrupt returns to it, and then it is passed. */
static void halt_until_interrupt(struct kernel_walk *walk)
{
	struct cpu *cpu = walk->cpu;

	os_halt(cpu);
	trace_interrupt(cpu->trace, walk->ip);
	push(cpu->task, walk->ip);
	enter(walk, "asm_sysvec_reschedule_ipi");
	cpu->tally->interrupts++;
	cpu->must_switch = true;
}

static void run_block(struct kernel_walk *walk, const struct kernel_block *block)
{
	const struct block *code = &block->code;
	struct cpu *cpu = walk->cpu;

	act_on_hook(walk, block->hook);
	trace_sync_point(cpu->trace, code->start);
	cpu_retire(cpu, code, 0, code->instructions);
	cpu_spend(cpu, code->instructions); /* kernel code is slower */
	walk->ip = successor(walk, block);
	cpu_branch(cpu, code, walk->ip == TO_USER_SPACE ? task_ip(cpu->task) : walk->ip);
	if (walk->ip == TO_USER_SPACE) {
		cpu_run_user(cpu);
		enter(walk,
		      cpu->in_system_call ? "entry_SYSCALL_64" : "asm_sysvec_apic_timer_interrupt");
	}
}

static bool chooses_task(const struct cpu *cpu, const struct kernel_block *block)
{
	return block->hook == HOOK_PICK ||
	       (block->hook == HOOK_IF_RESCHED && cpu->task == &cpu->idle);
}

void kernel_walk_step(struct kernel_walk *walk)
{
	const struct kernel_block *block = kernel_block_at(walk->kernel, walk->ip);

	do {
		if (block->hook == HOOK_WAKE && !walk->cpu->must_switch)
			halt_until_interrupt(walk);
		else
			run_block(walk, block);
		block = kernel_block_at(walk->kernel, walk->ip);
	} while (!chooses_task(walk->cpu, block));
}

void kernel_walk_begin(struct kernel_walk *walk)
{
	struct cpu *cpu = walk->cpu;

	cpu->trace->cr3 = page_table_of(0);
	os_start_trace(cpu);
	cpu_begin_run(cpu);
	walk->ip = kernel_symbol(walk->kernel, "do_idle");
	trace_enter(cpu->trace, walk->ip);
	cpu->tally->trace_begins++;
}

/*
 * Whole packets become one invalid packet (02 00) and padding. Arbitrary bytes could pass for
 * timing packets and throw the clock off for good.
 */
static void destroy(struct trace_unit *trace, struct damaged_spot *spot)
{
	memset(trace->output.data + spot->offset, 0, spot->size);
	trace->output.data[spot->offset] = 0x02;
	spot->next_psb = trace_next_psb(trace, spot->offset + spot->size);
}

void kernel_walk_end(struct kernel_walk *walk)
{
	struct cpu *cpu = walk->cpu;

	trace_interrupt(cpu->trace, walk->ip);
	trace_leave(cpu->trace);
	cpu->tally->interrupts++;
	tally_end_run(cpu->tally, cpu->number);
	cpu_spend(cpu, microseconds(1));
	os_stop_trace(cpu);
	vector_for_each(spot, &cpu->tally->damage)
		if (spot->cpu == cpu->number)
			destroy(cpu->trace, spot);
}
