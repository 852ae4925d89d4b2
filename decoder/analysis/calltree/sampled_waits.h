/*
 * Elapsed time in the call tree of samples: those of a clock stand for the time on the CPU, and the
 * switch records give the rest. A sample that was taken at a switch tells which stack waited.
 */
#pragma once

#include "decoder/analysis/calltree/contexts.h"
#include "decoder/analysis/calltree/leaves.h"

/* What a recording without a trace offers. Any may be NULL. */
struct wait_events {
	const struct perf_event *clock;
	const struct perf_event *waits; /* those of `perf record --off-cpu`, or else switches */
	bool has_switches;
};

struct wait_events wait_events_of(const struct query *query);

DEFINE_U64_MAP(times_by_tid, uint64_t);

/* Set the first three, which it borrows; `contexts` by the first sample. Running out of memory is
 * remembered in `contexts`. */
struct sampled_waits {
	const struct query *query;
	const struct sort_order *order;
	struct contexts *contexts;

	struct wait_events events;
	struct time_window lead_up;
	struct leaves leaves;
	struct times_by_tid counted; /* up to when each thread's waits are */
};

/*
 * Fails, and says what to record, unless the recording has a clock and tells of waits. A wait may
 * begin before the windows, so `sampled` may be replaced with wider ones, which `waits` owns.
 */
bool sampled_waits_init(struct sampled_waits *waits, struct time_windows *sampled,
			struct error *err);
void sampled_waits_deinit(struct sampled_waits *waits);

/* Which of the samples in those count. */
bool sampled_waits_want(const struct sampled_waits *waits, const struct sample *sample);

/* For a sample of the event `waits`. `key` is that of a leaf under its stack, but for the function.
 */
void sampled_waits_take(struct sampled_waits *waits, const struct sample *sample,
			struct context_key key, uint32_t cpu_task);
/* Adds the waits that no sample was taken of, under no stack. */
void sampled_waits_finish(struct sampled_waits *waits);
