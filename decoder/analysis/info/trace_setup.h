/* How a recording's hardware trace was set up, for showing to the user. */
#pragma once

#include "decoder/queue/settings.h"

struct trace_setup {
	const char *hardware; /* "Intel PT", "Arm CoreSight"...; NULL if there is no trace */
	bool is_intel_pt;
	struct trace_settings settings; /* zeroed unless it is */
};

struct trace_setup trace_setup_of(const struct perf_file *file);
