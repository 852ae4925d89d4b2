/* One CPU of the guest: follows its blocks, interrupts and tasks, into packets and the truth. */
#pragma once

#include "tests/ptgen/machine/trace_unit.h"
#include "tests/ptvm/plugin/block.h"
#include "tests/ptvm/plugin/truth.h"
#include "tests/ptvm/request.h"

/* Times are in ticks of the TSC, which are also cycles. */
struct cpu {
	unsigned number;
	struct truth *truth;
	const struct handlers *handlers;
	struct ptvm_request request; /* the last PTVM_START */
	struct trace_unit trace;
	enum { OFF, STARTING, TRACING } state;
	bool raised_nmi;
	uint64_t task_address; /* 0 before the first start or switch */
	struct task *task;
	uint64_t block_count;

	const struct block *block; /* the last one entered, of which ... */
	uint64_t begun, ended;	   /* ... so many instructions began, the last at this time */
};

/* Tracing starts with the next block. */
void cpu_start(struct cpu *cpu, const struct ptvm_request *request);
/* Stops before the instruction at `ip`, fills the guest's buffer and gives the answer. */
void cpu_stop(struct cpu *cpu, uint64_t ip, struct ptvm_request *answer);

/* Only the next block shows how the last one ended. */
void cpu_end_block(struct cpu *cpu, const struct block *next, uint64_t now);
void cpu_begin_block(struct cpu *cpu, const struct block *block, uint64_t now);
