/* A core: it retires the blocks of its task and tells its trace unit and its LBR about them. */
#pragma once

#include "tests/ptgen/machine/lbr.h"
#include "tests/ptgen/machine/task.h"
#include "tests/ptgen/truth/tally.h"

/* What happens to the programs. The intervals are means, in microseconds. */
struct disturbances {
	uint64_t time_slice, interrupt_interval;
	uint64_t overflow_interval; /* 0 for none */
	uint64_t instruction_limit; /* a task is killed after about this many in user code */
	uint64_t damaged_cpu;
	const char *checkpoint; /* the function at whose entry the true stack is logged */
};

struct cpu {
	unsigned number;
	const struct disturbances *disturbances;
	struct random *random;
	struct rings *rings;
	struct tally *tally;
	FILE *stack_log;

	uint64_t now, next_interrupt, next_overflow, slice_end;
	struct task *task;
	const struct binary *running; /* whose code ran last */
	bool in_system_call;	      /* else an interrupt ended the user code */
	struct trace_unit *trace;
	struct lbr lbr;
	uint64_t cycles_since_sample;

	/* The scheduler's. */
	struct task idle, *previous, *next;
	bool must_switch, preempted;
	uint64_t switches;
};

/* For a record that is written here and now. */
struct origin cpu_origin(const struct cpu *cpu);
/* True when there is so much new trace that the PMU interrupts. */
bool cpu_trace_is_full(const struct cpu *cpu);

void cpu_spend(struct cpu *cpu, uint64_t cycles);
void cpu_spend_about(struct cpu *cpu, uint64_t cycles);
void cpu_begin_run(struct cpu *cpu);
/* The block's instructions from `first` up to `end` retire. */
void cpu_retire(struct cpu *cpu, const struct block *block, uint32_t first, uint32_t end);
/* Traces the end of a block after which execution went to `to`. */
void cpu_branch(struct cpu *cpu, const struct block *block, uint64_t to);
/* Runs user code up to a system call or an interrupt, whose target is left untraced. */
void cpu_run_user(struct cpu *cpu);
