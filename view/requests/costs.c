#include "view/requests/costs.h"

#include "base/lines.h"
#include "base/map.h"

static bool select_call(struct request *request)
{
	enum { THREAD, FUNCTION, START, END, INSTRUCTIONS, EARLIER, ENTRY, PARTS };
	const char *text = request_text(request, "call");
	uint64_t parts[PARTS] = { 0 };
	size_t count = 0;

	if (!text)
		return true;
	for (size_t length; count < PARTS && (length = strcspn(text, ",")); count++) {
		if (!word_to_decimal((struct bytes){ (const uint8_t *)text, length },
				     &parts[count]))
			break;
		text += length + (text[length] == ',');
	}
	if (*text || count <= END ||
	    (parts[THREAD] | parts[FUNCTION] | parts[EARLIER]) > UINT32_MAX)
		return request_refuse(request, "'call' must be THREAD,FUNCTION,START,END");

	struct ptd_one_call call = { add_saturating(request->info.first_ns, parts[START]),
				     add_saturating(request->info.first_ns, parts[END]),
				     parts[INSTRUCTIONS],
				     parts[ENTRY],
				     (uint32_t)parts[THREAD],
				     (uint32_t)parts[FUNCTION],
				     (uint32_t)parts[EARLIER],
				     .is_by_entry = count > ENTRY };

	return request_check(request, ptd_query_call(request->query, &call));
}

bool select_function(struct request *request, const char *option)
{
	uint64_t id = 0;

	return !request_text(request, "function") ||
	       (request_number(request, "function", UINT32_MAX, &id) &&
		request_check(request, ptd_query_function(request->query, option, (uint32_t)id)));
}

/* The filter saves work, and makes the hottest function that of this event. */
static bool select_event(struct costs *costs)
{
	struct request *request = costs->request;
	struct ptd_event event;

	if (!request_number(request, "event", UINT32_MAX, &costs->event))
		return false;
	if (costs->event == NO_EVENT)
		return true;
	if (!request_check(request, ptd_event(request->recording, (uint32_t)costs->event, &event,
					      sizeof(event))))
		return false;
	/* It would take such a name for a list, or for a file that holds one. */
	return !*event.name || strchr(event.name, ',') || strstr(event.name, "file://") ||
	       request_check(request, ptd_query_set(request->query, "event", event.name));
}

bool costs_init(struct costs *costs, struct request *request)
{
	const char *weight = request_text(request, "weight") ?: "";

	*costs = (struct costs){ request, NO_EVENT,
				 .by_time = string_equal(weight, "time") ||
					    string_equal(weight, "elapsed") };
	return select_event(costs) && select_call(request) && request_pass(request, "weight") &&
	       request_pass(request, "inline");
}

void costs_deinit(struct costs *costs)
{
	vector_deinit(&costs->events);
}

bool costs_want(struct costs *costs, uint32_t event)
{
	if (costs->events.count && *vector_last(&costs->events) == event)
		return event == costs->event;
	costs->failed |= !vector_push(&costs->events, event);
	if (costs->event == NO_EVENT)
		costs->event = event;
	/* A listing has no total, which then stays zeroed. */
	if (event == costs->event)
		ptd_total(costs->request->query, event, &costs->total, sizeof(costs->total));
	return event == costs->event;
}

void add_warnings(struct request *request)
{
	struct ptd_quality quality = { 0 };
	struct json *json = &request->json;

	ptd_quality(request->query, &quality, sizeof(quality));
	json_unsigned(json, "gaps", quality.gaps);
	json_begin_array(json, "warnings");
	for (uint32_t i = 0; i < quality.problem_count; i++) {
		const struct ptd_problem *problem = &quality.problems[i];

		if (problem->kind != PTD_PROBLEM_OTHER && problem->kind != PTD_PROBLEM_CUT_STACKS &&
		    problem->kind != PTD_PROBLEM_MISSING_SOURCE)
			continue;
		json_begin_object(json, NULL);
		json_string(json, "message", problem->message);
		json_string(json, "hint", problem->hint);
		json_end_object(json);
	}
	json_end_array(json);
}

static const char *unit_of(const struct costs *costs, const struct ptd_event *event)
{
	if (costs->total.flags & PTD_ROW_COUNTS_NS || costs_weigh(costs, 0, 1))
		return "ns";
	if (costs->total.flags & PTD_ROW_NO_PERIODS)
		return "samples";
	return event->kind == PTD_EVENT_TRACE ? "instructions" : event->name;
}

/* For PTD_ERR_NO_DATA: whether the recording was read well, and merely lacks the function. */
static bool is_empty(const struct costs *costs)
{
	struct ptd_quality quality;

	if (ptd_quality(costs->request->query, &quality, sizeof(quality)))
		return false;
	for (uint32_t i = 0; i < quality.problem_count; i++)
		if (quality.problems[i].kind == PTD_PROBLEM_UNDECODABLE)
			return false;
	return true;
}

bool costs_conclude(struct costs *costs, int status)
{
	struct request *request = costs->request;
	struct json *json = &request->json;
	const char *unit = "";

	if (costs->failed)
		return error_no_memory(&request->error);
	/* A trace that cannot be followed leaves what the samples show. */
	if (status == PTD_ERR_NO_DATA && (costs->events.count || is_empty(costs)))
		status = PTD_OK;
	if (!request_check(request, status))
		return false;
	json_begin_array(json, "events");
	vector_for_each(id, &costs->events) {
		struct ptd_event event;

		if (!request_check(request,
				   ptd_event(request->recording, *id, &event, sizeof(event))))
			return false;
		json_begin_object(json, NULL);
		json_unsigned(json, "id", *id);
		json_string(json, "name", event.name);
		json_end_object(json);
		if (*id == costs->event)
			unit = unit_of(costs, &event);
	}
	json_end_array(json);
	json_signed(json, "event", costs->event == NO_EVENT ? -1 : (int64_t)costs->event);
	json_string(json, "unit", unit);
	json_unsigned(json, "total",
		      costs_weigh(costs, MAX(costs->total.self, costs->total.inclusive),
				  MAX(costs->total.self_ns, costs->total.inclusive_ns)));
	add_warnings(request);
	return true;
}
