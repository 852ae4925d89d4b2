#include "tests/ptgen/machine/cpu.h"

#include <inttypes.h>

#include "tests/ptgen/support/clock.h"
#include "tests/ptgen/support/fatal.h"
#include "tests/ptgen/truth/stack_log.h"

enum { BLOCKS_PER_OVERFLOW = 300 };

struct origin cpu_origin(const struct cpu *cpu)
{
	unsigned ring = cpu->rings->mode->per_thread ? cpu->task->index - 1 : cpu->number;

	return (struct origin){ cpu->now, cpu->number, ring, cpu->task->id };
}

bool cpu_trace_is_full(const struct cpu *cpu)
{
	return cpu->trace->output.length >= cpu->rings->items[cpu_origin(cpu).ring].wake_at;
}

void cpu_spend(struct cpu *cpu, uint64_t cycles)
{
	cpu->now += cycles;
	if (cpu->trace->in_traced_code) {
		tally_spend(cpu->tally, cpu->number, cpu->running, cycles, cpu->now);
		cpu->cycles_since_sample += cycles;
	}
	trace_advance(cpu->trace, cpu->now);
}

void cpu_spend_about(struct cpu *cpu, uint64_t cycles)
{
	cpu_spend(cpu, random_about(cpu->random, cycles));
}

void cpu_begin_run(struct cpu *cpu)
{
	tally_begin_run(cpu->tally, cpu->number, cpu->task->index, cpu->now,
			cpu->trace->output.length);
}

void cpu_retire(struct cpu *cpu, const struct block *block, uint32_t first, uint32_t end)
{
	uint64_t cycles = (end - first) / 3 + 1 + random_below(cpu->random, 3);

	cpu->running = block->binary;
	tally_retire(cpu->tally, cpu->number, block, first, end);
	if (cpu->tally->cycles_by_address)
		tally_share_out(cpu->tally, block, first, end, cycles);
	cpu_spend(cpu, cycles);
}

void cpu_branch(struct cpu *cpu, const struct block *block, uint64_t to)
{
	enum branch_kind kind = block->branch;
	bool taken = kind != NO_BRANCH && (kind != CONDITIONAL || to != block->end);
	/* A call to the next instruction only reads the IP and is not stacked. */
	bool calls = kind == INDIRECT_CALL || (kind == DIRECT_CALL && to != block->end);

	if (!branch_is_indirect(kind) && to != (taken ? block->target : block->end))
		fatal("execution jumps from %" PRIx64 " to %" PRIx64 " (a signal?)", block->end,
		      to);
	cpu->tally->taken_branches += taken;
	if (calls)
		trace_call(cpu->trace, block->end);
	if (kind == CONDITIONAL)
		trace_conditional(cpu->trace, taken);
	else if (kind == RETURN)
		trace_return(cpu->trace, to);
	else if (branch_is_indirect(kind))
		trace_target(cpu->trace, to);
	if (cpu->lbr.depth && calls)
		lbr_call(&cpu->lbr, block_last_address(block), to);
	if (cpu->lbr.depth && kind == RETURN)
		lbr_return(&cpu->lbr);
}

/* Runs some blocks untraced, stopping short of the next system call. */
static void overflow(struct cpu *cpu)
{
	struct task *task = cpu->task;
	uint64_t blocks = random_about(cpu->random, BLOCKS_PER_OVERFLOW);

	for (; blocks && task->block->branch != SYSTEM_CALL && !replay_peek_stop(task->replay);
	     blocks--) {
		cpu->tally->lost_instructions += task->block->instructions;
		cpu->now += task->block->instructions;
		task_advance(task);
	}
	cpu->tally->overflows++;
	cpu->tally->trace_begins++;
	trace_overflow(cpu->trace, cpu->now, task->block->start);
	cpu->next_overflow =
		cpu->now +
		random_about(cpu->random, microseconds(cpu->disturbances->overflow_interval));
}

/* Only after a branch with a packet is it unambiguous what a decoder can know. */
static bool overflows_after(const struct cpu *cpu, const struct block *block)
{
	return cpu->disturbances->overflow_interval && cpu->now >= cpu->next_overflow &&
	       (block->branch == CONDITIONAL || branch_is_indirect(block->branch));
}

static void take_sample(struct cpu *cpu)
{
	struct lbr_sample sample = { .ip = task_ip(cpu->task) };

	lbr_read(&cpu->lbr, &sample);
	if (cpu->rings->mode->lbr_is_architectural)
		sample.hardware_index = 0;
	record_sample(cpu->rings, cpu_origin(cpu), &sample);
	stack_log_add(cpu->stack_log, cpu->task, cpu->number, cpu->now, false);
	cpu->cycles_since_sample -= cpu->rings->mode->sample_period;
	cpu->tally->samples++;
}

static void interrupt(struct cpu *cpu)
{
	struct task *task = cpu->task;
	uint32_t first = task->block_progress;

	task->block_progress += random_below(cpu->random, task->block->instructions - first);
	cpu_retire(cpu, task->block, first, task->block_progress);
	trace_interrupt(cpu->trace, task_ip(task));
	cpu->tally->interrupts++;
}

/* As the Intel SDM has it, a fault is traced like an interrupt: its instruction does not retire. */
static void fault(struct cpu *cpu, const struct log_event *in_block)
{
	struct task *task = cpu->task;
	uint32_t first = task->block_progress;

	if (cpu->rings->mode->trace.traces_kernel)
		fatal("%s has a fault, which the stand-in kernel cannot take", task->replay->path);
	if (in_block) {
		while (task_ip(task) < task->block->start + in_block->argument)
			task->block_progress++;
		cpu_retire(cpu, task->block, first, task->block_progress);
	}
	trace_interrupt(cpu->trace, task_ip(task));
	cpu->tally->interrupts++;
	if (in_block)
		task_skip_block(task);
	task->wild_branch = NULL;
	task->exiting = !task->block;
}

/* Whether the log has the task leave user code in its next block, by other than a system call. */
static bool stops_as_logged(struct cpu *cpu)
{
	struct task *task = cpu->task;
	const struct log_event *event = NULL;
	bool can_wait = !cpu->rings->mode->trace.traces_kernel;

	if (task->wild_branch || (event = replay_take_stop(task->replay, LOG_FAULT))) {
		fault(cpu, event);
		return true;
	}
	if (replay_take_stop(task->replay, LOG_KILLS) && can_wait) {
		task->is_killer = true;
	} else if ((event = replay_take_stop(task->replay, LOG_KILLED)) && can_wait) {
		task->is_killed = true;
		task->latest_wait = event->argument;
		if (task->block->branch == SYSTEM_CALL)
			return false;
	} else {
		return false;
	}
	trace_interrupt(cpu->trace, task_ip(task));
	cpu->tally->interrupts++;
	cpu->slice_end = cpu->now;
	return true;
}

static bool is_interrupted(struct cpu *cpu)
{
	struct task *task = cpu->task;

	if (stops_as_logged(cpu))
		return true;
	task->exiting = task->retired >= cpu->disturbances->instruction_limit;
	if (task->is_killed || (cpu->now < cpu->next_interrupt && cpu->now < cpu->slice_end &&
				!cpu_trace_is_full(cpu) && !task->exiting))
		return false;
	interrupt(cpu);
	return true;
}

void cpu_run_user(struct cpu *cpu)
{
	struct task *task = cpu->task;

	for (;;) {
		const struct block *block = task->block;

		if (is_interrupted(cpu)) {
			cpu->in_system_call = false;
			return;
		}
		if (cpu->lbr.depth && cpu->cycles_since_sample >= cpu->rings->mode->sample_period)
			take_sample(cpu);
		trace_sync_point(cpu->trace, task_ip(task));
		cpu_retire(cpu, block, task->block_progress, block->instructions);
		task->retired += block->instructions;
		task_advance(task);
		if (block->branch == SYSTEM_CALL) {
			cpu->tally->taken_branches++;
			task->exiting = !task->block && !task->wild_branch && !task->is_killed &&
					task->programs_begun == task->programs.count;
			cpu->in_system_call = true;
			return;
		}
		cpu_branch(cpu, block, task_ip(task));
		if (task->wild_branch)
			continue;
		if (task->block->start == task->checkpoint)
			stack_log_add(cpu->stack_log, task, cpu->number, cpu->now, true);
		if (overflows_after(cpu, block))
			overflow(cpu);
	}
}
