/* The limits that several parsers check. */
#pragma once

#include "base/compiler.h"
#include "base/limits.h"

static inline bool perf_ratio_is_allowed(uint64_t packed, uint64_t unpacked)
{
	return unpacked <= DECOMPRESSION_ALLOWANCE + packed * MOST_COMPRESSION_RATIO;
}

/* -1 stands for any CPU. */
static inline bool perf_cpu_is_allowed(int64_t cpu)
{
	return cpu >= -1 && cpu < MOST_CPUS;
}
