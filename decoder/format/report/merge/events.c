/* Adds up events and their rows, which it tells apart and orders as a profile does. */
#include "base/cleanup.h"
#include "base/map.h"
#include "base/string.h"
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
	{ "total_elapsed_ns", FOLD_ADD_IF_IN_ALL },
	{ "inclusive_elapsed_ns", FOLD_ADD_IF_IN_ALL },
	{ NULL, FOLD_KEEP },
};

static const struct member_rule row_rules[] = {
	{ "self", FOLD_ADD },
	{ "calls", FOLD_ADD },
	{ "samples", FOLD_ADD },
	{ "self_ns", FOLD_ADD },
	{ "self_ticks", FOLD_ADD },
	{ "inclusive", FOLD_ADD },
	{ "inclusive_ns", FOLD_ADD },
	{ "inferred", FOLD_ADD },
	{ "self_elapsed_ns", FOLD_ADD },
	{ "inclusive_elapsed_ns", FOLD_ADD },
	{ NULL, FOLD_KEEP },
};

/* Looked up once, since sorting would spend most of its time on that. */
struct row_keys {
	const char *dso, *linkage_name, *srcline;
	const struct json_object *build_id, *inlined;
	uint64_t offset;
};

/* "" for what is not known, which comes first. */
static const char *known_at(const struct json_object *row, const char *key)
{
	const char *name = json_string_at(row, key);

	return name && !string_equal(name, "[unknown]") ? name : "";
}

static struct row_keys keys_of(const struct json_object *row)
{
	return (struct row_keys){
		.dso = known_at(row, "dso"),
		.linkage_name = json_string_at(row, "linkage_name") ?: known_at(row, "symbol"),
		.srcline = known_at(row, "srcline"),
		.build_id = json_member(row, "build_id"),
		.inlined = json_member(row, "inlined"),
		.offset = strtoull(known_at(row, "offset"), NULL, 16),
	};
}

static int compare_binaries(const struct row_keys *a, const struct row_keys *b)
{
	return strcmp(a->dso, b->dso) ?: json_compare(a->build_id, b->build_id);
}

static int compare_functions(const struct row_keys *a, const struct row_keys *b)
{
	int order = json_compare(a->inlined, b->inlined) ?: COMPARE(a->offset, b->offset);

	if (order)
		return order;
	order = strcmp(a->linkage_name, b->linkage_name);
	return !order && starts_with(a->linkage_name, "0x") ? compare_binaries(a, b) : order;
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
	const struct row_keys *left = a->keys, *right = b->keys;

	if (string_equal(key, "dso"))
		return compare_binaries(left, right);
	if (string_equal(key, "symbol"))
		return compare_functions(left, right);
	if (string_equal(key, "srcline"))
		return compare_lines(left->srcline, right->srcline);
	return fold_compare_at(a, b, key);
}

static int by_keys(const void *a, const void *b, void *names)
{
	int order = 0;

	for (const char *const *name = names; *name && !order; name++)
		order = compare_by(a, b, *name);
	return order;
}

static int highest_rank_first(const void *left, const void *right, void *context)
{
	const struct fold_entry *a = left, *b = right;

	return COMPARE(b->rank, a->rank);
}

/* Adds up those with the same keys, and sorts them: the largest first, and then by their keys. */
static void unite_rows(struct fold *fold, struct fold_list *rows, const struct json_object *sort)
{
	struct row_keys *keys = calloc(rows->count + 1, sizeof(*keys));
	const char *names[MOST_SORT_KEYS + 1] = { NULL };

	if (!keys) {
		fold->lacks_memory = true;
		return;
	}
	for (size_t i = 0; i < json_item_count(sort); i++)
		names[i] = json_text(json_item(sort, i));
	for (size_t i = 0; i < rows->count; i++) {
		keys[i] = keys_of(rows->items[i].value);
		rows->items[i].keys = &keys[i];
	}
	fold_list_unite(fold, rows, by_keys, names, row_rules);
	for (size_t i = 0; i < rows->count; i++) {
		struct json_object *row = rows->items[i].value;

		rows->items[i] =
			(struct fold_entry){ row, .rank = json_count_at(row, "self"), .order = i };
	}
	fold_list_sort(rows, highest_rank_first, NULL);
	free(keys);
}

/* Nanoseconds round, so those of shards are worked out again from the sum of their ticks. */
static void convert_ticks(struct fold *fold, struct json_object *object,
			  const struct tsc_conversion *conversion, const char *ticks,
			  const char *nanoseconds)
{
	if (json_has(object, ticks))
		fold_set_count(fold, object, nanoseconds,
			       tsc_duration_ns(conversion, json_count_at(object, ticks)));
	json_object_object_del(object, ticks);
}

/* The sum is left in the first of them. */
static void add_up_events(struct fold *fold, const struct fold_entry *events, size_t count,
			  const struct json_object *keys)
{
	struct json_object *event = events[0].value;
	struct fold_list rows = { 0 };

	for (size_t i = 1; i < count; i++)
		fold_object(fold, event, events[i].value, event_rules);
	for (size_t i = count; i-- > 0;)
		json_for_each(row, json_member(events[i].value, "rows"))
			fold_list_add(fold, &rows, row, 0);

	struct tsc_conversion conversion = {
		.multiplier = (uint32_t)json_count_at(event, "tick_multiplier"),
		.shift = (uint8_t)MIN(json_count_at(event, "tick_shift"), 127),
	};

	unite_rows(fold, &rows, keys);
	vector_for_each(row, &rows) {
		convert_ticks(fold, row->value, &conversion, "self_ticks", "self_ns");
		if (!json_has(event, "total_ns"))
			json_object_object_del(row->value, "self_ns");
		if (!json_has(event, "inclusive_ns"))
			json_object_object_del(row->value, "inclusive_ns");
		if (!json_has(event, "inclusive")) {
			json_object_object_del(row->value, "inclusive");
			json_object_object_del(row->value, "inferred");
		}
	}
	fold_list_finish(fold, &rows, event, "rows");
	convert_ticks(fold, event, &conversion, "total_ticks", "total_ns");
	json_object_object_del(event, "tick_multiplier");
	json_object_object_del(event, "tick_shift");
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
	struct json_object *sum = reports->items[0].root;
	struct fold_list events = { 0 };
	size_t kept = 0;

	vector_for_each(report, reports)
		gather_events(fold, report, &events);
	fold_list_sort(&events, by_event, NULL);
	for (size_t first = 0, end = 0; first < events.count; first = end) {
		while (end < events.count &&
		       by_event(&events.items[first], &events.items[end], NULL) == 0)
			end++;
		add_up_events(fold, &events.items[first], end - first, json_member(sum, "sort"));
		events.items[kept++] = events.items[first];
	}
	events.count = kept;
	fold_list_sort(&events, NULL, NULL);
	fold_list_finish(fold, &events, sum, "events");
}
