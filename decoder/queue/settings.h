/* How a PT trace was recorded: what the AUXTRACE_INFO record and the PT event's config say. */
#pragma once

#include "arch/x86/cpu.h"
#include "decoder/pt/clock.h"
#include "perfdata/file.h"

/* The sideband that tells which task runs. The values are those in the file. */
enum switch_source {
	SWITCHES_NONE,
	SWITCHES_BY_TRACEPOINT,
	SWITCHES_PER_TASK,
	SWITCHES_CPU_WIDE,
};

/* From TSC ticks to the recording's nanoseconds. `multiplier` is 0 if that is not known. */
struct tsc_conversion {
	uint64_t zero;
	uint32_t multiplier;
	uint8_t shift;
};

/* Zeroed, with `has_branches` and `has_tnt` set, it describes a bare stream. */
struct trace_settings {
	const struct perf_event *event;
	struct x86_cpu cpu;
	struct clock_rates rates;
	struct tsc_conversion conversion;
	enum switch_source switches;
	struct bytes address_filters; /* as text */
	bool per_cpu, snapshots, in_samples;
	bool traces_kernel, traces_user;
	bool has_branches, has_tnt, has_tsc, has_mtc, has_cyc, has_event_trace;
	/* Trace and sideband can be lined up by time. */
	bool timed;
};

/* A part of the config of an Intel PT event, under perf's name for it. */
struct trace_term {
	const char *name;
	uint8_t high_bit, low_bit;
};

/* Ended by a zeroed one. */
extern const struct trace_term trace_terms[];

/* The setting in force, for a name that is in the table. */
uint64_t trace_term_value(const struct perf_event *event, const char *name);

bool event_is_intel_pt(const struct perf_file *file, const struct perf_event *event);

/* False if the recording has no Intel PT. The settings point into the file. */
bool trace_settings_read(const struct perf_file *file, struct trace_settings *settings);

/* The time from one MTC to the next, or 0 if there are none. */
uint64_t trace_settings_resolution_ns(const struct trace_settings *settings);

/* Whether a trace has times, but neither MTC nor CYC packets. */
static inline bool trace_settings_has_only_tsc(const struct trace_settings *settings)
{
	return settings->has_tsc && !settings->has_mtc && !settings->has_cyc;
}

/* NULL if the trace's ticks cannot be told in nanoseconds. */
static inline const struct tsc_conversion *
trace_settings_clock(const struct trace_settings *settings)
{
	return settings->has_tsc && settings->conversion.multiplier ? &settings->conversion : NULL;
}

/* The length of an interval. */
static inline uint64_t tsc_duration_ns(const struct tsc_conversion *conversion, uint64_t ticks)
{
	return (uint64_t)((unsigned __int128)ticks * conversion->multiplier >> conversion->shift);
}

static inline uint64_t tsc_to_ns(const struct tsc_conversion *conversion, uint64_t ticks)
{
	return conversion->zero + tsc_duration_ns(conversion, ticks);
}

/* Rounds down, so a round trip can lose ticks. The conversion must be known. */
uint64_t tsc_from_ns(const struct tsc_conversion *conversion, uint64_t ns);
/* The latest time whose tsc_from_ns() is not after `ticks`. */
uint64_t tsc_to_latest_ns(const struct tsc_conversion *conversion, uint64_t ticks);
