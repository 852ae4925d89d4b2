/*
 * api/steps: `count` instructions of `thread` in the order in which they ran, from the one that has
 * the number `first`. With `function`, they begin with the first from there on that is in it.
 */
#include "view/requests/table.h"

enum { MOST_STEPS = 5000 };

struct step_writer {
	struct request *request;
	uint64_t thread, left;
	uint64_t function; /* that the first step must be in, or UINT64_MAX */
	bool has_more;
};

static void add_step(struct request *request, const struct ptd_step *step)
{
	struct json *json = &request->json;

	request_name_function(request, step->place.function);
	json_begin_object(json, NULL);
	json_unsigned(json, "n", step->number);
	json_unsigned(json, "time", request_time(request, step->time_ns));
	json_unsigned(json, "depth", step->depth);
	json_unsigned(json, "function", step->place.function);
	json_hex(json, "address", step->place.address);
	json_string(json, "text", step->text);
	json_string(json, "file", step->file);
	json_unsigned(json, "line", step->line);
	json_string(json, "source", step->source);
	json_end_object(json);
}

static int add_steps(void *context, const void *items, size_t count)
{
	struct step_writer *writer = context;

	for (const struct ptd_step *step = items; count--; step++) {
		if (step->thread != writer->thread ||
		    (writer->function != UINT64_MAX && step->place.function != writer->function))
			continue;
		if (!writer->left--)
			return writer->has_more = true;
		writer->function = UINT64_MAX;
		add_step(writer->request, step);
	}
	return 0;
}

bool answer_steps(struct request *request)
{
	struct step_writer writer = { request, UINT64_MAX, 500, UINT64_MAX };
	uint64_t first = 0;

	if (!request_number(request, "thread", UINT32_MAX, &writer.thread) ||
	    !request_number(request, "count", MOST_STEPS, &writer.left) ||
	    !request_number(request, "function", UINT32_MAX, &writer.function) ||
	    !request_number(request, "first", UINT64_MAX, &first) ||
	    !request_select_threads(request, &(uint32_t){ (uint32_t)writer.thread }, 1))
		return false;
	json_begin_array(&request->json, "steps");

	int status = ptd_steps(request->query, first, sizeof(struct ptd_step), add_steps, &writer);

	json_end_array(&request->json);
	json_bool(&request->json, "more", writer.has_more);
	return writer.has_more || request_check(request, status);
}
