/* What the head of the page shows: the recording, the work under way, and the verdict. */
#include "view/requests/table.h"

bool answer_info(struct request *request)
{
	const struct ptd_info *info = &request->info;
	struct ptd_window window = request->viewer->window;
	struct json *json = &request->json;

	json_string(json, "name", info->name);
	json_time(json, "first", info->first_ns);
	json_unsigned(json, "duration", info->last_ns - info->first_ns);
	json_bool(json, "hasTimes", info->last_ns != 0);
	json_bool(json, "hasTrace", info->has_trace);
	json_unsigned(json, "samples", info->samples);
	json_begin_array(json, "filters");
	vector_for_each(filter, &request->viewer->filters) {
		json_begin_object(json, NULL);
		json_string(json, "name", filter->name);
		json_string(json, "value", filter->value);
		json_end_object(json);
	}
	json_end_array(json);
	if (info->trigger_ns)
		json_unsigned(json, "trigger", request_time(request, info->trigger_ns));
	if (request->viewer->window_count) {
		json_begin_array(json, "window");
		json_unsigned(json, NULL, request_time(request, window.first_ns));
		json_unsigned(json, NULL,
			      request_time(request, MIN(window.last_ns, info->last_ns)));
		json_end_array(json);
	}
	return true;
}

bool answer_status(struct request *request)
{
	json_bool(&request->json, "isIndexing", !request->viewer->indexing.is_finished);
	jobs_describe(&request->viewer->jobs, &request->json, "jobs");
	return true;
}

/* For ids that the page has from its address. */
bool answer_names(struct request *request)
{
	return request_ids(request, "functions", &request->functions) &&
	       request_ids(request, "threads", &request->threads);
}

static int ignore_rows(void *context, const void *rows, size_t count)
{
	return 0;
}

static void add_problems(struct json *json, const struct ptd_quality *quality)
{
	json_begin_array(json, "problems");
	for (uint32_t i = 0; i < quality->problem_count; i++) {
		const struct ptd_problem *problem = &quality->problems[i];

		json_begin_object(json, NULL);
		json_string(json, "message", problem->message);
		json_string(json, "hint", problem->hint);
		json_bool(json, "isLoss", problem->kind < PTD_PROBLEM_IGNORED_RECORDS);
		json_end_object(json);
	}
	json_end_array(json);
}

bool answer_verdict(struct request *request)
{
	/* Samples tell that their stacks are cut short only if those are asked for. */
	int status =
		(request->info.has_trace ? PTD_OK : ptd_query_set(request->query, "children", NULL))
			?: ptd_profile(request->query, sizeof(struct ptd_row), ignore_rows, NULL);
	struct json *json = &request->json;
	struct ptd_quality quality;

	if ((status && status != PTD_ERR_NO_DATA) ||
	    ptd_quality(request->query, &quality, sizeof(quality)))
		return request_check(request, status);
	json_bool(json, "isComplete", quality.is_complete);
	json_string(json, "summary", quality.summary);
	json_unsigned(json, "traceBytes", quality.trace_bytes);
	json_unsigned(json, "decodedBytes", quality.decoded_bytes);
	json_unsigned(json, "gaps", quality.gaps);
	json_unsigned(json, "lostRecords", quality.lost_records);
	json_unsigned(json, "lostSamples", quality.lost_samples);
	add_problems(json, &quality);
	return true;
}

/* The same for a short window, which need not wait for the index. */
bool answer_early_verdict(struct request *request)
{
	return answer_verdict(request);
}
