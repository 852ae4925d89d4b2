/*
 * Simulated time is counted in core cycles. The core runs at 3.6 GHz, the TSC at 2.4 GHz and the
 * crystal clock at 24 MHz.
 */
#pragma once

#include <stdint.h>

enum {
	CORE_RATIO = 36, /* to the 100 MHz bus clock */
	TSC_RATIO = 24,
	TSC_PER_CRYSTAL_TICK = 100,
	MTC_PERIOD = 3, /* an MTC packet every 1 << this crystal ticks */
	CYCLES_PER_MTC = (TSC_PER_CRYSTAL_TICK << MTC_PERIOD) * CORE_RATIO / TSC_RATIO,
};

/* How perf turns the TSC into its own time. */
#define PERF_TIME_SHIFT 31
#define PERF_TIME_MULT ((UINT64_C(10) << PERF_TIME_SHIFT) / TSC_RATIO)
#define PERF_TIME_ZERO ((uint64_t)-31415926535)

static inline uint64_t nanoseconds(uint64_t count)
{
	return count * CORE_RATIO / 10;
}

static inline uint64_t microseconds(uint64_t count)
{
	return nanoseconds(count * 1000);
}

static inline uint64_t cycles_to_ns(uint64_t cycles)
{
	return cycles * 10 / CORE_RATIO;
}

static inline uint64_t tsc_at(uint64_t now)
{
	return now * TSC_RATIO / CORE_RATIO;
}

static inline uint64_t perf_time_at(uint64_t now)
{
	return PERF_TIME_ZERO +
	       (uint64_t)((unsigned __int128)tsc_at(now) * PERF_TIME_MULT >> PERF_TIME_SHIFT);
}
