/* The events that `perf record` opens for a given way of recording. */
#pragma once

#include <linux/perf_event.h>

#include "base/text.h"
#include "tests/ptgen/machine/trace_unit.h"

struct record_mode {
	struct trace_config trace;
	uint64_t cpus;
	uint64_t buffers;   /* one per CPU, or per thread */
	uint64_t chunk_kib; /* this much trace makes perf read the buffers */
	bool per_thread, snapshot;
	bool unprivileged; /* SWITCH records in place of SWITCH_CPU_WIDE */
	bool no_switches;
	uint64_t lbr_depth;	   /* if set, cycles are sampled and the trace is not recorded */
	bool lbr_is_architectural; /* it has no top of stack, and Linux leaves hw_idx at 0 */
	uint64_t sample_period;
};

enum event { MAIN_EVENT, TRACKING_EVENT, SWITCH_EVENT };

enum { INTEL_PT_PMU = 8, ATTR_SIZE = PERF_ATTR_SIZE_VER7 };

/* Bits of the intel_pt event's config. */
enum {
	CONFIG_PASS_THROUGH = 1 << 0,
	CONFIG_CYC = 1 << 1,
	CONFIG_MTC = 1 << 9,
	CONFIG_TSC = 1 << 10,
	CONFIG_NORETCOMP = 1 << 11,
	CONFIG_BRANCH = 1 << 13,
	CONFIG_MTC_PERIOD_SHIFT = 14,
	CONFIG_PSB_PERIOD_SHIFT = 24,
};

bool is_system_wide(const struct record_mode *mode);
unsigned event_count(const struct record_mode *mode);
enum event event_with_switches(const struct record_mode *mode);
uint64_t event_id(const struct record_mode *mode, enum event event, unsigned buffer);
const char *event_name(const struct record_mode *mode, enum event event);

void add_event_attr(struct text *out, const struct record_mode *mode, enum event event);
void add_event_ids(struct text *out, const struct record_mode *mode, enum event event);
