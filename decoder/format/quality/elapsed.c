#include "decoder/format/quality/elapsed.h"

#include "decoder/analysis/calltree/sampled_waits.h"

static const char *limit_of(const struct query *query)
{
	if (!query_wanted_trace(query))
		return wait_events_of(query).waits
			       ? NULL
			       : "no sample tells which stack waited; add -g -e cs/period=1/ to perf record";

	const struct trace_settings *settings = &session_trace(query->session)->settings;

	if (trace_settings_has_only_tsc(settings))
		return "the trace has too few times to tell where a thread spent its time on the CPU; record with -e intel_pt/cyc/u";
	if (!settings->traces_kernel && (!settings->timed || settings->switches == SWITCHES_NONE))
		return "without switch records, time off the CPU is part of the untraced time; record with --switch-events, and without --per-thread";
	return NULL;
}

void warn_of_elapsed_time(struct writer *out, const struct query *query)
{
	const char *limit = limit_of(query);

	if (limit)
		writer_warn(out, "%s: %s", session_name(query->session), limit);
}
