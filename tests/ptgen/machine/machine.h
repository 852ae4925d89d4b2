/*
 * Replays the logged programs as tasks that are interrupted, put to sleep and moved between CPUs.
 *
 * The CPU whose clock is furthest behind always goes next, and runs until it has to choose a task
 * again, so choices are made in the order of time.
 */
#pragma once

#include "tests/ptgen/code/kernel.h"
#include "tests/ptgen/machine/cpu.h"

/*
 * Runs until all tasks have exited. Each CPU starts as a copy of `model`, whose pointers are set.
 * `units` has a trace unit for each ring. `kernel` is NULL if only user code is traced.
 */
void machine_run(const struct cpu *model, const struct tasks *tasks, struct trace_unit *units,
		 struct kernel *kernel);
