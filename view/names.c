#include "view/names.h"

#include <inttypes.h>
#include <stdio.h>

static void add_function(struct json *json, ptd_recording *recording, uint32_t id)
{
	struct ptd_function function;
	int status = ptd_function(recording, id, &function, sizeof(function));

	json->text->failed |= status == PTD_ERR_NO_MEMORY;
	if (status)
		return;
	json_string(json, "name", function.label);
	json_string(json, "dso", function.dso);
	if (function.flags & PTD_FUNCTION_INLINED)
		json_bool(json, "inlined", true);
	if (function.flags & PTD_FUNCTION_UNCERTAIN)
		json_bool(json, "uncertain", true);
}

static void add_thread(struct json *json, ptd_recording *recording, uint32_t id)
{
	struct ptd_thread thread;

	if (ptd_thread(recording, id, &thread, sizeof(thread)))
		return;
	json_string(json, "comm", thread.comm);
	json_signed(json, "pid", thread.pid);
	json_signed(json, "tid", thread.tid);
	json_signed(json, "cpu", thread.cpu);
}

static int by_id(const void *a, const void *b)
{
	return COMPARE(*(const uint32_t *)a, *(const uint32_t *)b);
}

static void add_each(struct request *request, const char *key, struct id_list *ids,
		     void (*add)(struct json *json, ptd_recording *recording, uint32_t id))
{
	if (!ids->count)
		return;
	vector_sort(ids, by_id);
	json_begin_object(&request->json, key);
	vector_for_each(id, ids) {
		char number[12];

		if (id > ids->items && *id == id[-1])
			continue;
		snprintf(number, sizeof(number), "%" PRIu32, *id);
		json_begin_object(&request->json, number);
		add(&request->json, request->recording, *id);
		json_end_object(&request->json);
	}
	json_end_object(&request->json);
}

void add_names(struct request *request)
{
	add_each(request, "functions", &request->functions, add_function);
	add_each(request, "threadNames", &request->threads, add_thread);
}
