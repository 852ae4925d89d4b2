/*
 * The core cycles that a queue has spent tracing, for instructions per cycle. They come from CYC
 * packets, or else from the time and the core-to-bus ratio. A zeroed counter is ready for use.
 */
#pragma once

#include "decoder/flow/path.h"
#include "decoder/synth/config.h"

struct cycle_counter {
	uint64_t total;
	uint64_t dated; /* the total when a packet last dated a sample */
	uint64_t exact; /* the same, where that packet was a count of cycles */
	bool has_cyc;
	bool is_fresh;	    /* the packet that dates the next sample counted cycles */
	bool is_reportable; /* `exact` belongs to the sample at hand */

	/* Without CYC packets. */
	uint64_t base_cycles, base_ticks;
	double cycles_per_tick;

	/* Of the last sample that reported them: [0] a branch, [1] an instruction. */
	struct {
		uint64_t instructions, cycles;
	} reported[2];
};

/* Takes a MARK_TIME. */
void cycles_on_time(struct cycle_counter *counter, const struct synth_config *config,
		    const struct mark *mark, bool is_tracing);
/* Tracing has started, or the ratio has changed. */
void cycles_rebase(struct cycle_counter *counter, const struct synth_config *config, uint64_t ticks,
		   unsigned ratio);

/* The packets read so far date what comes now, which is a sample or a branch not taken. */
static inline void cycles_date(struct cycle_counter *counter, bool is_sample)
{
	counter->dated = counter->total;
	if (counter->is_fresh && is_sample) {
		counter->exact = counter->total;
		counter->is_reportable = true;
	}
	counter->is_fresh = false;
}

/* Fills in a branch or instruction sample's counts, if it is to have any. */
void cycles_report(struct cycle_counter *counter, const struct synth_config *config,
		   uint64_t instructions, struct sample_trace *trace);
