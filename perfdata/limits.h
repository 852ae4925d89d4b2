/* The limits that several parsers check. */
#pragma once

#include "base/compiler.h"
#include "base/limits.h"

/* -1 stands for any CPU. */
static inline bool perf_cpu_is_allowed(int64_t cpu)
{
	return cpu >= -1 && cpu < MOST_CPUS;
}
