/* Adds up events and their rows, which it tells apart and orders as a profile does. */
#include "base/cleanup.h"
#include "base/map.h"
#include "decoder/format/report/merge/steps.h"
#include "decoder/queue/settings.h"

static const struct member_rule event_rules[] = {
	{ "total", FOLD_ADD },
	{ "calls", FOLD_ADD },
	{ "samples", FOLD_ADD },
	{ "total_ns", FOLD_ADD_IF_IN_ALL },
	{ "total_ticks", FOLD_ADD },
	{ "has_periods", FOLD_LEAST },
	{ "inclusive", FOLD_ADD_IF_IN_ALL },
	{ "inclusive_ns", FOLD_ADD_IF_IN_ALL },
	{ "rows", FOLD_JOIN },
	{ NULL, FOLD_KEEP },
};

static const struct member_rule row_rules[] = {
	{ "self", FOLD_ADD },	      { "calls", FOLD_ADD },	  { "samples", FOLD_ADD },
	{ "self_ns", FOLD_ADD },      { "self_ticks", FOLD_ADD }, { "inclusive", FOLD_ADD },
	{ "inclusive_ns", FOLD_ADD }, { "inferred", FOLD_ADD },	  { NULL, FOLD_KEEP },
};

/* "" for what is not known, which comes first. */
static const char *known_at(const struct fold_entry *row, const char *key)
{
	const char *name = json_string_at(row->value, key);

	return name && !string_equal(name, "[unknown]") ? name : "";
}

static int compare_binaries(const struct fold_entry *a, const struct fold_entry *b)
{
	return strcmp(known_at(a, "dso"), known_at(b, "dso")) ?: fold_compare_at(a, b, "build_id");
}

static uint64_t offset_of(const struct fold_entry *row)
{
	return strtoull(known_at(row, "offset"), NULL, 16);
}

static const char *linkage_name_of(const struct fold_entry *row)
{
	return json_string_at(row->value, "linkage_name") ?: known_at(row, "symbol");
}

static int compare_functions(const struct fold_entry *a, const struct fold_entry *b)
{
	const char *name = linkage_name_of(a);

	return fold_compare_at(a, b, "inlined") ?:
	       COMPARE(offset_of(a), offset_of(b)) ?:
	       strcmp(name, linkage_name_of(b)) ?:
	       strncmp(name, "0x", 2) == 0 ? compare_binaries(a, b) : 0;
}

/* "FILE:LINE" */
static int compare_lines(const char *a, const char *b)
{
	const char *colon_a = strrchr(a, ':'), *colon_b = strrchr(b, ':');

	if (!colon_a || !colon_b)
		return COMPARE(colon_a != NULL, colon_b != NULL) ?: strcmp(a, b);

	uint64_t line_a = strtoull(colon_a + 1, NULL, 10), line_b = strtoull(colon_b + 1, NULL, 10);

	return memcmp(a, b, (size_t)MIN(colon_a - a, colon_b - b)) ?:
	       COMPARE(colon_a - a, colon_b - b) ?: COMPARE(line_a, line_b);
}

static int compare_by(const struct fold_entry *a, const struct fold_entry *b, const char *key)
{
	if (string_equal(key, "dso"))
		return compare_binaries(a, b);
	if (string_equal(key, "symbol"))
		return compare_functions(a, b);
	if (string_equal(key, "srcline"))
		return compare_lines(known_at(a, key), known_at(b, key));
	return fold_compare_at(a, b, key);
}

static int by_keys(const void *a, const void *b, void *keys)
{
	int order = 0;

	for (const struct json_value *key = json_first(keys); key && !order; key = key->next)
		order = compare_by(a, b, key->text);
	return order;
}

static int largest_first(const void *a, const void *b, void *keys)
{
	return fold_compare_at(b, a, "self") ?: by_keys(a, b, keys);
}

/* Nanoseconds round, so those of shards are worked out again from the sum of their ticks. */
static void convert_ticks(struct json_value *object, const struct tsc_conversion *conversion,
			  const char *ticks, const char *nanoseconds)
{
	if (json_member(object, ticks))
		fold_set_count(object, nanoseconds,
			       tsc_duration_ns(conversion, json_count_at(object, ticks)));
	json_remove_member(object, ticks);
}

static void finish_event(struct fold *fold, struct json_value *event, const struct json_value *keys)
{
	struct tsc_conversion conversion = {
		.multiplier = (uint32_t)json_count_at(event, "tick_multiplier"),
		.shift = (uint8_t)MIN(json_count_at(event, "tick_shift"), 127),
	};
	struct fold_list rows = { 0 };

	json_for_each(row, json_member(event, "rows"))
		fold_list_add(fold, &rows, row, 0);
	fold_list_unite(fold, &rows, by_keys, keys, row_rules);
	fold_list_sort(&rows, largest_first, keys);
	vector_for_each(row, &rows) {
		convert_ticks(row->value, &conversion, "self_ticks", "self_ns");
		if (!json_member(event, "total_ns"))
			json_remove_member(row->value, "self_ns");
		if (!json_member(event, "inclusive_ns"))
			json_remove_member(row->value, "inclusive_ns");
		if (!json_member(event, "inclusive")) {
			json_remove_member(row->value, "inclusive");
			json_remove_member(row->value, "inferred");
		}
	}
	fold_list_finish(&rows, event, "rows");
	convert_ticks(event, &conversion, "total_ticks", "total_ns");
	json_remove_member(event, "tick_multiplier");
	json_remove_member(event, "tick_shift");
}

DEFINE_STRING_MAP(namesake_map, size_t);

/* One recording can have two events of one name. They stay apart. */
static void gather_events(struct fold *fold, const struct saved_report *report,
			  struct fold_list *events)
{
	AUTO(namesake_map_deinit) struct namesake_map namesakes = { 0 };

	json_for_each(event, saved_report_events(report)) {
		size_t *earlier = namesake_map_insert(&namesakes, json_string_at(event, "name"));

		fold->lacks_memory |= !earlier;
		if (earlier)
			fold_list_add(fold, events, event, (*earlier)++);
	}
}

static int by_event(const void *left, const void *right, void *context)
{
	const struct fold_entry *a = left, *b = right;

	return fold_compare_at(a, b, "name") ?:
	       fold_compare_at(a, b, "unit") ?: COMPARE(a->rank, b->rank);
}

void merge_events(struct fold *fold, const struct saved_reports *reports)
{
	struct json_value *sum = reports->items[0].root;
	struct fold_list events = { 0 };

	vector_for_each(report, reports)
		gather_events(fold, report, &events);
	fold_list_unite(fold, &events, by_event, NULL, event_rules);
	fold_list_sort(&events, NULL, NULL);
	vector_for_each(event, &events)
		finish_event(fold, event->value, json_member(sum, "sort"));
	fold_list_finish(&events, sum, "events");
}
