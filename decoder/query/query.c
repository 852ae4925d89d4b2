#include "decoder/query/query.h"

#include "decoder/query/function_search.h"
#include "decoder/query/index.h"
#include "decoder/query/session_parts.h"

static bool add_matcher(struct query *query)
{
	struct filter *filter = &query->with_matcher;

	*filter = *query->filter;
	filter->matcher = name_matcher_create(&filter->symbols, query_binaries(query, filter));
	query->filter = filter;
	return filter->matcher;
}

bool query_init(struct query *query, struct session *session, const struct query_options *options,
		struct error *err)
{
	const struct time_filter *times = &options->filter->time;
	const struct trace *trace = session_trace(session);

	*query = (struct query){ session, options->filter, .shard = options->shard,
				 .progress = options->progress };
	session_forget_doubts(session);
	if (!name_set_is_empty(&options->filter->symbols) && !add_matcher(query))
		return error_no_memory(err);
	if (!times->count)
		return true;

	struct time_window span = options->shares_include_sideband
					  ? session_span_with_sideband(session)
					  : session_time_span(session);

	if (trace ? !trace->settings.timed : !span.last)
		return error_set(err, ERROR_NO_DATA,
				 "%s: --time needs a recording with times; record with --timestamp",
				 session_name(session));
	return time_windows_init(&query->windows, times, span, session_time_span(session).first,
				 err) ||
	       error_wrap(err, "%s", session_name(session));
}

void query_deinit(struct query *query)
{
	name_matcher_destroy(query->with_matcher.matcher);
	time_windows_deinit(&query->windows);
}

bool query_fail(const struct query *query, struct error *err)
{
	return progress_hook_check(&query->progress, err) && error_no_memory(err);
}

const char *query_wanted_trace(const struct query *query)
{
	const struct trace *trace = session_trace(query->session);

	if (!trace || !trace->settings.has_branches)
		return NULL;

	const char *name = trace->settings.event ? trace->settings.event->name : "intel_pt";

	return filter_passes_event(query->filter, name) ? name : NULL;
}

/*
 * A shard starts from what it can find out by itself, which is then checked. So does a run that has
 * no checkpoint while the index is being built, as the last known state may lie far back.
 */
static const struct chunk_index *chunk_index_of(const struct query *query, bool has_checkpoint)
{
	const struct index *index = session_parts(query->session)->index;

	return index && (index->is_whole || has_checkpoint) && !query->shard.count ? &index->chunks
										   : NULL;
}

bool query_count_blocks(struct query *query, struct block_counts_sink *sink,
			struct run_quality *quality, struct error *err)
{
	struct session *session = query->session;
	struct count_options options = { &query->windows, session_options(session)->chunk_size,
					 query->progress, query->shard,
					 chunk_index_of(query, false) };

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

	options.chunk_size = session_options(session)->chunk_size ?: options.chunk_size;
	options.index = chunk_index_of(query, options.starts);
	options.decoding.progress = query->progress;
	return trace_run_create(session_trace(session), session_pool(session), &options, err);
}
