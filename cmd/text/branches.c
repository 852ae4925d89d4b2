/* report --branch-stack, as tables. */
#include "base/cleanup.h"
#include "base/format/human.h"
#include "cmd/text/columns.h"
#include "cmd/text/instructions.h"
#include "cmd/text/text.h"
#include "decoder/format/event_notes.h"

enum { BRANCHES_BY_DEFAULT = 10 };

static void add_task_columns(struct table *table, const struct sort_order *order)
{
	for (unsigned i = 0; i < order->count; i++)
		if (!sort_key_is_of_code(order->keys[i]))
			table_add_column(table, report_key_columns[order->keys[i]]);
}

static void add_task(struct table *table, const struct sort_order *order,
		     const struct branch_row *row)
{
	for (unsigned i = 0; i < order->count; i++)
		if (!sort_key_is_of_code(order->keys[i]))
			report_add_key(table, &row->from, order->keys[i]);
}

/* Two ends leave no room for binaries, so one is named only where its code has no other name. */
static void add_end_columns(struct table *table, const struct sort_order *order, const char *title)
{
	struct table_column column = report_key_columns[SORT_SYMBOL];

	column.title = title;
	table_add_column(table, column);
	if (sort_order_has(order, SORT_SYMBOL) && sort_order_has(order, SORT_SRCLINE))
		table_add_column(table, report_key_columns[SORT_SRCLINE]);
}

static void add_end(struct table *table, const struct sort_order *order, const struct row_key *end)
{
	bool has_symbol = sort_order_has(order, SORT_SYMBOL);

	report_add_key(table, end,
		       end->function		  ? SORT_SYMBOL
		       : end->line && !has_symbol ? SORT_SRCLINE
						  : SORT_DSO);
	if (has_symbol && sort_order_has(order, SORT_SRCLINE))
		report_add_key(table, end, SORT_SRCLINE);
}

static void add_mean_cycles(struct table *table, const struct branch_counts *counts)
{
	if (counts->timed)
		table_printf(table, "%.1f", branch_mean_cycles(counts));
	else
		table_add(table, "-");
}

static void print_rows(struct output *out, const struct sort_order *order,
		       const struct branch_event *event, const struct format_options *format)
{
	AUTO(table_deinit) struct table table = { 0 };
	uint64_t total = event->total.count, rest = total;
	size_t shown = ROWS_SHOWN(&event->rows, counts.count, total, format, BRANCHES_BY_DEFAULT);

	table_add_column(&table, (struct table_column){ "Branches", true });
	table_add_column(&table, (struct table_column){ "Share", true, .style = STYLE_BOLD });
	if (event->total.judged)
		add_number_columns(&table, (const char *[]){ "Missed", "Rate", NULL });
	if (event->total.timed)
		table_add_column(&table, (struct table_column){ "Cycles", true });
	add_task_columns(&table, order);
	add_end_columns(&table, order, "From");
	add_end_columns(&table, order, "To");
	for (size_t i = 0; i < shown; i++) {
		const struct branch_row *row = &event->rows.items[i];
		const struct branch_counts *counts = &row->counts;

		table_add(&table, human_count(counts->count).text);
		table_add(&table, human_percent(counts->count, total).text);
		if (event->total.judged) {
			table_add(&table,
				  counts->judged ? human_count(counts->mispredicted).text : "-");
			table_add(&table, human_percent(counts->mispredicted, counts->judged).text);
		}
		if (event->total.timed)
			add_mean_cycles(&table, counts);
		add_task(&table, order, row);
		add_end(&table, order, &row->from);
		add_end(&table, order, &row->to);
		rest -= counts->count;
	}
	table_print(&table, out);
	rows_print_rest(out, format, event->rows.count - shown, rest, total);
}

static const struct {
	const char *title, *amount, *detail;
} rankings[BRANCH_MEASURE_COUNT] = {
	[BRANCHES_TAKEN] = { "The branches taken most", "Taken" },
	[BRANCHES_MISPREDICTED] = { "The branches mispredicted most", "Missed", "Rate" },
	[BRANCH_CYCLES] = { "The branches that end the most cycles since the branch before",
			    "Cycles", "Mean" },
};

static void branch_rows_deinit(struct branch_rows *rows)
{
	vector_deinit(rows);
}

static void print_ranking(struct output *out, const struct sort_order *order,
			  const struct branch_event *event, enum branch_measure measure,
			  const struct format_options *format, struct instruction_columns *columns)
{
	AUTO(table_deinit) struct table table = { 0 };
	AUTO(branch_rows_deinit) struct branch_rows ranked = { 0 };
	uint64_t total = branch_counts_measure(&event->total, measure), rest = total;
	bool has_names = false;

	vector_for_each(row, &event->singles)
		if (branch_counts_measure(&row->counts, measure))
			out->text.failed |= !vector_push(&ranked, *row);
	if (!ranked.count)
		return;
	branch_rows_rank(&ranked, measure);

	size_t shown = rows_within_top(
		PARTITION_POINT(i, ranked.count,
				(double)branch_counts_measure(&ranked.items[i].counts, measure) >=
					format->percent_limit / 100 * (double)total),
		format, BRANCHES_BY_DEFAULT);

	for (size_t i = 0; i < shown; i++) {
		const struct branch_row *row = &ranked.items[i];

		instruction_columns_note(columns, row->instruction, false);
		has_names |= row->to.function || row->to.image != row->from.image;
	}
	text_printf(&out->text, "\n%s\n", rankings[measure].title);
	table_add_column(&table, (struct table_column){ rankings[measure].amount, true });
	table_add_column(&table, (struct table_column){ "Share", true, .style = STYLE_BOLD });
	if (rankings[measure].detail)
		table_add_column(&table, (struct table_column){ rankings[measure].detail, true });
	add_task_columns(&table, order);
	instruction_columns_add(columns, &table);
	table_add_column(&table,
			 (struct table_column){ "To", .shortening = has_names ? SHORTEN_SYMBOL
									      : SHORTEN_NEVER });
	for (size_t i = 0; i < shown; i++) {
		const struct branch_row *row = &ranked.items[i];
		uint64_t amount = branch_counts_measure(&row->counts, measure);

		table_add(&table, human_count(amount).text);
		table_add(&table, human_percent(amount, total).text);
		if (measure == BRANCHES_MISPREDICTED)
			table_add(&table, human_percent(amount, row->counts.judged).text);
		if (measure == BRANCH_CYCLES)
			add_mean_cycles(&table, &row->counts);
		add_task(&table, order, row);
		instruction_columns_fill(columns, &table, row->instruction, false);
		instruction_columns_fill_target(columns, &table, row->instruction, row->target);
		rest -= amount;
	}
	table_print(&table, out);
	rows_print_rest(out, format, ranked.count - shown, rest, total);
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
	text_add_char(text, '\n');
	if (event->wrong_path)
		text_printf(text, "  %s on a wrong path left out\n",
			    human_count(event->wrong_path).text);
	if (total->count && (!total->judged || !total->timed))
		text_printf(text, "  %s not recorded\n",
			    total->judged  ? "cycles"
			    : total->timed ? "predictions"
					   : "predictions and cycles");
}

void branches_print_text(struct output *out, const struct branch_profile *profile,
			 const struct format_options *format)
{
	const struct query *query = profile->quality.query;
	struct instruction_columns columns = { &query->filter->own };

	print_quality_summary(out, &profile->quality);
	vector_for_each(event, &profile->events) {
		print_title(&out->text, event);
		event_print_selection(&out->writer, query, event->recorded);
		if (event->total.count)
			print_rows(out, &profile->order, event, format);
		for (enum branch_measure measure = 0; measure < BRANCH_MEASURE_COUNT; measure++)
			print_ranking(out, &profile->order, event, measure, format, &columns);
	}
	instruction_columns_explain(&columns, out);
}
