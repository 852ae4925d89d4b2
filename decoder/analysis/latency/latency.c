#include "base/cleanup.h"
#include "decoder/analysis/latency/stopwatch.h"
#include "decoder/query/function_search.h"

/* Differences that are smaller tell nothing, even where they are exact. */
enum { FINEST_NS = 20, FINEST_INSTRUCTIONS = 5 };

static int longest_first(const void *left, const void *right)
{
	const struct function_latency *a = left, *b = right;

	if (a->total != b->total)
		return COMPARE(b->total, a->total);
	return a->calls != b->calls ? COMPARE(b->calls, a->calls)
				    : latency_compare_functions(a->function, b->function);
}

static bool check_trace(const struct query *query, enum latency_measure measure, struct error *err)
{
	const char *name = session_name(query->session);

	if (!query_wanted_trace(query))
		return error_set(
			err, ERROR_NO_DATA,
			"%s: latencies need an Intel PT trace of branches, and samples will not do; record with -e intel_pt//u",
			name);
	if (measure != MEASURE_INSTRUCTIONS &&
	    !trace_settings_clock(&session_trace(query->session)->settings))
		return error_set(
			err, ERROR_NO_DATA,
			"%s: the trace has no times; rank calls with --by instructions, or record with -e intel_pt/cyc/u, and without --per-thread or tsc=0",
			name);
	return true;
}

static uint64_t resolution_of(const struct trace_settings *settings, enum latency_measure measure)
{
	if (measure == MEASURE_INSTRUCTIONS)
		return FINEST_INSTRUCTIONS;
	return settings->has_cyc ? FINEST_NS : trace_settings_resolution_ns(settings);
}

static bool find_causes(struct timed_function *timed, const struct sites *sites,
			const struct query *query)
{
	struct function_latency *result = &timed->durations.result;
	struct examples *examples = &timed->examples;
	struct cause_options options = {
		.function = result->function,
		.own = &query->filter->own,
		.resolution =
			resolution_of(&session_trace(query->session)->settings, examples->measure),
		.median = examples->measure == timed->durations.measure ? &result->p50 : NULL,
		.progress = query->progress,
	};

	examples_finish(examples);
	if (!causes_init(&result->causes, sites, examples, &options))
		return false;
	vector_for_each(slow, &result->slowest)
		vector_for_each(explained, &result->causes.slow)
			if (explained->cause != SIZE_MAX &&
			    call_is_same(&explained->call, &slow->call))
				slow->cause = &result->causes.items[explained->cause];
	return true;
}

static bool time_calls(struct latency *latency, struct query *query, struct error *err)
{
	AUTO(stopwatch_deinit) struct stopwatch watch;

	if (!stopwatch_run(&watch, query, &latency->options, &latency->quality, err))
		return false;
	if (!vector_reserve(&latency->functions, watch.functions.count))
		return error_no_memory(err);
	latency->has_causes = stopwatch_has_examples(&watch);
	vector_for_each(timed, &watch.functions) {
		struct function_latency *result = &timed->durations.result;

		if (!durations_finish(&timed->durations) ||
		    (latency->has_causes && !find_causes(timed, &watch.recorder.sites, query)))
			return query_fail(query, err);
		latency->functions.items[latency->functions.count++] = *result;
		*result = (struct function_latency){ 0 };
	}
	vector_sort(&latency->functions, longest_first);
	return true;
}

static bool explain_several(const struct latency *latency, struct error *err)
{
	const struct function *functions[MOST_FUNCTIONS_WITH_CAUSES];
	size_t count = MIN(latency->functions.count, ARRAY_SIZE(functions));

	for (size_t i = 0; i < count; i++)
		functions[i] = latency->functions.items[i].function;
	explain_several_functions(functions, count, err);
	return error_wrap(err, "%s: --explain", session_name(latency->quality.query->session));
}

static bool explain(struct latency *latency, struct query *query, struct error *err)
{
	const struct function_latency *function = latency->functions.items;
	uint64_t rank = latency->options.explain;

	if (latency->functions.count > 1)
		return explain_several(latency, err);
	if (rank > function->slowest.count)
		return error_set(
			err, ERROR_NO_DATA,
			"%s: --explain: only %zu of the calls could be measured; give a rank up to that",
			session_name(query->session), function->slowest.count);
	latency->explanation.calls[SLOW_SIDE] = function->slowest.items[rank - 1].call;
	latency->explanation.calls[TYPICAL_SIDE] = function->causes.typical;
	return explanation_find(&latency->explanation, query, function->function,
				latency->options.inlines, err);
}

bool latency_init(struct latency *latency, struct query *query,
		  const struct latency_options *options, struct error *err)
{
	*latency = (struct latency){ *options, .quality.query = query };
	if (options->explain && name_set_is_empty(&query->filter->symbols))
		return error_set(
			err, ERROR_ARGUMENT,
			"--explain is about the calls of one function; name it with --symbols");
	latency->options.most_slow_calls = MAX(options->most_slow_calls, options->explain);
	if (!check_trace(query, options->measure, err) || !time_calls(latency, query, err))
		return false;

	/* Following inlined calls takes longer, and needs the DWARF of all that ran. */
	if (!options->inlines && !name_matcher_has_used_all(query->filter->matcher)) {
		struct latency_options again = latency->options;

		again.inlines = true;
		latency_deinit(latency);
		*latency = (struct latency){ again, .quality.query = query };
		if (!time_calls(latency, query, err))
			return false;
	}

	const struct trace_settings *settings = &session_trace(query->session)->settings;

	latency->has_times = trace_settings_clock(settings);
	latency->has_cyc = settings->has_cyc;
	latency->allows_windows = settings->timed;
	return !options->explain || !latency->functions.count || explain(latency, query, err);
}

void latency_deinit(struct latency *latency)
{
	vector_for_each(function, &latency->functions)
		function_latency_deinit(function);
	vector_deinit(&latency->functions);
	explanation_deinit(&latency->explanation);
	quality_deinit(&latency->quality);
}
