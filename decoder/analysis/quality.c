#include "decoder/analysis/quality.h"

void quality_deinit(struct quality *quality)
{
	run_quality_deinit(&quality->trace);
}

bool quality_is_complete(const struct quality *quality)
{
	const struct perf_read_summary *records = session_records(quality->session);
	const struct trace *trace = session_trace(quality->session);
	const struct trace_counts *counts = &quality->trace.total.counts;

	return records->damage.kind == PERF_INTACT && !records->malformed && !records->orphaned &&
	       !machine_doubts(session_machine(quality->session))->malformed_records &&
	       !(trace && trace->partial_buffers) && !trace_counts_gaps(counts) &&
	       !counts->undecoded_bytes && !quality_trace_failed(quality);
}

bool quality_trace_failed(const struct quality *quality)
{
	const struct trace_counts *counts = &quality->trace.total.counts;
	const struct trace *trace = session_trace(quality->session);

	if (!quality->trace.queues.count || !trace->settings.has_branches ||
	    trace_counts_instructions(counts))
		return false;
	return trace_counts_gaps(counts) || !trace->settings.has_tnt ||
	       (counts->bytes_before_sync && !counts->trace_bytes);
}
