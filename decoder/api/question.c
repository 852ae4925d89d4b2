/* What all questions have in common: one at a time, stopping, and giving items in batches. */
#include "decoder/api/api.h"

static bool tell_progress(void *context, uint64_t done, uint64_t total)
{
	const struct question *question = context;
	const ptd_query *asker = question->asker;
	ptd_recording *recording = asker->recording;
	uint64_t asked = recording->asked_questions;
	bool lacked_ids = question->ids->failed;

	if (!asker->tell_progress)
		return true;
	recording->is_busy = false;

	int stops = IN_LOCALE(question->callers_locale,
			      asker->tell_progress(asker->progress_context, done, total));

	recording->is_busy = true;
	question->ids->failed = lacked_ids;
	if (recording->asked_questions != asked)
		session_forget_doubts(recording->session);
	return !stops;
}

bool question_flush(struct question *question, struct error *err)
{
	const struct request *request = &question->request;

	if (!session_check(question->query.session, err) ||
	    !progress_hook_check(&question->query.progress, err))
		return false;
	if (question->ids->failed || question->writer.text.failed)
		return error_no_memory(err);
	if (question->count &&
	    IN_LOCALE(question->callers_locale,
		      request->take(request->context, question->items, question->count)))
		question->asker->must_stop = true;
	question->given += question->count;
	question->count = 0;
	arena_reset(&question->parts);
	return progress_hook_check(&question->query.progress, err);
}

static bool make_room(struct question *question, struct error *err)
{
	const struct request *request = &question->request;

	if (!request->take)
		return error_set(err, ERROR_ARGUMENT, "no callback is given");
	if (!api_is_size(request->item_size))
		return error_set(err, ERROR_ARGUMENT, "%zu is not the size of a struct",
				 request->item_size);
	return (question->items = malloc(BATCH_ITEMS * request->item_size)) || error_no_memory(err);
}

static bool answer(struct question *question, struct error *err)
{
	ptd_query *asker = question->asker;
	struct session *session = asker->recording->session;
	struct query_options options = {
		.filter = &question->settings.filter,
		.shares_include_sideband = question->request.shares_include_sideband,
		.progress = { tell_progress, question, &asker->must_stop },
	};
	const struct call_description *call = &question->settings.call;
	bool has_call = question->request.takes_call && call->function;
	struct time_window around = call_description_window(call, session);
	struct time_request window = { around.first, around.last };

	if (has_call)
		question->settings.filter.time =
			(struct time_filter){ .items = &window, .count = 1 };

	/* In this order, no ptd_cancel() on another thread is lost. */
	asker->must_stop = false;
	if (asker->is_cancelled)
		asker->must_stop = true;
	if (asker->recording->open_questions == 1)
		session_recover(session);
	question->ids->failed = false;

	bool is_answered = (!question->request.gives_items || make_room(question, err)) &&
			   progress_hook_check(&options.progress, err) &&
			   options_finish(query_settings_options, &question->settings, err) &&
			   query_init(&question->query, session, &options, err) &&
			   (!has_call || query_keep_to_call(&question->query, call, err)) &&
			   question->request.answer(question, err) && question_flush(question, err);

	if (question->writer.text.failed)
		error_format_no_memory(err);
	text_deinit(&question->writer.text);
	query_deinit(&question->query);
	arena_deinit(&question->parts);
	free(question->items);
	return session_check(session, err) && is_answered;
}

int question_ask(ptd_query *query, struct request request)
{
	struct error err;

	if (!query)
		return PTD_ERR_ARGUMENT;
	if (!query->is_answering)
		last_answer_deinit(&query->last_answer);
	if (query->is_spoiled)
		return query->error.code;

	ptd_recording *recording = query->recording;
	struct question question = { request,
				     query,
				     &recording->ids,
				     uselocale(NULL),
				     query->settings,
				     .writer = { .warn = last_answer_take_warning,
						 .take_quality = last_answer_take_quality } };

	question.settings.order.weight = question.settings.export.weight;
	question.settings.export.inlines = question.settings.order.inlines;
	question.settings.export.own_code = question.settings.order.own_code;
	if (request.ignores_filters)
		question.settings.filter = (struct filter){ 0 };
	if (query->is_answering || atomic_exchange(&recording->is_busy, true)) {
		error_format(&err, ERROR_ARGUMENT,
			     "the recording is busy with another question; open it a second time");
		return api_report(&query->error, &err);
	}
	query->is_answering = true;
	recording->open_questions++;
	recording->asked_questions++;

	bool is_answered = IN_LOCALE(recording->locale, answer(&question, &err));

	query->is_answering = false;
	recording->open_questions--;
	recording->is_busy = false;
	if (query->is_spoiled) /* by a callback */
		return query->error.code;
	if (is_answered || err.code != ERROR_CANCELLED || query->is_cancelled)
		return api_report(&query->error, is_answered ? NULL : &err);
	query->error = (struct ptd_error){ PTD_ERR_STOPPED, "stopped by a callback" };
	return PTD_ERR_STOPPED;
}

static bool build_index(struct question *question, struct error *err)
{
	return query_build_index(&question->query, err);
}

int ptd_index(ptd_query *query)
{
	return question_ask(query, (struct request){ build_index, .ignores_filters = true });
}
