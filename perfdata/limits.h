/* What a recording may ask for. Each limit is far above real use; past one, the file is refused. */
#pragma once

#include "base/compiler.h"

enum {
	PERF_MAX_EVENTS = 1 << 16,
	PERF_MAX_IDS = 1 << 24,	       /* one per event and CPU or thread */
	PERF_MAX_CPUS = 1 << 16,       /* CPU numbers are below this */
	PERF_MAX_DATA_FILES = 1 << 13, /* in the directory form */
	/* Compressed bytes may grow to the allowance plus so many times their size. */
	PERF_MAX_COMPRESSION_RATIO = 4096,
	PERF_DECOMPRESSION_ALLOWANCE = 16 << 20,
};

static inline bool perf_ratio_is_allowed(uint64_t packed, uint64_t unpacked)
{
	return unpacked <= PERF_DECOMPRESSION_ALLOWANCE + packed * PERF_MAX_COMPRESSION_RATIO;
}

/* -1 stands for any CPU. */
static inline bool perf_cpu_is_allowed(int64_t cpu)
{
	return cpu >= -1 && cpu < PERF_MAX_CPUS;
}
