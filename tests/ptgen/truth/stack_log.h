/* stacks.jsonl: true call stacks, a line each. */
#pragma once

#include <stdio.h>

#include "tests/ptgen/machine/task.h"

/* Writes where the task is now. Looking the functions up is slow, so it is optional. */
void stack_log_add(FILE *file, const struct task *task, unsigned cpu, uint64_t now,
		   bool with_names);
