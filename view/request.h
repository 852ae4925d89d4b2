/*
 * One request of the page, GET /TOKEN/api/NAME?PARAMETERS, while it is being answered.
 *
 * A function of view/requests/ reads the parameters, asks the library, and adds members to the JSON
 * object of the answer. If it returns false, the answer is the request's error instead.
 *
 * All requests take `from` and `to`, in nanoseconds since the recording's first and both included,
 * and the lists `threads` and `cpus`. With `pane` and `serial`, one cancels the older of its pane.
 */
#pragma once

#include "view/viewer.h"

struct id_list {
	VECTOR_OF(uint32_t);
};

static inline void id_list_deinit(struct id_list *ids)
{
	vector_deinit(ids);
}

struct request;

typedef bool request_answerer(struct request *request);

struct request {
	ptd_recording *recording;
	struct ptd_info info;
	uint64_t from, to; /* by default, of the whole recording */
	ptd_query *query;  /* with the command line's filters, and the request's */
	struct json json;
	struct error error;

	/* The rest belongs to the files of view/ itself. */
	struct viewer *viewer;
	struct given_options parameters;
	request_answerer *answer;
	struct view_job job;
	bool is_answered;
	struct id_list functions, threads; /* to be named */
};

/* The value of a parameter, or NULL if it is absent. */
const char *request_text(const struct request *request, const char *name);
/* These leave their result as it is if the parameter is absent. A list is like "3,1,4". */
bool request_number(struct request *request, const char *name, uint64_t most, uint64_t *value);
bool request_ids(struct request *request, const char *name, struct id_list *ids);
/* Sets the query's option of that name, if the parameter is there. An empty one is a flag. */
bool request_pass(struct request *request, const char *name);
/* Replaces the query by one that has only the command line's filters. */
bool request_new_query(struct request *request);
/* Adds their tids to the query's filter, as the parameter `threads` does. */
bool request_select_threads(struct request *request, const uint32_t *ids, size_t count);

/* A time of the library as the page counts it. */
static inline uint64_t request_time(const struct request *request, uint64_t ns)
{
	return ns - MIN(ns, request->info.first_ns);
}

/* Whether `status`, of a call on the request's query, is a success. If not, it sets the error. */
bool request_check(struct request *request, int status);
/* False, with an error that blames the request. */
#define request_refuse(request, ...) error_set(&(request)->error, ERROR_ARGUMENT, __VA_ARGS__)

/* The answer will end with objects "functions" and "threadNames", which have these by id. */
void request_name_function(struct request *request, uint32_t id);
void request_name_thread(struct request *request, uint32_t id);

/* Needs `viewer`, `parameters`, `answer`, and the job's urgency and socket. Fills `body`. */
bool request_run(struct request *request, struct text *body);
