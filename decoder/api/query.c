/* Queries, and their options. */
#include "decoder/analysis/memory/options.h"
#include "decoder/api/api.h"
#include "decoder/image/dwarf/inlined.h"

#define SETTING(field) offsetof(struct query_settings, field)

static const struct option_row source_rows[] = { { "source-dir", 0, "DIR", option_set_folder },
						 { 0 } };
static const struct option_group source_group = { .rows = source_rows };

const struct option_use query_settings_options[] = {
	{ &filter_group, SETTING(filter) },
	{ &sort_group, SETTING(order), "sort" },
	{ &access_sort_group, SETTING(order) },
	{ &stack_group, SETTING(stacks), "tree call-graph" },
	{ &itrace_group, SETTING(script) },
	{ &export_options_group, SETTING(export), "inline own-code" },
	{ &latency_group, SETTING(latency) },
	{ &source_group, SETTING(source_folder) },
	{ 0 },
};

int ptd_query_new(ptd_recording *recording, ptd_query **query)
{
	if (query)
		*query = NULL;
	if (!recording || !query)
		return PTD_ERR_ARGUMENT;
	if (!(*query = calloc(1, sizeof(**query))))
		return PTD_ERR_NO_MEMORY;
	(*query)->recording = recording;
	return PTD_OK;
}

void ptd_query_free(ptd_query *query)
{
	if (!query)
		return;
	last_answer_deinit(&query->last_answer);
	options_deinit(query_settings_options, &query->settings);
	arena_deinit(&query->strings);
	free(query);
}

/* Ends a call that was to change the settings. */
static int settle(ptd_query *query, bool is_set, const struct error *err)
{
	query->is_spoiled = !is_set;
	return api_report(&query->error, is_set ? NULL : err);
}

/* Why the settings cannot change, or PTD_OK. Workers read them while a callback runs. */
static int refusal(ptd_query *query)
{
	struct error err;

	if (!query || query->is_spoiled)
		return query ? query->error.code : PTD_ERR_ARGUMENT;
	if (!query->is_answering)
		return PTD_OK;
	error_format(&err, ERROR_ARGUMENT, "a query cannot change while it is being answered");
	return settle(query, false, &err);
}

int ptd_query_set(ptd_query *query, const char *option, const char *value)
{
	struct ptd_option named = { option ? option : "", value };
	struct error err;

	return refusal(query)
		       ?: settle(query,
				 IN_LOCALE(query->recording->locale,
					   api_set_option(query_settings_options, &query->settings,
							  &query->strings, named, &err)),
				 &err);
}

static bool set_window(struct time_filter *filter, struct time_request window, struct error *err)
{
	if (window.start > window.stop)
		return error_set(err, ERROR_ARGUMENT, "the window of time ends before it begins");
	filter->count = 0;
	return (window.start == 0 && window.stop == UINT64_MAX) || vector_push(filter, window) ||
	       error_no_memory(err);
}

int ptd_query_time(ptd_query *query, uint64_t first_ns, uint64_t last_ns)
{
	struct time_request window = { first_ns, last_ns };
	struct error err;

	return refusal(query)
		       ?: settle(query, set_window(&query->settings.filter.time, window, &err),
				 &err);
}

/* NULL after a failure. */
static const struct function *function_of(const ptd_query *query, uint32_t id, struct error *err)
{
	const struct function_ids *known = &query->recording->ids.functions;

	if (id != PTD_NO_FUNCTION && id < known->entries.count)
		return known->entries.items[id].key.function;
	error_format(err, ERROR_ARGUMENT, "%u is not the id of a known function", id);
	return NULL;
}

static bool set_function(ptd_query *query, const char *option, uint32_t id, struct error *err)
{
	const struct function *function = function_of(query, id, err);
	struct query_settings *settings = &query->settings;
	struct name_set *symbols = &settings->filter.symbols;

	if (!function)
		return false;

	const char *name = function_linkage_name(function); /* for messages */

	settings->order.inlines |= function_is_inlined(function);
	if (string_equal(option, "symbols")) {
		name_set_deinit(symbols);
		*symbols = (struct name_set){ 0 };
		return name_set_add_function(symbols, name, function, err);
	}
	if (!string_equal(option, "callers") && !string_equal(option, "callees"))
		return error_set(err, ERROR_ARGUMENT, "the option '%s' takes no function", option);
	*(string_equal(option, "callers") ? &settings->stacks.callers : &settings->stacks.callees) =
		name;
	settings->stacks.meant_name = name;
	settings->stacks.meant = function;
	return true;
}

int ptd_query_function(ptd_query *query, const char *option, uint32_t function)
{
	struct error err;

	return refusal(query)
		       ?: settle(query, set_function(query, option ?: "", function, &err), &err);
}

static bool set_call(ptd_query *query, const struct ptd_one_call *call, struct error *err)
{
	const struct thread_ids *threads = &query->recording->ids.threads;

	if (!call) {
		query->settings.call.function = NULL;
		return true;
	}
	if (call->thread >= threads->entries.count || call->start_ns > call->end_ns)
		return error_set(err, ERROR_ARGUMENT,
				 "the call's thread is unknown, or it ends before it begins");
	query->settings.call = (struct call_description){
		threads->entries.items[call->thread].key,
		function_of(query, call->function, err),
		{ call->start_ns, call->end_ns },
		call->instructions,
		call->earlier,
		call->is_by_entry,
		call->entry,
	};
	return query->settings.call.function;
}

int ptd_query_call(ptd_query *query, const struct ptd_one_call *call)
{
	struct error err;

	return refusal(query) ?: settle(query, set_call(query, call, &err), &err);
}

static bool give_windows(struct question *question, struct error *err)
{
	vector_for_each(each, &question->query.windows) {
		struct ptd_window window = { each->first, each->last };

		if (!question_give(question, &window, sizeof(window), err))
			return false;
	}
	return true;
}

int ptd_windows(ptd_query *query, size_t window_size, ptd_batch_fn *take, void *context)
{
	return question_ask(query,
			    (struct request){ give_windows, true, window_size, take, context });
}

void ptd_query_progress(ptd_query *query, ptd_progress_fn *tell, void *context)
{
	if (!query)
		return;
	query->tell_progress = tell;
	query->progress_context = context;
}

void ptd_cancel(ptd_query *query)
{
	if (!query)
		return;
	query->is_cancelled = true;
	query->must_stop = true;
}

const struct ptd_error *ptd_query_error(const ptd_query *query)
{
	return query ? &query->error : NULL;
}
