/*
 * api/latency: how long the calls of `function` took, `by` a measure, and why. With `explain`, only
 * the tree of the call of that rank beside a typical one's. Without a function, the figures of
 * those whose calls took the most in all.
 */
#include "view/requests/costs.h"
#include "view/requests/table.h"

enum { MOST_FUNCTIONS = 1000, SLOWEST = 1000, MOST_NODES = 500 };

struct latencies {
	struct request *request;
	void (*add)(struct request *request, const struct ptd_latency *latency);
	uint64_t count;
};

static void add_call(struct request *request, const char *key, const struct ptd_call *call)
{
	struct json *json = &request->json;

	json_begin_object(json, key);
	json_unsigned(json, "start", request_time(request, call->start_ns));
	json_unsigned(json, "ns", call->ns);
	json_unsigned(json, "offCpu", call->off_cpu_ns);
	json_unsigned(json, "instructions", call->instructions);
	json_unsigned(json, "thread", call->thread);
	json_unsigned(json, "cause", call->cause);
	json_end_object(json);
	request_name_thread(request, call->thread);
}

static void add_figures(struct request *request, const struct ptd_latency *latency)
{
	struct json *json = &request->json;

	json_unsigned(json, "function", latency->function);
	request_name_function(request, latency->function);
	json_unsigned(json, "calls", latency->calls);
	json_unsigned(json, "total", latency->total);
	json_unsigned(json, "p50", latency->p50);
	json_unsigned(json, "p90", latency->p90);
	json_unsigned(json, "p99", latency->p99);
	json_unsigned(json, "max", latency->max);
}

static void add_causes(struct request *request, const struct ptd_latency *latency)
{
	struct json *json = &request->json;

	json_bool(json, "causesByInstructions", latency->causes_by_instructions);
	json_begin_array(json, "causes");
	for (uint32_t i = 0; i < latency->cause_count; i++) {
		const struct ptd_cause *cause = &latency->causes[i];

		json_begin_object(json, NULL);
		json_string(json, "text", cause->text);
		json_unsigned(json, "calls", cause->calls);
		json_unsigned(json, "excess", cause->excess);
		add_call(request, "example", &cause->example);
		json_end_object(json);
	}
	json_end_array(json);
}

static void add_details(struct request *request, const struct ptd_latency *latency)
{
	struct json *json = &request->json;

	add_figures(request, latency);
	json_unsigned(json, "acrossGaps", latency->across_gaps);
	json_unsigned(json, "unfinished", latency->unfinished);
	json_begin_array(json, "buckets");
	for (uint32_t i = 0; i < latency->bucket_count; i++) {
		json_unsigned(json, NULL, latency->buckets[i].longest);
		json_unsigned(json, NULL, latency->buckets[i].calls);
	}
	json_end_array(json);
	json_begin_array(json, "slowest");
	for (uint32_t i = 0; i < latency->slowest_count; i++)
		add_call(request, NULL, &latency->slowest[i]);
	json_end_array(json);
	add_causes(request, latency);
}

/* Whether it has a share of 1/`parts` in the time or the instructions of either call. */
static bool is_large(const struct ptd_explanation_node *node,
		     const struct ptd_explanation_node *root, uint64_t parts)
{
	for (size_t side = 0; side < 2; side++)
		if (node->ns[side] > root->ns[side] / parts ||
		    node->instructions[side] > root->instructions[side] / parts)
			return true;
	return node == root;
}

static uint32_t count_large(const struct ptd_latency *latency, uint64_t parts)
{
	uint32_t count = 0;

	for (uint32_t i = 0; i < latency->node_count; i++)
		count += is_large(&latency->nodes[i], latency->nodes, parts);
	return count;
}

static void add_pair(struct json *json, const char *key, const uint64_t pair[2])
{
	json_begin_array(json, key);
	json_unsigned(json, NULL, pair[0]);
	json_unsigned(json, NULL, pair[1]);
	json_end_array(json);
}

/* The nodes that are left out stay in the sums of their callers. */
static void add_explanation(struct request *request, const struct ptd_latency *latency)
{
	struct json *json = &request->json;
	uint64_t parts = UINT32_MAX;

	while (parts > 1 && count_large(latency, parts) > MOST_NODES)
		parts /= 2;
	json_unsigned(json, "leftOut", latency->node_count - count_large(latency, parts));
	add_call(request, "typical", &latency->typical);
	json_begin_array(json, "nodes");
	for (uint32_t i = 0; i < latency->node_count; i++) {
		const struct ptd_explanation_node *node = &latency->nodes[i];

		if (!is_large(node, latency->nodes, parts))
			continue;
		json_begin_object(json, NULL);
		json_unsigned(json, "depth", node->depth);
		json_unsigned(json, "kind", node->kind);
		json_unsigned(json, "function", node->function);
		request_name_function(request, node->function);
		add_pair(json, "calls", node->calls);
		add_pair(json, "ns", node->ns);
		add_pair(json, "offCpu", node->off_cpu_ns);
		add_pair(json, "instructions", node->instructions);
		json_end_object(json);
	}
	json_end_array(json);
}

static int take_latencies(void *context, const void *items, size_t count)
{
	struct latencies *latencies = context;

	for (const struct ptd_latency *latency = items; count--; latency++) {
		if (++latencies->count > MOST_FUNCTIONS)
			continue;
		json_begin_object(&latencies->request->json, NULL);
		latencies->add(latencies->request, latency);
		json_end_object(&latencies->request->json);
	}
	return 0;
}

bool answer_latency(struct request *request)
{
	bool is_of_one = request_text(request, "function");
	struct latencies latencies = { request, request_text(request, "explain") ? add_explanation
						: is_of_one			 ? add_details
										 : add_figures };

	json_begin_array(&request->json, "rows");
	if (!request_pass(request, "by") || !request_pass(request, "explain") ||
	    !request_pass(request, "inline") || !select_function(request, "symbols") ||
	    !request_check(request,
			   ptd_latency(request->query, is_of_one ? SLOWEST : 0,
				       sizeof(struct ptd_latency), take_latencies, &latencies)))
		return false;
	json_end_array(&request->json);
	json_unsigned(&request->json, "count", latencies.count);
	add_warnings(request);
	return true;
}
