/* Takes one CPU through the stand-in kernel while that is traced, acting on its hooks. */
#pragma once

#include "tests/ptgen/code/kernel.h"
#include "tests/ptgen/machine/cpu.h"

struct kernel_walk {
	struct cpu *cpu;
	struct kernel *kernel;
	const struct tasks *tasks;
	uint64_t ip;
	uint64_t damage_start;
};

/* Starts tracing in the idle loop. The first three members are set already. */
void kernel_walk_begin(struct kernel_walk *walk);
/* Walks kernel and user code up to the next choice of a task. */
void kernel_walk_step(struct kernel_walk *walk);
/* Stops tracing, and does the damage that was asked for. */
void kernel_walk_end(struct kernel_walk *walk);
