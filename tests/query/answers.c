#include "tests/query/answers.h"

#include <inttypes.h>

#include "base/cleanup.h"
#include "decoder/analysis/calltree/call_tree.h"
#include "decoder/analysis/calltree/children.h"
#include "decoder/analysis/latency/latency.h"
#include "decoder/analysis/tail/tail.h"
#include "decoder/analysis/timeline/slices.h"
#include "decoder/query/samples.h"

static void add_numbers(struct text *text, const char *label, const uint64_t *numbers, size_t count)
{
	text_add(text, label);
	for (size_t i = 0; i < count; i++)
		text_printf(text, " %" PRIu64, numbers[i]);
	text_add_char(text, '\n');
}

#define ADD_LINE(text, label, ...)                            \
	add_numbers(text, label, (uint64_t[]){ __VA_ARGS__ }, \
		    sizeof((uint64_t[]){ __VA_ARGS__ }) / sizeof(uint64_t))
/* For a struct whose members are all of 64 bits. */
#define ADD_STRUCT(text, label, value) \
	add_numbers(text, label, (const uint64_t *)&(value), sizeof(value) / sizeof(uint64_t))

static const char *name_of(const struct function *function)
{
	return function ? function_name(function) : "-";
}

static void add_gaps(struct text *text, const struct trace_quality *trace)
{
	ADD_LINE(text, "instructions", trace->counts.instructions_by_sync,
		 trace->counts.instructions_by_time);
	vector_for_each(gap, &trace->gaps)
		if (gap->time)
			ADD_LINE(text, "gap", gap->cause, gap->cpu, gap->tid, gap->time,
				 gap->offset, gap->ip);
}

/* An index counts the time that no function was given as a call tree does. */
static void add_quality(struct text *text, const struct quality *quality, bool is_of_tree)
{
	struct binary_list binaries = { 0 };

	add_gaps(text, &quality->trace.total);
	vector_for_each(queue, &quality->trace.queues) {
		struct trace_counts counts = *queue;

		if (!is_of_tree)
			counts.untimed_ticks = counts.untimed_instructions = 0;
		ADD_STRUCT(text, "queue", counts);
	}
	ADD_STRUCT(text, "repairs", quality->stacks);
	ADD_STRUCT(text, "samples", quality->samples);
	ADD_STRUCT(text, "sampled stacks", quality->sampled_stacks);
	ADD_LINE(text, "presumed", quality->trace.total.presumed.count);
	text->failed |= !quality_list_binaries(quality, &binaries);
	vector_for_each(use, &binaries)
		if (use->runs || use->samples)
			ADD_LINE(text, image_short_name(use->image), use->samples, use->has_hole,
				 use->mismatch);
	vector_deinit(&binaries);
}

static void add_rows(struct text *text, const struct profile *profile)
{
	vector_for_each(event, &profile->events)
		vector_for_each(row, &event->rows) {
			text_printf(text, "%d ", row->key.tid);
			ADD_STRUCT(text, name_of(row->key.function), row->counts);
		}
}

static const struct sort_order by_thread = { { SORT_TID, SORT_DSO, SORT_SYMBOL }, 3 };

/* The order of the rows does not count, since that of the children is another. */
static void add_own_costs(struct text *text, const struct profile *profile)
{
	vector_for_each(event, &profile->events) {
		uint64_t sum = 0;

		vector_for_each(row, &event->rows)
			sum += hash_combine(hash_string(name_of(row->key.function)), row->key.tid) *
			       row->counts.self;
		ADD_LINE(text, event->name, event->total.self, sum);
	}
	add_gaps(text, &profile->quality.trace.total);
	ADD_STRUCT(text, "samples", profile->quality.samples);
}

static bool flat(struct query *query, struct text *text, struct error *err)
{
	AUTO(profile_deinit) struct profile profile;

	if (!profile_init(&profile, query, &by_thread, err))
		return false;
	if (text)
		add_own_costs(text, &profile);
	return true;
}

/* A flat profile with no index starts from a guess, but the children are decoded from the start. */
static bool flat_from_start(struct query *query, struct text *text, struct error *err)
{
	AUTO(profile_deinit) struct profile profile;

	if (!profile_init_with_children(&profile, query, &by_thread, err))
		return false;
	add_own_costs(text, &profile);
	return true;
}

static bool children(struct query *query, struct text *text, struct error *err)
{
	static const struct sort_order order = { { SORT_DSO, SORT_SYMBOL }, 2 };
	AUTO(profile_deinit) struct profile profile;

	if (!profile_init_with_children(&profile, query, &order, err))
		return false;
	if (text) {
		add_rows(text, &profile);
		add_quality(text, &profile.quality, true);
	}
	return true;
}

static bool add_forest(struct query *query, const struct call_tree_options *options,
		       struct text *text, struct error *err)
{
	AUTO(call_forest_deinit) struct call_forest forest;

	if (!call_forest_init(&forest, query, options, err))
		return false;
	if (!text)
		return true;
	vector_for_each(tree, &forest.trees)
		vector_for_each(node, &tree->nodes) {
			const struct source_frame *line = call_node_line(tree, node);

			ADD_LINE(text, name_of(node->function),
				 tree->cpu_tasks.items[node->cpu_task].tid, node->depth, node->link,
				 tree->places ? (line ? line->line : 0) : node->site,
				 node->self.count, node->self.ticks, node->self.samples,
				 node->calls, node->entries, node->inferred);
		}
	add_quality(text, &forest.quality, !forest.places);
	return true;
}

static bool tree(struct query *query, struct text *text, struct error *err)
{
	return add_forest(query, &(struct call_tree_options){ by_thread, .by_site = true }, text,
			  err);
}

static bool elapsed(struct query *query, struct text *text, struct error *err)
{
	struct call_tree_options options = { by_thread, .by_site = true };

	/* Samples alone may not tell of waits, and then there is no answer to compare. */
	options.order.weight = query_wanted_trace(query) ? WEIGHT_ELAPSED : WEIGHT_DEFAULT;
	return add_forest(query, &options, text, err);
}

static bool tree_by_line(struct query *query, struct text *text, struct error *err)
{
	struct call_tree_options options = { { { SORT_SYMBOL, SORT_SRCLINE }, 2 } };

	return add_forest(query, &options, text, err);
}

static bool add_latency(struct query *query, size_t slow_calls, struct text *text,
			struct error *err)
{
	AUTO(latency_deinit) struct latency latency;

	if (!latency_init(&latency, query,
			  &(struct latency_options){ .most_slow_calls = slow_calls }, err))
		return false;
	if (!text)
		return true;
	vector_for_each(row, &latency.functions) {
		ADD_LINE(text, name_of(row->function), row->calls, row->total, row->off_cpu,
			 row->p50, row->p99, row->max, row->across_gaps, row->unfinished);
		vector_for_each(slow, &row->slowest)
			ADD_LINE(text, "slow", slow->call.start, slow->call.duration,
				 slow->call.off_cpu, slow->call.instructions,
				 slow->call.cpu_task.tid, slow->call.window_start,
				 slow->parts.count);
		vector_for_each(cause, &row->causes)
			ADD_LINE(text, "cause", cause->kind, cause->calls, cause->excess,
				 cause->calls_that_do);
	}
	add_quality(text, &latency.quality, false);
	return true;
}

static bool latency(struct query *query, struct text *text, struct error *err)
{
	return add_latency(query, 0, text, err);
}

static bool slow_calls(struct query *query, struct text *text, struct error *err)
{
	return add_latency(query, 2, text, err);
}

static bool tail(struct query *query, struct text *text, struct error *err)
{
	AUTO(tail_deinit) struct tail ends;

	if (!tail_init(&ends, query, TAIL_LINES_BY_DEFAULT, err))
		return false;
	if (!text)
		return true;
	vector_for_each(end, &ends.threads) {
		ADD_LINE(text, end_reason_name(end->reason), end->id.thread, end->time, end->depth);
		vector_for_each(frame, &end->frames)
			ADD_LINE(text, name_of(frame->function), frame->place.offset,
				 frame->is_inferred);
		vector_for_each(line, &end->lines)
			ADD_LINE(text, name_of(line->function), line->offset, line->repeat.times);
	}
	return true;
}

static int by_thread_id(const void *left, const void *right)
{
	const struct slice_thread *a = left, *b = right;

	return COMPARE(a->id.thread, b->id.thread);
}

static bool slices(struct query *query, struct text *text, struct error *err)
{
	AUTO(slice_set_deinit) struct slice_set set;

	if (!slice_set_init(&set, query, (struct slice_options){ .most = 1 << 20 }, err))
		return false;
	if (!text)
		return true;
	vector_sort(&set.threads, by_thread_id);
	vector_for_each(thread, &set.threads)
		vector_for_each(slice, &thread->slices)
			ADD_LINE(text, slice_is_function(slice) ? name_of(slice->function) : "-",
				 thread->cpu_task.tid, slice->start, slice->end, slice->kind,
				 slice->is_inferred, slice->start_is_unseen, slice->end_is_unseen,
				 slice->is_resumed);
	add_quality(text, &set.quality, false);
	return true;
}

static bool add_sample(void *context, const struct sample *sample, struct error *err)
{
	struct text *text = context;

	if (!text)
		return true;
	text_printf(text, "%" PRIu64 " %d %d %" PRIu64 " %u %" PRIx64, sample->time, sample->cpu,
		    sample->task->tid, sample->period, sample->trace ? sample->trace->depth : 0,
		    sample->ip.address);
	for (size_t i = 0; sample->stack && i < sample->stack->count; i++)
		text_printf(text, " %" PRIx64 "/%d", sample->stack->frames[i].place.address,
			    sample->stack->frames[i].origin);
	text_add_char(text, '\n');
	return true;
}

static bool samples(struct query *query, struct text *text, struct error *err)
{
	const struct trace *trace = session_trace(query->session);
	struct itrace itrace = { 0 };
	AUTO(quality_deinit) struct quality quality = { query };
	AUTO(synth_config_deinit) struct synth_config config = { 0 };
	struct sample_request request = {
		.recorded.stacks = STACKS_REPAIRED,
		.sink.samples = { add_sample, text },
		.lists_all = true,
		.traced = { trace ? &config : NULL, &query->windows, .wants_depth = true },
		.repairs_stacks = true,
	};

	if (!itrace_parse(&itrace, "i257ig", err) ||
	    (trace && !synth_config_init(&config, trace, &itrace, err)) ||
	    !query_samples(query, &request, &quality, err))
		return false;
	if (text)
		add_quality(text, &quality, false);
	return true;
}

const struct analysis analyses[] = {
	{ "children", children },
	{ "flat", flat, &(const struct analysis){ "flat", flat_from_start } },
	{ "tree", tree },
	{ "elapsed", elapsed },
	{ "lines", tree_by_line },
	{ "latency", latency },
	{ "slow", slow_calls },
	{ "slices", slices },
	{ "tail", tail },
	{ "samples", samples },
	{ 0 },
};

bool ask(struct session *session, const struct analysis *analysis, const struct time_filter *times,
	 struct progress_hook progress, struct text *text)
{
	struct filter filter = { .time = *times };
	struct query_options options = { &filter, .progress = progress };
	AUTO(query_deinit) struct query query;
	struct error err;

	if (query_init(&query, session, &options, &err) && analysis->answer(&query, text, &err))
		return true;
	if (text)
		text_printf(text, "error: %s\n", err.message);
	return err.code != ERROR_CANCELLED;
}
