#include "decoder/format/report/saved/report.h"

#include <inttypes.h>

#include "base/cleanup.h"
#include "base/format/human.h"
#include "decoder/format/report/json.h"
#include "decoder/format/report/saved/parse.h"

/* What a member must be. Lists of these end with a zeroed one. */
struct shape {
	const char *key;
	enum json_kind kind;
	bool is_required; /* otherwise it may be absent or null */
};

static const struct shape report_shape[] = {
	{ "file", JSON_STRING },    { "sort", JSON_ARRAY, true },
	{ "filters", JSON_STRING }, { "quality", JSON_OBJECT, true },
	{ "shard", JSON_OBJECT },   { "events", JSON_ARRAY, true },
	{ "reports", JSON_COUNT },  { 0 },
};

static const struct shape quality_shape[] = {
	{ "complete", JSON_BOOL, true },
	{ "gaps", JSON_OBJECT },
	{ "trace_bytes", JSON_COUNT },
	{ "decoded_bytes", JSON_COUNT },
	{ "queues", JSON_ARRAY },
	{ "first_gaps", JSON_ARRAY },
	{ 0 },
};

static const struct shape event_shape[] = {
	{ "name", JSON_STRING, true },	  { "unit", JSON_STRING, true },
	{ "total", JSON_COUNT, true },	  { "rows_left_out", JSON_COUNT },
	{ "nodes_left_out", JSON_COUNT }, { 0 },
};

static const struct shape flat_shape[] = { { "rows", JSON_ARRAY, true }, { 0 } };
static const struct shape tree_shape[] = { { "nodes", JSON_ARRAY, true }, { 0 } };

static const struct shape row_shape[] = {
	{ "self", JSON_COUNT, true },	 { "calls", JSON_COUNT },      { "samples", JSON_COUNT },
	{ "self_ns", JSON_COUNT },	 { "self_ticks", JSON_COUNT }, { "pid", JSON_COUNT },
	{ "tid", JSON_COUNT },		 { "cpu", JSON_COUNT },	       { "comm", JSON_STRING },
	{ "dso", JSON_STRING },		 { "build_id", JSON_STRING },  { "symbol", JSON_STRING },
	{ "linkage_name", JSON_STRING }, { "label", JSON_STRING },     { "offset", JSON_STRING },
	{ "depth", JSON_COUNT },	 { "inclusive", JSON_COUNT },  { 0 },
};

static bool check_shape(const struct json_object *object, const struct shape *shapes,
			struct error *err)
{
	static const char *const kinds[] = {
		[JSON_BOOL] = "true or false", [JSON_COUNT] = "a whole number, 0 or more",
		[JSON_STRING] = "a string",    [JSON_ARRAY] = "an array",
		[JSON_OBJECT] = "an object",
	};

	/* A tree has many rows, and going through their members is quicker than looking them up. */
	json_for_each_member(member, object) {
		const char *key = json_member_key(member);
		const struct json_object *value = json_member_value(member);
		const struct shape *shape = shapes;

		while (shape->key && (*shape->key != *key || strcmp(shape->key, key) != 0))
			shape++;
		if (shape->key && value && !json_is(value, shape->kind))
			return error_set(err, ERROR_BAD_INPUT, "\"%s\" is not %s", key,
					 kinds[shape->kind]);
	}
	for (const struct shape *shape = shapes; shape->key; shape++)
		if (shape->is_required && !json_member(object, shape->key))
			return error_set(err, ERROR_BAD_INPUT, "\"%s\" is missing", shape->key);
	return true;
}

static bool check_unit(const char *unit, struct error *err)
{
	return strcmp(unit, "instructions") == 0 || strcmp(unit, "events") == 0 ||
	       strcmp(unit, "samples") == 0 ||
	       error_set(err, ERROR_BAD_INPUT,
			 "its unit is \"%s\", not instructions, events or samples", unit);
}

static bool check_event(const struct saved_report *report, const struct json_object *event,
			struct error *err)
{
	uint64_t sum = 0, total = json_count_at(event, "total");
	size_t number = 0;

	if (!check_shape(event, event_shape, err) ||
	    !check_shape(event, report->is_tree ? tree_shape : flat_shape, err) ||
	    !check_unit(json_string_at(event, "unit"), err))
		return false;
	json_for_each(row, saved_event_rows(report, event)) {
		number++;
		if (!check_shape(row, row_shape, err))
			return error_wrap(err, "row %zu", number);
		sum = add_saturating(sum, json_count_at(row, "self"));
	}
	if (json_count_at(event, "rows_left_out") || json_count_at(event, "nodes_left_out"))
		return error_set(
			err, ERROR_BAD_INPUT,
			"rows were left out; save the report again without --top and --percent-limit");
	if (sum != total)
		return error_set(err, ERROR_BAD_INPUT,
				 "its rows add up to %" PRIu64 " and its total is %" PRIu64
				 "; use the report as it was written",
				 sum, total);
	return true;
}

static bool check_report(struct saved_report *report, struct error *err)
{
	const struct json_object *root = report->root;
	const char *schema = json_string_at(root, "schema");
	size_t number = 0;

	if (!schema)
		return error_set(err, ERROR_BAD_INPUT,
				 "it has no \"schema\", so 'report --json' did not write it");
	report->is_tree = strcmp(schema, TREE_SCHEMA) == 0;
	if (!report->is_tree && strcmp(schema, REPORT_SCHEMA) != 0)
		return error_set(err, ERROR_BAD_INPUT,
				 "its schema is %s; only " REPORT_SCHEMA " and " TREE_SCHEMA
				 " can be read",
				 schema);
	if (json_string_at(root, "error"))
		return error_set(err, ERROR_BAD_INPUT, "it reports a failure: %s",
				 json_string_at(root, "error"));
	if (report->is_tree && (json_has(root, "callers_of") || json_has(root, "callees_of") ||
				!json_has(root, "sort")))
		return error_set(
			err, ERROR_BAD_INPUT,
			"it may be only a part of the call tree; save it again, with --tree");
	if (!check_shape(root, report_shape, err) ||
	    !check_shape(json_member(root, "quality"), quality_shape, err))
		return false;
	json_for_each(key, json_member(root, "sort"))
		if (!json_text(key) || ++number > MOST_SORT_KEYS)
			return error_set(err, ERROR_BAD_INPUT, "\"sort\" is not a list of keys");
	number = 0;
	json_for_each(event, json_member(root, "events")) {
		number++;
		if (!check_event(report, event, err))
			return error_wrap(err, "event %zu", number);
	}
	return true;
}

void saved_reports_deinit(struct saved_reports *reports)
{
	vector_for_each(report, reports)
		json_object_put(report->root);
	vector_deinit(reports);
	arena_deinit(&reports->arena);
}

bool saved_reports_parse(struct saved_reports *reports, struct bytes text, const char *name,
			 struct error *err)
{
	AUTO(json_put) struct json_object *values = json_parse(text, err);
	const struct json_object *all = values;
	size_t number = 0;

	if (!all)
		return error_wrap(err, "%s", name);
	if (json_item_count(all) == 1 && json_is(json_item(all, 0), JSON_ARRAY))
		all = json_item(all, 0);
	if (!json_item_count(all))
		return error_set(err, ERROR_BAD_INPUT,
				 "%s holds no report; did the command that wrote it fail?", name);
	json_for_each(root, all) {
		struct saved_report report = { .root = root };

		report.name =
			json_item_count(all) > 1
				? arena_printf(&reports->arena, "%s, report %zu", name, ++number)
				: arena_strdup(&reports->arena, name);
		if (!report.name || !vector_push(reports, report))
			return error_no_memory(err);
		json_object_get(root);
		if (!check_report(vector_last(reports), err))
			return error_wrap(err, "%s", report.name);
	}
	return true;
}

bool saved_report_sorts_by(const struct saved_report *report, const char *key)
{
	json_for_each(each, json_member(report->root, "sort"))
		if (strcmp(json_text(each), key) == 0)
			return true;
	return false;
}

bool saved_report_lacks_anything(const struct saved_report *report, const struct filter *filter)
{
	const struct json_object *quality = saved_report_quality(report);

	json_for_each(binary, json_member(quality, "missing_binaries"))
		if (filter_passes_dso(filter, json_string_at(binary, "dso")))
			return true;
	json_for_each(binary, json_member(quality, "unverified_binaries"))
		if (json_string_at(binary, "misfit") &&
		    filter_passes_dso(filter, json_string_at(binary, "dso")))
			return true;
	return !json_is_true_at(quality, "complete");
}

bool saved_event_is_traced(const struct json_object *event)
{
	return strcmp(json_string_at(event, "unit"), "instructions") == 0;
}

bool saved_event_counts_time(const struct json_object *event)
{
	return json_is_true_at(event, "counts_ns");
}

static void add_loss(struct text *text, size_t start, uint64_t count, const char *what)
{
	if (count)
		text_printf(text, "%s%s %s", text->length > start ? ", " : "",
			    human_count(count).text, what);
}

void saved_quality_describe(const struct json_object *quality, struct text *text)
{
	static const char *const losses[] = { "damaged_records",  "partial_buffers",
					      "lost_records",	  "lost_samples",
					      "throttles",	  "unparsable_samples",
					      "counters_bounded", "partial_jitdumps",
					      "unmapped_samples", "saturated_events" };
	const struct json_object *gaps = json_member(quality, "gaps");
	size_t start = text->length;

	json_for_each_member(gap, gaps)
		add_loss(text, start, json_count(json_member_value(gap)), json_member_key(gap));
	for (size_t i = 0; i < ARRAY_SIZE(losses); i++)
		add_loss(text, start, json_count_at(quality, losses[i]), losses[i]);
	if (json_is_true_at(quality, "partial_file"))
		text_add(text, text->length > start ? ", a partial file" : "a partial file");
	if (text->length == start)
		text_add(text, "see its \"quality\"");
}
