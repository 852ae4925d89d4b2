#include "decoder/analysis/info/trace_events.h"

#include "base/cleanup.h"
#include "decoder/query/samples.h"

bool query_traces_only_events(const struct query *query)
{
	const struct trace *trace = session_trace(query->session);

	return trace && !(trace->settings.has_branches && trace->settings.has_tnt) &&
	       filter_passes_event(query->filter, trace->settings.event->name);
}

struct counter {
	const struct query *query;
	uint64_t count;
};

static bool take(void *context, const struct sample *sample, struct error *err)
{
	struct counter *counter = context;

	counter->count += sample->trace && sample->trace->kind != TRACED_CBR &&
			  sample->trace->kind != TRACED_PSB &&
			  query_passes_sample(counter->query, sample);
	return true;
}

bool trace_events_count(struct query *query, struct quality *quality, uint64_t *count,
			struct error *err)
{
	static const struct itrace itrace = { .ptwrites = true, .power = true, .events = true };
	struct counter counter = { query };
	AUTO(quality_deinit) struct quality found = { query };
	AUTO(synth_config_deinit) struct synth_config config;
	struct sample_request request = { .sink.samples = { take, &counter },
					  .lists_all = true,
					  .traced = { &config, &query->windows } };

	if (!synth_config_init(&config, session_trace(query->session), &itrace, err) ||
	    !query_samples(query, &request, &found, err))
		return false;
	if (!quality->trace.queues.count) {
		quality->trace = found.trace;
		found.trace = (struct run_quality){ 0 };
	}
	*count = counter.count;
	return true;
}
