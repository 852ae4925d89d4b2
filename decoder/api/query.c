/* Queries, and what all questions have in common. */
#include "decoder/api/api.h"

static bool set_itrace(void *values, const char *letters, struct error *err)
{
	struct query_settings *settings = values;

	settings->has_itrace = true;
	return itrace_parse(&settings->itrace, letters ? letters : ITRACE_DEFAULT, err);
}

#define SETTING(field) offsetof(struct query_settings, field)

static const struct option_row sample_rows[] = {
	{ "itrace", 0, "[=LETTERS]", set_itrace },
	{ "no-itrace", 0, NULL, option_set_true, SETTING(no_itrace) },
	{ 0 },
};

static const struct option_group sample_group = { .rows = sample_rows };

static const struct option_use query_options[] = {
	{ &filter_group, SETTING(filter) },
	{ &sort_group, SETTING(order) },
	{ &stack_group, SETTING(stacks), "tree call-graph" },
	{ &sample_group, 0 },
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
	vector_deinit(&query->totals);
	options_deinit(query_options, &query->settings);
	arena_deinit(&query->strings);
	free(query);
}

static int succeed(ptd_query *query)
{
	query->error = (struct ptd_error){ PTD_OK };
	return PTD_OK;
}

static int spoil(ptd_query *query, const struct error *err)
{
	query->is_spoiled = true;
	return api_fail(&query->error, err);
}

/* Why a call cannot begin, or PTD_OK. */
static int refusal(ptd_query *query)
{
	if (!query)
		return PTD_ERR_ARGUMENT;
	return query->is_spoiled ? query->error.code : PTD_OK;
}

/* Workers read the settings, so a callback must leave them alone. */
static bool check_idle(const ptd_query *query, struct error *err)
{
	return !query->is_answering ||
	       error_set(err, ERROR_ARGUMENT, "a query cannot change while it is being answered");
}

int ptd_query_set(ptd_query *query, const char *option, const char *value)
{
	struct ptd_option named = { option ? option : "", value };
	struct error err;

	if (refusal(query))
		return refusal(query);
	if (!check_idle(query, &err) ||
	    !IN_LOCALE(query->recording->locale, api_set_option(query_options, &query->settings,
								&query->strings, named, &err)))
		return spoil(query, &err);
	return succeed(query);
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

	if (refusal(query))
		return refusal(query);
	if (!check_idle(query, &err) || !set_window(&query->settings.filter.time, window, &err))
		return spoil(query, &err);
	return succeed(query);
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

static bool tell_progress(void *context, uint64_t done, uint64_t total)
{
	const struct question *question = context;
	const ptd_query *asker = question->asker;

	return !asker->tell_progress ||
	       !IN_LOCALE(question->callers_locale,
			  asker->tell_progress(asker->progress_context, done, total));
}

bool question_flush(struct question *question, struct error *err)
{
	struct batch *batch = &question->batch;

	if (!session_check(question->query.session, err))
		return false;
	if (question->ids->failed)
		return error_no_memory(err);
	if (!progress_hook_check(&question->query.progress, err))
		return false;
	if (batch->count && IN_LOCALE(question->callers_locale,
				      batch->take(batch->context, batch->items, batch->count)))
		question->asker->must_stop = true;
	batch->count = 0;
	arena_reset(&batch->parts);
	return progress_hook_check(&question->query.progress, err);
}

bool question_conclude(struct question *question, const struct quality *quality, struct error *err)
{
	return !quality_trace_failed(quality) || quality->samples.samples ||
	       error_set(err, ERROR_NO_DATA, "%s: none of the trace could be followed",
			 session_name(question->query.session));
}

static bool begin_batch(struct question *question, const struct batch *batch, struct error *err)
{
	if (!batch->take)
		return error_set(err, ERROR_ARGUMENT, "no callback is given");
	if (!api_is_size(batch->item_size))
		return error_set(err, ERROR_ARGUMENT, "%zu is not the size of a struct",
				 batch->item_size);
	question->batch = *batch;
	return (question->batch.items = calloc(BATCH_ITEMS, batch->item_size)) ||
	       error_no_memory(err);
}

static bool begin_question(struct question *question, struct error *err)
{
	ptd_query *asker = question->asker;
	struct query_options options = {
		.filter = &question->settings.filter,
		.progress = { tell_progress, question, &asker->must_stop },
	};

	/* In this order, no ptd_cancel() on another thread is lost. */
	asker->must_stop = false;
	if (asker->is_cancelled)
		asker->must_stop = true;
	asker->totals.count = 0;
	session_recover(asker->recording->session);
	question->ids->failed = false;
	return progress_hook_check(&options.progress, err) &&
	       options_finish(query_options, &question->settings, err) &&
	       query_init(&question->query, asker->recording->session, &options, err);
}

static void question_deinit(struct question *question)
{
	query_deinit(&question->query);
	arena_deinit(&question->batch.parts);
	free(question->batch.items);
}

int question_ask(ptd_query *query, const struct batch *batch, const void *arguments,
		 bool (*answer)(struct question *question, struct error *err))
{
	struct error err;

	if (refusal(query))
		return refusal(query);
	if (atomic_exchange(&query->recording->is_busy, true)) {
		error_format(&err, ERROR_ARGUMENT,
			     "the recording is busy with another question; open it a second time");
		return api_fail(&query->error, &err);
	}
	query->is_answering = true;

	struct question question = { query, &query->recording->ids, uselocale(NULL),
				     query->settings, .arguments = arguments };
	bool answered =
		IN_LOCALE(query->recording->locale,
			  (!batch || begin_batch(&question, batch, &err)) &&
				  begin_question(&question, &err) && answer(&question, &err) &&
				  question_flush(&question, &err));

	answered &= session_check(query->recording->session, &err);
	question_deinit(&question);
	query->is_answering = false;
	query->recording->is_busy = false;
	if (query->is_spoiled)
		return query->error.code;
	if (answered)
		return succeed(query);
	if (err.code != ERROR_CANCELLED || query->is_cancelled)
		return api_fail(&query->error, &err);
	query->error = (struct ptd_error){ PTD_ERR_STOPPED, "stopped by a callback" };
	return PTD_ERR_STOPPED;
}

static bool build_index(struct question *question, struct error *err)
{
	return query_build_index(&question->query, err);
}

int ptd_index(ptd_query *query)
{
	return question_ask(query, NULL, NULL, build_index);
}
