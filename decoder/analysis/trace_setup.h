/* How a recording's hardware trace was set up, for showing to the user. */
#pragma once

#include "decoder/queue/settings.h"

struct trace_setup {
	const char *hardware; /* "Intel PT", "Arm CoreSight"...; NULL if there is no trace */
	bool is_intel_pt;
	struct trace_settings settings; /* zeroed unless it is */
};

struct trace_setup trace_setup_of(const struct perf_file *file);

/* A part of the config of an Intel PT event, under perf's name for it. */
struct trace_term {
	const char *name;
	uint8_t high_bit, low_bit;
};

/* Ended by a zeroed one. */
extern const struct trace_term trace_terms[];

/* The setting in force, for a name that is in the table. */
uint64_t trace_term_value(const struct perf_event *event, const char *name);
