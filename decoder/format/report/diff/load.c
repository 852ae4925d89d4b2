#include "decoder/format/report/diff/load.h"

#include "base/cleanup.h"
#include "decoder/analysis/diff/names.h"
#include "decoder/format/spelling.h"
#include "decoder/image/symbols/label.h"
#include "decoder/samples/name_matcher.h"

static bool add_node(struct event_costs *costs, struct cost_node node)
{
	costs->has_tree |= node.depth > 0;
	return costs->nodes.count < NO_NODE && vector_push(&costs->nodes, node);
}

/* A saved tree has the samples of a node together with those of its callees. */
static void finish(struct event_costs *costs, bool has_inclusive_samples, bool has_periods)
{
	uint64_t samples = 0;

	event_costs_link(costs);
	vector_for_each(node, &costs->nodes)
		if (has_inclusive_samples && node->parent != NO_NODE) {
			uint64_t *callers = &costs->nodes.items[node->parent].samples;

			*callers -= MIN(*callers, node->samples);
		}
	vector_for_each(node, &costs->nodes) {
		costs->whole = add_saturating(costs->whole, node->self);
		samples = add_saturating(samples, node->samples);
	}
	costs->has_every_event = has_periods && costs->whole == samples;
	if (samples)
		costs->period = (double)costs->whole / (double)samples;
}

static enum frame_link link_at(const struct json_object *row)
{
	const char *name = json_string_at(row, "link");

	for (enum frame_link link = 0; name && link <= LINK_INTERRUPT; link++)
		if (string_equal(name, frame_link_name(link)))
			return link;
	return LINK_CALL;
}

static int32_t id_at(const struct json_object *row, const char *key)
{
	const struct json_object *id = json_member(row, key);

	return json_is(id, JSON_COUNT) && json_count(id) <= INT32_MAX ? (int32_t)json_count(id)
								      : -1;
}

static bool has_wanted_task(const struct json_object *row, const struct filter *filter)
{
	if (filter_is_empty(filter))
		return true;
	return filter_passes_cpu(filter, id_at(row, "cpu")) &&
	       filter_passes_task(filter, id_at(row, "pid"), id_at(row, "tid"),
				  json_string_at(row, "comm"));
}

static struct reported_function function_at(const struct json_object *row)
{
	return (struct reported_function){ json_string_at(row, "symbol") ?: "[unknown]",
					   json_string_at(row, "linkage_name"),
					   json_string_at(row, "label") };
}

/* It stays NULL if the filter names no functions. False if memory ran out. */
static bool learn_names(struct name_matcher **matcher, const struct json_object *rows,
			const struct filter *filter)
{
	if (name_set_is_empty(&filter->symbols))
		return true;
	if (!(*matcher = name_matcher_create(&filter->symbols, (struct searched_binaries){ 0 })))
		return false;
	json_for_each(row, rows)
		if (!name_matcher_learn(*matcher, function_at(row)))
			return false;
	return true;
}

/* NULL if memory ran out. */
static const char *without_mark(struct arena *strings, const char *name)
{
	const char *mark = strstr(name, UNCERTAIN_MARK);

	return arena_strndup(strings, name, mark ? (size_t)(mark - name) : strlen(name));
}

/* Takes the function as it is reported, with NULL for what is not known. It copies the names. */
static bool add_function(struct event_costs *costs, struct cost_function function,
			 const struct filter *filter, struct arena *strings)
{
	const char *symbol = function.symbol ?: "[unknown]",
		   *reported = without_mark(strings, symbol);

	function.is_uncertain = strstr(symbol, UNCERTAIN_MARK);
	function.comm = arena_strdup(strings, function.comm ?: "[unknown]");
	function.dso = arena_strdup(strings, function.dso ?: "[unknown]");
	if (function.build_id && !(function.build_id = arena_strdup(strings, function.build_id)))
		return false;
	if (!function.comm || !function.dso || !reported ||
	    !(function.symbol = stable_function_name(strings, function.dso, reported)))
		return false;
	if (function.label &&
	    (!(function.label = without_mark(strings, function.label)) ||
	     !(function.label = stable_function_name(strings, function.dso, function.label))))
		return false;
	function.is_part = !string_equal(function.symbol, reported);
	function.is_selected = filter_passes_dso(filter, function.dso) &&
			       (function.is_selected || name_set_is_empty(&filter->symbols));
	return vector_push(&costs->functions, function);
}

/* With --children, one selected row tells what it called. Several may have called each other. */
static void use_inclusive(struct event_costs *costs, const struct json_object *row)
{
	uint64_t self = json_count_at(row, "self"), inclusive = json_count_at(row, "inclusive");

	costs->has_callees =
		inclusive > self || (costs->is_traced && inclusive && inclusive == self);
	costs->callees = costs->has_callees ? inclusive - self : 0;
}

/* For a report that lost the other functions when it was saved. */
static void find_whole(struct event_costs *costs, const struct saved_report *report,
		       const struct json_object *event, bool is_of_all_tasks)
{
	const struct json_object *quality = saved_report_quality(report);

	costs->whole = json_count_at(event, "inclusive");
	if (!costs->whole && costs->is_traced && is_of_all_tasks)
		costs->whole = json_count_at(quality, "instructions_by_sync") +
			       json_count_at(quality, "instructions_by_time");
	costs->has_whole = costs->whole;
}

bool event_costs_init_saved(struct event_costs *costs, const struct saved_report *report,
			    const struct json_object *event, const struct filter *filter,
			    struct arena *strings)
{
	struct spelled_filter saved =
		filter_read_spelling(json_string_at(report->root, "filters") ?: "");
	const struct json_object *selected = NULL;
	const struct json_object *rows = saved_event_rows(report, event);
	size_t selected_count = 0;

	*costs = (struct event_costs){ json_string_at(event, "name"), json_string_at(event, "unit"),
				       saved_event_is_traced(event), .has_whole = true };
	if (!learn_names(&costs->matcher, rows, filter))
		return false;
	json_for_each(row, rows) {
		struct cost_function function = {
			json_string_at(row, "comm"),	 json_string_at(row, "dso"),
			json_string_at(row, "build_id"), json_string_at(row, "symbol"),
			json_string_at(row, "label"),	 .is_mangled = json_has(row, "linkage_name")
		};
		struct cost_node node = {
			(uint32_t)costs->functions.count,
			report->is_tree ? (uint32_t)json_count_at(row, "depth") : 0,
			json_count_at(row, "self"),
			json_count_at(row, "calls"),
			json_count_at(row, "samples"),
			.link = (uint8_t)link_at(row)
		};

		if (!has_wanted_task(row, filter))
			continue;
		if ((costs->matcher &&
		     !name_matcher_selects_reported(costs->matcher, function_at(row),
						    &function.is_selected)) ||
		    !add_function(costs, function, filter, strings) || !add_node(costs, node))
			return false;
		if (vector_last(&costs->functions)->is_selected) {
			selected = row;
			selected_count++;
		}
	}
	finish(costs, report->is_tree,
	       !json_has(event, "has_periods") || json_is_true_at(event, "has_periods"));
	costs->has_tree =
		report->is_tree && !saved.selects_code && (costs->has_tree || costs->is_traced);
	costs->has_callees = costs->has_tree;
	if (!report->is_tree && selected_count == 1)
		use_inclusive(costs, selected);
	if (saved.selects_code)
		find_whole(costs, report, event, !saved.selects_tasks_or_times);
	return true;
}

struct owned_function {
	const struct function *function;
	uint32_t cpu_task;
};

static uint64_t owned_hash(struct owned_function key)
{
	return hash_combine(hash_u64((uintptr_t)key.function), key.cpu_task);
}

static bool owned_equal(struct owned_function a, struct owned_function b)
{
	return a.function == b.function && a.cpu_task == b.cpu_task;
}

/* Places among the functions, counted from 1. */
DEFINE_MAP(function_places, struct owned_function, uint32_t, owned_hash, owned_equal);

static bool add_traced_function(struct event_costs *costs, const char *comm,
				const struct function *function, const struct filter *filter,
				struct arena *strings)
{
	const char *build_id = function ? image_origin(function->image)->build_id : "";
	struct cost_function reported = {
		comm,
		function ? image_name(function->image) : NULL,
		*build_id ? build_id : NULL,
		function ? function_name(function) : NULL,
		function ? function_label(function) : NULL,
		function,
		function && filter_passes_function(filter, function),
		.is_mangled = function && !string_equal(function_name(function),
							function_linkage_name(function)),
	};

	return add_function(costs, reported, filter, strings);
}

bool event_costs_init_tree(struct event_costs *costs, const struct call_tree *tree,
			   struct query *query, struct arena *strings)
{
	AUTO(function_places_deinit) struct function_places places = { 0 };

	*costs = (struct event_costs){ arena_strdup(strings, tree->name),
				       tree->is_traced ? "instructions" : "events",
				       tree->is_traced,
				       query,
				       tree->recorded,
				       .has_tree = tree->is_traced,
				       .has_whole = true };
	vector_for_each(node, &tree->nodes) {
		if (!node->depth)
			continue;

		uint32_t *place = function_places_insert(
			&places, (struct owned_function){ node->function, node->cpu_task });

		if (!place || (!*place && !add_traced_function(
						  costs, tree->cpu_tasks.items[node->cpu_task].comm,
						  node->function, query->filter, strings)))
			return false;
		*place = *place ?: (uint32_t)costs->functions.count;
		if (!add_node(costs,
			      (struct cost_node){ *place - 1, node->depth - 1U, node->self.count,
						  node->calls, node->self.samples, node->site,
						  node->link }))
			return false;
	}
	finish(costs, false, !tree->lacks_periods);
	costs->has_callees = costs->has_tree;
	return costs->name;
}
