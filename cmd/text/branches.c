/* report --branch-stack, as tables. */
#include "base/cleanup.h"
#include "cmd/text/columns.h"
#include "cmd/text/text.h"
#include "decoder/format/event_notes.h"
#include "decoder/format/human.h"
#include "decoder/format/quality/summary.h"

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
		if (!sort_key_is_of_code(order->keys[i]))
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
		table_printf(table, "%.1f", branch_mean_cycles(counts));
	else if (event->total.timed)
		table_add(table, "-");
	for (unsigned i = 0; i < order->count; i++)
		if (!sort_key_is_of_code(order->keys[i]))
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

static void print_event(struct output *out, const struct branch_profile *profile,
			const struct branch_event *event, const struct format_options *format)
{
	AUTO(table_deinit) struct table table = { 0 };
	uint64_t total = event->total.count, rest = total;
	size_t shown = ROWS_SHOWN(&event->rows, counts.count, total, format, ROWS_BY_DEFAULT);

	print_title(&out->text, event);
	event_print_selection(&out->writer, profile->quality.query, event->recorded);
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

void branches_print_text(struct output *out, const struct branch_profile *profile,
			 const struct format_options *format)
{
	quality_print_summary(&out->writer, &profile->quality);
	vector_for_each(event, &profile->events)
		print_event(out, profile, event, format);
}
