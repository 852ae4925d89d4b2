/* report --branch-stack, as text and as JSON. */
#include "base/cleanup.h"
#include "cmd/event_notes.h"
#include "cmd/report/report.h"
#include "decoder/format/human.h"
#include "decoder/format/json/event.h"
#include "decoder/format/json/quality.h"
#include "decoder/format/quality/summary.h"

static bool is_of_code(enum sort_key key)
{
	return key == SORT_DSO || key == SORT_SYMBOL;
}

static double mean_cycles(const struct branch_counts *counts)
{
	return (double)counts->cycles / (double)counts->timed;
}

static void add_end_columns(struct table *table, const struct sort_order *order, const char *binary,
			    const char *function)
{
	struct table_column column = report_key_columns[SORT_DSO];

	column.title = binary;
	table_add_column(table, column);
	column = report_key_columns[SORT_SYMBOL];
	column.title = function;
	if (sort_order_has(order, SORT_SYMBOL))
		table_add_column(table, column);
}

static void add_columns(struct table *table, const struct branch_event *event,
			const struct sort_order *order)
{
	table_add_column(table, (struct table_column){ "Branches", true });
	table_add_column(table, (struct table_column){ "Share", true, .style = STYLE_BOLD });
	if (event->total.judged) {
		table_add_column(table, (struct table_column){ "Mispredicted", true });
		table_add_column(table, (struct table_column){ "Rate", true });
	}
	if (event->total.timed)
		table_add_column(table, (struct table_column){ "Cycles", true });
	for (unsigned i = 0; i < order->count; i++)
		if (!is_of_code(order->keys[i]))
			table_add_column(table, report_key_columns[order->keys[i]]);
	add_end_columns(table, order, "From binary", "From function");
	add_end_columns(table, order, "To binary", "To function");
}

static void add_end(struct table *table, const struct sort_order *order, const struct row_key *end)
{
	report_add_key(table, end, SORT_DSO);
	if (sort_order_has(order, SORT_SYMBOL))
		report_add_key(table, end, SORT_SYMBOL);
}

static void add_row(struct table *table, const struct branch_event *event,
		    const struct sort_order *order, const struct branch_row *row)
{
	const struct branch_counts *counts = &row->counts;

	table_add(table, human_count(counts->count).text);
	table_add(table, human_percent(counts->count, event->total.count).text);
	if (event->total.judged) {
		table_add(table, counts->judged ? human_count(counts->mispredicted).text : "-");
		table_add(table, human_percent(counts->mispredicted, counts->judged).text);
	}
	if (counts->timed)
		table_printf(table, "%.1f", mean_cycles(counts));
	else if (event->total.timed)
		table_add(table, "-");
	for (unsigned i = 0; i < order->count; i++)
		if (!is_of_code(order->keys[i]))
			report_add_key(table, &row->from, order->keys[i]);
	add_end(table, order, &row->from);
	add_end(table, order, &row->to);
}

static void print_title(struct text *text, const struct branch_event *event)
{
	const struct branch_counts *total = &event->total;

	text_add_char(text, '\n');
	display_add(text, event->recorded->name);
	text_printf(text, ": %s branch%s in %s sample%s", human_count(total->count).text,
		    total->count == 1 ? "" : "es", human_count(event->samples).text,
		    human_plural(event->samples));
	if (total->judged)
		text_printf(text, ", %s mispredicted",
			    human_percent(total->mispredicted, total->judged).text);
	if (event->wrong_path)
		text_printf(text, "; %s on a wrong path left out",
			    human_count(event->wrong_path).text);
	if (total->count && !total->judged)
		text_add(text, "; predictions not recorded");
	if (total->count && !total->timed)
		text_add(text, "; cycles not recorded");
	text_add_char(text, '\n');
}

static void print_event_text(struct output *out, const struct branch_profile *profile,
			     const struct branch_event *event, const struct format_options *format)
{
	AUTO(table_deinit) struct table table = { 0 };
	uint64_t total = event->total.count, rest = total;
	size_t shown = ROWS_SHOWN(&event->rows, counts.count, total, format, ROWS_BY_DEFAULT);

	print_title(&out->text, event);
	event_print_selection(out, session_file(profile->quality.query->session), event->recorded);
	if (!total)
		return;
	add_columns(&table, event, &profile->order);
	for (size_t i = 0; i < shown; i++) {
		add_row(&table, event, &profile->order, &event->rows.items[i]);
		rest -= event->rows.items[i].counts.count;
	}
	table_print(&table, out);
	rows_print_rest(out, format, event->rows.count - shown, rest, total);
}

static void print_counts(struct json *json, const struct branch_counts *counts, const char *name)
{
	json_unsigned(json, name, counts->count);
	if (counts->judged) {
		json_unsigned(json, "mispredicted", counts->mispredicted);
		json_unsigned(json, "predicted", counts->judged - counts->mispredicted);
	}
	if (counts->timed) {
		json_unsigned(json, "timed", counts->timed);
		json_double(json, "mean_cycles", mean_cycles(counts), 2);
	}
}

static void print_end(struct json *json, const char *name, const struct sort_order *order,
		      const struct row_key *end)
{
	json_begin_object(json, name);
	report_print_key(json, end, SORT_DSO);
	if (sort_order_has(order, SORT_SYMBOL))
		report_print_key(json, end, SORT_SYMBOL);
	report_print_identity(json, end);
	json_end_object(json);
}

static void print_row(struct json *json, const struct sort_order *order,
		      const struct branch_row *row)
{
	json_begin_object(json, NULL);
	for (unsigned i = 0; i < order->count; i++)
		if (!is_of_code(order->keys[i]))
			report_print_key(json, &row->from, order->keys[i]);
	print_end(json, "from", order, &row->from);
	print_end(json, "to", order, &row->to);
	print_counts(json, &row->counts, "count");
	json_end_object(json);
}

static void print_event_json(struct output *out, struct json *json,
			     const struct branch_profile *profile, const struct branch_event *event,
			     const struct format_options *format)
{
	size_t shown =
		ROWS_SHOWN(&event->rows, counts.count, event->total.count, format, UINT64_MAX);

	json_begin_object(json, NULL);
	json_string(json, "name", event->recorded->name);
	json_string(json, "unit", "branches");
	event_print_notes_json(json, session_file(profile->quality.query->session),
			       event->recorded);
	json_unsigned(json, "samples", event->samples);
	print_counts(json, &event->total, "total");
	json_unsigned(json, "wrong_path", event->wrong_path);
	json_unsigned(json, "rows_left_out", event->rows.count - shown);
	json_begin_array(json, "rows");
	for (size_t i = 0; i < shown && writer_flush_if_full(&out->writer); i++)
		print_row(json, &profile->order, &event->rows.items[i]);
	json_end_array(json);
	json_end_object(json);
}

void report_print_branches(struct output *out, const struct branch_profile *profile,
			   const struct format_options *format)
{
	struct json json = json_into(&out->text);

	if (!format->json) {
		quality_print_summary(&out->writer, &profile->quality);
		vector_for_each(event, &profile->events)
			print_event_text(out, profile, event, format);
		return;
	}
	json_begin_object(&json, NULL);
	json_string(&json, "schema", "ptdecode.branches/1");
	json_string(&json, "file", session_name(profile->quality.query->session));
	quality_print_json(&json, &profile->quality);
	json_begin_array(&json, "events");
	vector_for_each(event, &profile->events)
		print_event_json(out, &json, profile, event, format);
	json_end_array(&json);
	json_end_object(&json);
}
