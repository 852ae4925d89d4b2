#include "decoder/query/recorded_samples.h"

#include "base/cleanup.h"
#include "decoder/query/sample_stream.h"

struct batch {
	const struct query *query;
	struct sample_sink sink;
	bool takes_records; /* or else only the samples inside the trace */
	uint64_t found_in_trace, unmapped_in_trace;
};

static bool take(void *context, const struct sample *sample, struct error *err)
{
	struct batch *batch = context;

	if (!sample->details->record) {
		batch->found_in_trace++;
		batch->unmapped_in_trace += sample_lacks_map(sample);
	}
	if ((sample->details->record && !batch->takes_records) ||
	    !query_wants_event(batch->query, sample->event) ||
	    !query_passes_sample(batch->query, sample))
		return true;
	return batch->sink.take(batch->sink.context, sample, err);
}

static bool has_samples_in_trace(const struct query *query)
{
	vector_for_each(event, &session_file(query->session)->events)
		if (event->attr.aux_output && query_wants_event(query, event))
			return true;
	return false;
}

static bool run_with_trace(struct query *query, const struct itrace *itrace,
			   const struct sampler_options *options, struct sample_sink sink,
			   struct quality *quality, struct error *err)
{
	struct batch batch = { query, sink, itrace->adds_chains };
	AUTO(quality_deinit) struct quality found = { query };
	AUTO(synth_config_deinit) struct synth_config config;
	struct stream_options stream = { .traced = { &config, &query->windows },
					 .repairs_stacks = true };

	if (batch.takes_records)
		stream.recorded = *options;
	if (!synth_config_init(&config, session_trace(query->session), itrace, err) ||
	    !sample_stream_run(query, &stream, (struct stream_sink){ { { take, &batch } } }, &found,
			       err))
		return false;
	quality->samples = found.samples;
	quality->samples.samples += batch.found_in_trace;
	quality->samples.unmapped_samples += batch.unmapped_in_trace;
	if (itrace->pebs && !quality->trace.queues.count) {
		quality->trace = found.trace;
		found.trace = (struct run_quality){ 0 };
	}
	return true;
}

bool recorded_samples_run(struct query *query, const struct sampler_options *options,
			  struct sample_sink sink, struct quality *quality, struct error *err)
{
	const struct trace *trace = session_trace(query->session);
	struct itrace itrace = { 0 };

	if (trace && trace->file) {
		/* They cannot be shared out by their records, so the first shard takes them all. */
		itrace.pebs = has_samples_in_trace(query) && query->shard.number <= 1;
		itrace.chains = itrace.adds_chains =
			options->stacks == STACKS_REPAIRED && trace->settings.has_branches &&
			trace->settings.has_tnt &&
			(itrace.pebs ||
			 session_records(query->session)->by_type[PERF_RECORD_SAMPLE]);
	}
	if (!itrace.adds_chains && !query_samples(query, options, sink, &quality->samples, err))
		return false;
	return !(itrace.pebs || itrace.adds_chains) ||
	       run_with_trace(query, &itrace, options, sink, quality, err);
}
