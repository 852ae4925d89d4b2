#include "decoder/query/query.h"

bool query_init(struct query *query, struct session *session, const struct query_options *options,
		struct error *err)
{
	const struct time_filter *times = &options->filter->time;
	const struct trace *trace = session_trace(session);

	*query = (struct query){ session, options->filter, .shard = options->shard,
				 .progress = options->progress };
	if (!times->count)
		return true;

	struct time_window span = options->shares_include_sideband
					  ? session_span_with_sideband(session)
					  : session_time_span(session);

	if (trace ? !trace->settings.timed : !span.last)
		return error_set(
			err, ERROR_NO_DATA,
			"%s: a window of time needs a recording with times; record with --timestamp",
			session_name(session));
	return time_windows_init(&query->windows, times, span, err);
}

void query_deinit(struct query *query)
{
	time_windows_deinit(&query->windows);
}

const char *query_wanted_trace(const struct query *query)
{
	const struct trace *trace = session_trace(query->session);

	if (!trace || !trace->settings.has_branches)
		return NULL;

	const char *name = trace->settings.event ? trace->settings.event->name : "intel_pt";

	return filter_passes_event(query->filter, name) ? name : NULL;
}

bool query_count_blocks(struct query *query, struct block_counts_sink *sink,
			struct run_quality *quality, struct error *err)
{
	struct session *session = query->session;
	struct count_options options = { &query->windows, session_options(session)->chunk_size,
					 query->progress, query->shard };

	if (!trace_count_blocks(session_trace(session), session_pool(session), &options, sink,
				quality, err))
		return error_wrap(err, "%s", session_name(session));
	session_doubt_contradicted(session, &quality->total);
	return true;
}

struct trace_run *query_start_run(struct query *query, struct run_options options,
				  struct error *err)
{
	struct session *session = query->session;

	options.chunk_size = session_options(session)->chunk_size;
	options.decoding.progress = query->progress;
	return trace_run_create(session_trace(session), session_pool(session), &options, err);
}

static bool keep_no_counts(struct block_counts_sink *sink, struct cpu_task *cpu_task)
{
	return false;
}

bool query_build_index(struct query *query, struct error *err)
{
	struct block_counts_sink sink = { .simplify = keep_no_counts };
	struct run_quality quality = { 0 };
	bool succeeded =
		!session_trace(query->session) || query_count_blocks(query, &sink, &quality, err);

	run_quality_deinit(&quality);
	return succeeded;
}
