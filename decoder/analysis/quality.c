#include "decoder/analysis/quality.h"

#include "base/cleanup.h"
#include "decoder/analysis/misfit.h"

void quality_deinit(struct quality *quality)
{
	run_quality_deinit(&quality->trace);
	binary_uses_deinit(&quality->binaries);
}

void quality_note_stack(struct quality *quality, const struct sample *sample)
{
	if (sample->stack && sample->event->attr.sample_type & PERF_SAMPLE_CALLCHAIN)
		stack_quality_add(&quality->sampled_stacks, sample->stack);
}

static bool samples_are_missing(const struct sample_quality *samples)
{
	return samples->lost_records || samples->lost_samples || samples->throttles ||
	       samples->unparsable || samples->counters_bounded;
}

uint64_t quality_damaged_records(const struct quality *quality)
{
	const struct perf_read_summary *records = session_records(quality->session);

	return records->malformed + records->orphaned +
	       machine_doubts(session_machine(quality->session))->malformed_records;
}

bool quality_is_complete(const struct quality *quality)
{
	const struct perf_read_summary *records = session_records(quality->session);
	const struct trace *trace = session_trace(quality->session);
	const struct trace_counts *counts = &quality->trace.total.counts;

	return records->damage.kind == PERF_INTACT && !quality_damaged_records(quality) &&
	       !(trace && trace->partial_buffers) && !trace_counts_gaps(counts) &&
	       !counts->undecoded_bytes && !quality_trace_failed(quality) &&
	       !samples_are_missing(&quality->samples);
}

bool quality_trace_failed(const struct quality *quality)
{
	const struct trace_counts *counts = &quality->trace.total.counts;
	const struct trace *trace = session_trace(quality->session);

	if (!quality->trace.queues.count || !trace->settings.has_branches ||
	    trace_counts_instructions(counts))
		return false;
	/* Other shards may have fared better. */
	if (session_options(quality->session)->shard.count)
		return !trace->settings.has_tnt;
	return trace_counts_gaps(counts) || !trace->settings.has_tnt ||
	       (counts->bytes_before_sync && !counts->trace_bytes);
}

bool quality_list_binaries(const struct quality *quality, struct binary_list *list)
{
	AUTO(binary_uses_deinit) struct binary_uses all = { 0 };

	binary_uses_add(&all, &quality->binaries);
	vector_for_each(mapping, &quality->trace.total.without_code)
		binary_uses_note_code(&all, (*mapping)->image, 1);
	misfits_find(&all, quality->session, &quality->trace.total);
	return binary_uses_list(&all, list);
}
