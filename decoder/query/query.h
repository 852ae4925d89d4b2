/*
 * A query: the part of a session's recording that one question is about. Every analysis takes one.
 * It belongs to the session's thread, and what it hands out lives as long as the session.
 */
#pragma once

#include "decoder/query/session.h"
#include "decoder/queue/block_counts.h"
#include "decoder/samples/filter.h"
#include "decoder/stacks/stretch.h"

struct query_options {
	const struct filter *filter; /* borrowed */
	/* Percentages in its windows of time are of session_span_with_sideband(). */
	bool shares_include_sideband;
	struct shard shard;	       /* of the block counts and the samples */
	struct progress_hook progress; /* a query that it cancels fails, and the session goes on */
};

struct query {
	struct session *session;
	const struct filter *filter;
	struct time_windows windows; /* the filter's, resolved against the recording */
	struct shard shard;
	struct progress_hook progress;
	struct stretch stretch; /* with one, only replays may be used, and samples do not count */
	struct filter with_matcher; /* what `filter` points to if it names functions */
};

/* Call query_deinit() even after a failure. A zeroed query may be ended too. */
bool query_init(struct query *query, struct session *session, const struct query_options *options,
		struct error *err);
void query_deinit(struct query *query);

/* For a step that fails only if it is cancelled or memory runs out: says which. It is false. */
bool query_fail(const struct query *query, struct error *err);

/*
 * Decodes the whole recording once, so that later queries of the session take a time that goes by
 * their windows and not by where those lie. Of the query it uses only the progress hook.
 */
bool query_build_index(struct query *query, struct error *err);

/* The name of the trace's event, if it has branches and the filter lets it pass; or else NULL. */
const char *query_wanted_trace(const struct query *query);

/* These need a trace. */

/* Counts the blocks that lie in the windows. The other filters are the sink's to apply. */
bool query_count_blocks(struct query *query, struct block_counts_sink *sink,
			struct run_quality *quality, struct error *err);
/* Starts decoding into whole paths, for analyses that need the order. The caller ends the run. */
struct trace_run *query_start_run(struct query *query, struct run_options options,
				  struct error *err);
