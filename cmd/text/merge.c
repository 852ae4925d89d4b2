
#include <inttypes.h>

#include "base/cleanup.h"
#include "base/format/human.h"
#include "cmd/text/columns.h"
#include "cmd/text/measure.h"
#include "cmd/text/text.h"

static void print_summary(struct output *out, const struct saved_report *sum, size_t shards)
{
	const struct json_object *quality = saved_report_quality(sum);
	uint64_t bytes = json_count_at(quality, "trace_bytes");
	uint64_t reports = MAX(json_count_at(sum->root, "reports"), 1);
	bool is_complete = json_is_true_at(quality, "complete");
	AUTO(text_deinit) struct text losses = { 0 };

	if (shards) {
		display_add(&out->text, json_string_at(sum->root, "file") ?: sum->name);
		text_printf(&out->text, ": the sum of %zu shard%s\n", shards, human_plural(shards));
	} else {
		text_printf(&out->text, "The sum of %s report%s\n", human_count(reports).text,
			    human_plural(reports));
	}
	writer_style(&out->writer, is_complete ? STYLE_GREEN : STYLE_YELLOW);
	if (bytes)
		text_printf(&out->text, "Decoded %s of %s. ",
			    human_percent(json_count_at(quality, "decoded_bytes"), bytes).text,
			    human_bytes(bytes).text);
	text_add(&losses, is_complete ? "No gaps or losses" : "Incomplete: ");
	if (!is_complete)
		saved_quality_describe(quality, &losses);
	display_add(&out->text, text_string(&losses));
	writer_style(&out->writer, STYLE_PLAIN);
	text_add_char(&out->text, '\n');
}

static struct table_column column_for(const char *name)
{
	for (enum sort_key key = 0; key < SORT_KEY_COUNT; key++)
		if (string_equal(sort_key_name(key), name))
			return report_key_columns[key];
	return (struct table_column){ "Other" };
}

static void add_key(struct table *table, const struct json_object *row, const char *key)
{
	const struct json_object *value = json_member(row, key);

	if (json_is(value, JSON_COUNT))
		table_printf(table, "%" PRIu64, json_count(value));
	else if (!json_is(value, JSON_STRING))
		table_add(table, string_equal(key, "comm") ? "[unknown]" : "-");
	else if (string_equal(key, "dso") || string_equal(key, "srcline"))
		table_add(table, basename(json_text(value)));
	else if (string_equal(key, "symbol"))
		table_printf(table, "%s%s", json_string_at(row, "label") ?: json_text(value),
			     json_is_true_at(row, "inlined") ? " (inlined)" : "");
	else
		table_add(table, json_text(value));
}

static struct measure measure_of(const struct json_object *event)
{
	if (saved_event_is_traced(event))
		return (struct measure){ WEIGHT_INSTRUCTIONS };
	return (struct measure){ saved_event_counts_time(event) ? WEIGHT_TIME : WEIGHT_EVENTS };
}

static void add_row(struct table *table, const struct json_object *event,
		    const struct json_object *keys, const struct json_object *row)
{
	const char *headers = saved_event_is_traced(event) ? "calls" : "samples";
	uint64_t self = json_count_at(row, "self"), time = json_count_at(row, "self_ns");

	table_add(table, measure_human(measure_of(event), self).text);
	table_add(table, human_percent(self, json_count_at(event, "total")).text);
	table_add(table, human_count(json_count_at(row, headers)).text);
	if (json_has(event, "total_ns"))
		table_add(table, time ? human_duration(time).text : "-");
	json_for_each(key, keys)
		add_key(table, row, json_text(key));
}

static void print_event(struct output *out, const struct json_object *event,
			const struct json_object *keys, const struct format_options *format)
{
	AUTO(table_deinit) struct table table = { 0 };
	struct visible_rows rows = visible_rows_of(event, format, ROWS_BY_DEFAULT);
	const struct json_object *all = json_member(event, "rows");
	uint64_t total = json_count_at(event, "total"), rest = total;
	bool is_traced = saved_event_is_traced(event);

	if (!json_item_count(all))
		return;
	text_add_char(&out->text, '\n');
	display_add(&out->text, json_string_at(event, "name"));
	text_add(&out->text, ": ");
	measure_add_amount(&out->text, measure_of(event), total);
	text_add_char(&out->text, '\n');
	report_add_count_columns(&table, measure_title(measure_of(event)), is_traced,
				 json_has(event, "total_ns"));
	json_for_each(key, keys)
		table_add_column(&table, column_for(json_text(key)));
	for (size_t i = 0; i < rows.shown; i++) {
		const struct json_object *row = json_item(all, i);

		add_row(&table, event, keys, row);
		rest -= MIN(rest, json_count_at(row, "self"));
	}
	table_print(&table, out);
	rows_print_rest(out, format, rows.hidden, rest, total);
}

void merge_print_text(struct output *out, const struct merged_report *sum,
		      const struct format_options *format)
{
	print_summary(out, sum->report, sum->shards);
	json_for_each(event, saved_report_events(sum->report))
		print_event(out, event, json_member(sum->report->root, "sort"), format);
}
