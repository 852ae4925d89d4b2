#include "view/request.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/cleanup.h"
#include "base/lines.h"
#include "view/names.h"

const char *request_text(const struct request *request, const char *name)
{
	vector_for_each(parameter, &request->parameters)
		if (strcmp(parameter->name, name) == 0)
			return parameter->value ? parameter->value : "";
	return NULL;
}

/* Moves `*text` past the digits. */
static bool read_number(const char **text, uint64_t most, uint64_t *value)
{
	struct bytes digits = { (const uint8_t *)*text, strspn(*text, "0123456789") };

	*text += digits.size;
	return word_to_decimal(digits, value) && *value <= most;
}

bool request_number(struct request *request, const char *name, uint64_t most, uint64_t *value)
{
	const char *text = request_text(request, name);

	return !text || (read_number(&text, most, value) && !*text) ||
	       request_refuse(request, "'%s' must be a whole number from 0 to %" PRIu64, name,
			      most);
}

bool request_ids(struct request *request, const char *name, struct id_list *ids)
{
	for (const char *text = request_text(request, name); text && *text; text += *text == ',') {
		uint64_t id;

		if (!read_number(&text, UINT32_MAX, &id))
			return request_refuse(request, "'%s' must be a list such as 3,1,4", name);
		if (!vector_push(ids, (uint32_t)id))
			return error_no_memory(&request->error);
	}
	return true;
}

bool request_check(struct request *request, int status)
{
	const struct ptd_error *error = ptd_query_error(request->query);

	if (status == PTD_OK)
		return true;
	if (error && error->code == status)
		return error_from_library(&request->error, error);
	/* Looking up an id leaves no error in the query. */
	return status == PTD_ERR_NO_MEMORY ? error_no_memory(&request->error)
					   : request_refuse(request, "there is no such id");
}

bool request_pass(struct request *request, const char *name)
{
	const char *value = request_text(request, name);

	/* The library would read a list from that file. */
	if (value && strstr(value, "file://"))
		return request_refuse(request, "'%s' cannot name a file", name);
	return !value ||
	       request_check(request, ptd_query_set(request->query, name, *value ? value : NULL));
}

static void free_query(struct request *request)
{
	job_watch_query(&request->job, NULL);
	ptd_query_free(TAKE(request->query));
}

/* A list of the request takes the place of the command line's, to which it would else be added. */
static bool is_narrowed(const struct request *request, const char *option)
{
	const char *list = strcmp(option, "tid") == 0	? request_text(request, "threads")
			   : strcmp(option, "cpu") == 0 ? request_text(request, "cpus")
							: NULL;

	return list && *list;
}

static bool make_query(struct request *request, bool will_select)
{
	free_query(request);
	if (!request_check(request, ptd_query_new(request->recording, &request->query)))
		return false;
	job_watch_query(&request->job, request->query);
	vector_for_each(filter, &request->viewer->filters)
		if (!(will_select && is_narrowed(request, filter->name)) &&
		    !request_check(request,
				   ptd_query_set(request->query, filter->name, filter->value)))
			return false;
	return true;
}

bool request_new_query(struct request *request)
{
	return make_query(request, false);
}

static bool select_time(struct request *request)
{
	uint64_t first = request->info.first_ns, most = UINT64_MAX - first;
	bool has_end = request_text(request, "to");

	request->to = request->info.last_ns - first;
	if (!request_text(request, "from") && !has_end)
		return true;
	return request_number(request, "from", most, &request->from) &&
	       request_number(request, "to", most, &request->to) &&
	       request_check(request, ptd_query_time(request->query, first + request->from,
						     has_end ? first + request->to : UINT64_MAX));
}

static bool add_to_filter(struct request *request, const char *option, int64_t number)
{
	char value[24];

	snprintf(value, sizeof(value), "%" PRId64, number);
	return request_check(request, ptd_query_set(request->query, option, value));
}

bool request_select_threads(struct request *request, const uint32_t *ids, size_t count)
{
	struct ptd_thread thread;

	for (size_t i = 0; i < count; i++) {
		if (!request_check(request,
				   ptd_thread(request->recording, ids[i], &thread, sizeof(thread))))
			return false;
		/* No filter lets an unknown task pass, but the timeline also goes by ids. */
		if (thread.tid < 0)
			return request->job.urgency == URGENT ||
			       request_refuse(
				       request,
				       "an unknown thread cannot be selected; select its CPU");
	}
	for (size_t i = 0; i < count; i++) {
		ptd_thread(request->recording, ids[i], &thread, sizeof(thread));
		if (!add_to_filter(request, "tid", thread.tid))
			return false;
	}
	return true;
}

static bool select_tracks(struct request *request)
{
	AUTO(id_list_deinit) struct id_list threads = { 0 }, cpus = { 0 };

	if (!request_ids(request, "threads", &threads) || !request_ids(request, "cpus", &cpus) ||
	    !request_select_threads(request, threads.items, threads.count))
		return false;
	vector_for_each(cpu, &cpus)
		if (!add_to_filter(request, "cpu", *cpu))
			return false;
	return true;
}

void request_name_function(struct request *request, uint32_t id)
{
	request->json.text->failed |= !vector_push(&request->functions, id);
}

void request_name_thread(struct request *request, uint32_t id)
{
	request->json.text->failed |= !vector_push(&request->threads, id);
}

static void work(struct view_job *job)
{
	struct request *request = CONTAINER_OF(job, struct request, job);

	text_clear(request->json.text);
	request->json = json_into(request->json.text);
	request->is_answered = false;
	json_begin_object(&request->json, NULL);
	if ((job->urgency == NO_QUESTION ||
	     (make_query(request, true) && select_time(request) && select_tracks(request))) &&
	    request->answer(request)) {
		add_names(request);
		json_end_object(&request->json);
		request->is_answered =
			!request->json.text->failed || error_no_memory(&request->error);
	}
	free_query(request);
	vector_deinit(&request->functions);
	vector_deinit(&request->threads);
}

static void describe_error(const struct error *error, struct text *body)
{
	static const char *const codes[] = {
		[ERROR_NO_MEMORY] = "no-memory",     [ERROR_CANCELLED] = "cancelled",
		[ERROR_SYSTEM] = "system",	     [ERROR_BAD_INPUT] = "bad-input",
		[ERROR_UNSUPPORTED] = "unsupported", [ERROR_ARGUMENT] = "argument",
		[ERROR_NO_DATA] = "no-data",
	};
	struct json json = json_into(body);

	text_deinit(body);
	*body = (struct text){ 0 };
	json_begin_object(&json, NULL);
	json_begin_object(&json, "error");
	json_string(&json, "code", codes[error->code]);
	json_string(&json, "message", error->message);
	json_string(&json, "hint", error->hint);
	json_end_object(&json);
	json_end_object(&json);
}

bool request_run(struct request *request, struct text *body)
{
	request->recording = request->viewer->recording;
	request->info = request->viewer->info;
	request->json = json_into(body);
	request->job.work = work;
	request->job.pane = request_text(request, "pane");
	/* This stands if the job never gets its turn. */
	error_format(&request->error, ERROR_CANCELLED, "cancelled");
	if (request_number(request, "serial", UINT64_MAX, &request->job.serial)) {
		jobs_add(&request->viewer->jobs, &request->job);
		job_wait(&request->job);
	}
	if (!request->is_answered)
		describe_error(&request->error, body);
	return request->is_answered;
}
