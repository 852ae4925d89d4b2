#include "decoder/query/sample_stream.h"

#include "base/cleanup.h"
#include "decoder/query/index.h"
#include "decoder/stacks/sample_stacks.h"

enum { RECORDS_PER_PROGRESS = 1 << 8 };

struct stream {
	struct query *query;
	struct stream_sink sink;
	struct time_indexer time_indexer;
	struct trace_run *run;
	struct sample_stacks stacks;
	struct synth *synth;
	struct sampler *sampler;
	struct perf_reader *reader;
};

static void stream_deinit(struct stream *stream)
{
	perf_reader_destroy(stream->reader);
	sampler_destroy(stream->sampler);
	synth_destroy(stream->synth);
	sample_stacks_deinit(&stream->stacks);
	trace_run_destroy(stream->run);
}

static bool take_recorded(void *context, const struct sample *sample, struct error *err)
{
	struct stream *stream = context;
	struct sample_sink sink = stream->sink.trace.samples;

	if (!time_windows_contain(&stream->query->windows, sample->time))
		return true;
	if (stream->synth)
		return synth_pass_on(stream->synth, sample, err);
	return sink.take(sink.context, sample, err);
}

static bool needs_sample_stacks(const struct stream *stream, const struct stream_options *options)
{
	const struct synth_config *config = options->traced.config;
	const struct itrace *itrace = &config->itrace;

	return options->repairs_stacks && !itrace->quickness && config->trace->settings.has_tnt &&
	       (options->traced.wants_depth || itrace->chains || itrace->adds_chains ||
		(options->recorded.stacks == STACKS_REPAIRED && query_has_stacks(stream->query)));
}

static bool start_trace(struct stream *stream, const struct stream_options *options,
			struct error *err)
{
	struct synth_options traced = options->traced;
	const struct synth_config *config = traced.config;
	struct run_options run = { { MIN(config->itrace.quickness, WALK_PSBS), traced.windows } };

	if (needs_sample_stacks(stream, options)) {
		if (!sample_stacks_init(&stream->stacks, config->trace, config->itrace.chain_size,
					options->recorded.max_stack))
			return error_no_memory(err);
		traced.sample_stacks = &stream->stacks;
		stream->stacks.keeps_to_windows = options->keeps_to_windows;
		run.leads_up = !options->keeps_to_windows;

		const struct checkpoint *checkpoint =
			query_checkpoint(stream->query, traced.windows, ESTIMATE_MARGIN_NS);

		if (checkpoint && run.leads_up) {
			run.starts = checkpoint->starts.items;
			stack_tracker_resume(&stream->stacks.tracker, &checkpoint->stacks);
		}
	}
	if (synth_makes_batches(&traced, &stream->sink.trace)) {
		stream->time_indexer = time_indexer_for(config);
		run.summarizer = &stream->time_indexer.summarizer;
	}
	return (stream->run = query_start_run(stream->query, run, err)) &&
	       (stream->synth = synth_create(stream->run, &traced, stream->sink.trace, err));
}

static bool take_record(struct stream *stream, const struct perf_record *record, struct error *err)
{
	const struct stream_sink *sink = &stream->sink;

	return (!stream->synth || synth_reach(stream->synth, record, err)) &&
	       sampler_feed(stream->sampler, record, err) &&
	       (!sink->take_record || sink->take_record(sink->trace.samples.context, record, err));
}

/* If there is a run, that tells the progress. */
static bool show_progress(const struct stream *stream, struct error *err)
{
	const struct query *query = stream->query;

	if (stream->run)
		return progress_hook_check(&query->progress, err);
	return progress_hook_update(&query->progress, perf_reader_progress(stream->reader),
				    session_file(query->session)->size, err);
}

static bool read_records(struct stream *stream, const struct sampler_options *options,
			 struct error *err)
{
	const struct perf_file *file = session_file(stream->query->session);
	struct sample_sink sink = { take_recorded, stream };
	const struct perf_record *record;

	if (!(stream->reader = perf_reader_create(file, PERF_TIME_ORDER, err)) ||
	    !(stream->sampler = sampler_create(file, session_machine(stream->query->session),
					       options, sink, err)))
		return false;
	for (uint64_t count = 0; (record = perf_reader_next(stream->reader)); count++)
		if ((count % RECORDS_PER_PROGRESS == 0 && !show_progress(stream, err)) ||
		    !take_record(stream, record, err))
			return false;
	return perf_reader_check(stream->reader, err) && sampler_finish(stream->sampler, err);
}

bool sample_stream_run(struct query *query, const struct stream_options *options,
		       struct stream_sink sink, struct quality *quality, struct error *err)
{
	AUTO(stream_deinit) struct stream stream = { .query = query, .sink = sink };

	if (options->traced.config && !start_trace(&stream, options, err))
		return false;
	if (session_file(query->session) && !read_records(&stream, &options->recorded, err))
		return false;
	if (stream.sampler)
		quality->samples = *sampler_quality(stream.sampler);
	return !stream.synth || (synth_finish(stream.synth, err) &&
				 trace_run_quality(stream.run, &quality->trace, err));
}
