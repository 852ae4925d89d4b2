/* Which threads and CPUs there are, and when they were busy. Nothing is decoded for these. */
#include <inttypes.h>
#include <stdio.h>

#include "base/cleanup.h"
#include "view/requests/table.h"

enum { MOST_BUCKETS = 8192, MOST_SHARES = 256 * MOST_BUCKETS };

static int add_threads(void *context, const void *items, size_t count)
{
	struct request *request = context;
	struct json *json = &request->json;

	for (const struct ptd_activity *activity = items; count--; activity++) {
		struct ptd_thread thread = { 0 };

		ptd_thread(request->recording, activity->thread, &thread, sizeof(thread));
		json_begin_object(json, NULL);
		json_unsigned(json, "id", activity->thread);
		json_signed(json, "pid", thread.pid);
		json_signed(json, "tid", thread.tid);
		json_optional_id(json, "cpu", thread.cpu);
		json_string(json, "comm", thread.comm);
		json_unsigned(json, "first", request_time(request, activity->first_ns));
		json_unsigned(json, "last", request_time(request, activity->last_ns));
		json_unsigned(json, "busy", activity->busy_ns);
		json_end_object(json);
	}
	return 0;
}

static int add_cpus(void *context, const void *items, size_t count)
{
	struct json *json = context;

	for (const struct ptd_activity *activity = items; count--; activity++) {
		json_begin_object(json, NULL);
		json_signed(json, "cpu", activity->cpu);
		json_unsigned(json, "busy", activity->busy_ns);
		json_end_object(json);
	}
	return 0;
}

bool answer_threads(struct request *request)
{
	size_t size = sizeof(struct ptd_activity);
	struct json *json = &request->json;

	json_begin_array(json, "threads");
	if (!request_check(request, ptd_activity(request->query, PTD_BY_THREAD, 0, size,
						 add_threads, request)))
		return false;
	json_end_array(json);
	json_begin_array(json, "cpus");
	if (!request_check(request,
			   ptd_activity(request->query, PTD_BY_CPU, 0, size, add_cpus, json)))
		return false;
	json_end_array(json);
	return true;
}

struct chart {
	struct request *request;
	uint64_t buckets;
	enum ptd_by by;
};

static int add_shares(void *context, const void *items, size_t count)
{
	const struct chart *chart = context;
	struct request *request = chart->request;
	struct json *json = &request->json;
	double length = (double)MAX(request->to - request->from, 1) / (double)chart->buckets;

	for (const struct ptd_activity *activity = items; count--; activity++) {
		char key[16];

		snprintf(key, sizeof(key), "%" PRIu32,
			 chart->by == PTD_BY_CPU ? (uint32_t)activity->cpu : activity->thread);
		if (chart->by != PTD_BY_NOTHING)
			json_begin_array(json, key);
		for (size_t i = 0; i < chart->buckets; i++)
			json_double(json, NULL, (double)activity->buckets[i] / length,
				    activity->buckets[i] ? 3 : 0);
		if (chart->by != PTD_BY_NOTHING)
			json_end_array(json);
	}
	return 0;
}

static bool add_chart(struct chart *chart, enum ptd_by by)
{
	struct request *request = chart->request;
	uint64_t first = request->info.first_ns;

	chart->by = by;
	return (!request->info.last_ns ||
		request_check(request, ptd_query_time(request->query, first + request->from,
						      first + request->to))) &&
	       request_check(request, ptd_activity(request->query, by, (uint32_t)chart->buckets,
						   sizeof(struct ptd_activity), add_shares, chart));
}

static bool add_charts(struct chart *chart, const char *name, enum ptd_by by)
{
	AUTO(id_list_deinit) struct id_list ids = { 0 };

	if (!request_ids(chart->request, name, &ids))
		return false;
	if (ids.count * chart->buckets > MOST_SHARES)
		return request_refuse(chart->request, "'%s' times 'buckets' is more than %d", name,
				      MOST_SHARES);
	json_begin_object(&chart->request->json, name);
	if (ids.count && !add_chart(chart, by))
		return false;
	json_end_object(&chart->request->json);
	return true;
}

bool answer_activity(struct request *request)
{
	struct chart chart = { request, 600 };
	struct json *json = &request->json;

	if (!request_number(request, "buckets", MOST_BUCKETS, &chart.buckets))
		return false;
	json_unsigned(json, "from", request->from);
	json_unsigned(json, "to", request->to);
	if (!add_charts(&chart, "threads", PTD_BY_THREAD) ||
	    !add_charts(&chart, "cpus", PTD_BY_CPU))
		return false;
	json_begin_array(json, "total");
	if (!request_new_query(request) || !add_chart(&chart, PTD_BY_NOTHING))
		return false;
	json_end_array(json);
	return true;
}
