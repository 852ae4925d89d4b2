/*
 * Trace time, in TSC ticks, from the timing packets.
 *
 * A TSC gives the time. A TMA ties it to the crystal clock, which MTCs then count. CYCs count core
 * cycles in between, whose length follows from the CBR or is measured. Time never goes back.
 */
#pragma once

#include "base/compiler.h"

/* A zero means unknown, and makes the packets that depend on it count for nothing. */
struct clock_rates {
	uint32_t tsc_numerator, ctc_denominator; /* TSC ticks per crystal tick */
	uint8_t mtc_period;			 /* an MTC every 2^this crystal ticks */
	uint8_t max_nonturbo_ratio;
};

/* A zeroed clock does not know the time. */
struct trace_clock {
	uint64_t now;
	uint64_t tsc; /* the last one that was believed */
	/* MTCs and CYCs that lead beyond `limit`, unless that is 0, move only `refused`. */
	uint64_t limit, refused;

	/* MTCs are counted from the one before the last TMA, so that no rounding adds up. */
	uint64_t ctc_base, ctc_elapsed;
	uint16_t tma_ctc;
	uint8_t mtc;
	enum { CTC_UNKNOWN, CTC_FROM_TMA, CTC_FROM_MTC } ctc_source;

	uint8_t cbr;
	bool has_cycles;
	uint64_t cycle_base, cycles;
	double measured_ticks_per_cycle; /* 0 if not measured */
};

/* The whole TSC for a packet's 56 bits: the one nearest to `near`. */
uint64_t clock_widen_tsc(uint64_t payload, uint64_t near);

void clock_on_tsc(struct trace_clock *clock, uint64_t tsc);
void clock_on_tma(struct trace_clock *clock, const struct clock_rates *rates, uint16_t ctc,
		  unsigned fast_counter);
void clock_on_cbr(struct trace_clock *clock, uint8_t ratio);
/* These two return false if the packet could not be turned into a time. */
bool clock_on_mtc(struct trace_clock *clock, const struct clock_rates *rates, uint8_t mtc);
bool clock_on_cyc(struct trace_clock *clock, const struct clock_rates *rates, uint64_t cycles);

/* Changes nothing. It holds for any length of a cycle that may be measured, until the next CBR. */
uint64_t clock_latest_after_cyc(const struct trace_clock *clock, const struct clock_rates *rates,
				uint32_t cycles);

/* Several CYCs in a row, with the clock's part in them at hand. */
struct cycle_run {
	uint64_t now, cycles;
	double base, ticks_per_cycle, limit;
};

/* False if the clock is in no state for one. */
bool clock_start_cycle_run(const struct trace_clock *clock, const struct clock_rates *rates,
			   struct cycle_run *run);
void clock_end_cycle_run(struct trace_clock *clock, const struct cycle_run *run);

/* As clock_on_cyc(). False, with nothing done, if that would get near the limit. */
static inline bool cycle_run_add(struct cycle_run *run, uint32_t cycles)
{
	double time = run->base + (double)(int64_t)(run->cycles + cycles) * run->ticks_per_cycle;

	if (unlikely(!(time < run->limit)))
		return false;
	run->cycles += cycles;
	run->now = MAX(run->now, (uint64_t)(int64_t)time);
	return true;
}

/* A CYC dated the TSC or MTC just seen, so cycles count from now. */
void clock_restart_cycles(struct trace_clock *clock);
/* The next `cycles` are known to end at the time `end`. Ignored if that is not plausible. */
void clock_measure_cycles(struct trace_clock *clock, const struct clock_rates *rates,
			  uint64_t cycles, uint64_t end);

/* Unlike `now`, which cycles may have carried beyond it. */
uint64_t clock_time_of_last_mtc(const struct trace_clock *clock, const struct clock_rates *rates);
/* Ticks from one MTC to the next, or 0 if unknown. */
uint64_t clock_mtc_interval(const struct clock_rates *rates);

/* A time that is rather too late than too early for `instructions` after the time `from`. */
uint64_t clock_estimate(const struct clock_rates *rates, unsigned cbr, uint64_t from,
			uint64_t instructions);
