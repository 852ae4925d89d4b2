
#include <stdio.h>

#include "base/cleanup.h"
#include "cmd/output/table.h"
#include "cmd/text/columns.h"
#include "cmd/text/text.h"
#include "decoder/format/human.h"

static struct human signed_change(const uint64_t counts[SIDE_COUNT])
{
	struct human change;

	snprintf(change.text, sizeof(change.text), "%c%.30s", counts[NEW] < counts[OLD] ? '-' : '+',
		 human_count(distance_between(counts)).text);
	return change;
}

static struct human relative_change(const uint64_t counts[SIDE_COUNT])
{
	struct human change = { "new" };

	if (counts[OLD])
		snprintf(change.text, sizeof(change.text), "%+.2f%%", percent_change(counts));
	return change;
}

static size_t rows_shown(const struct diff_event *event, uint64_t top)
{
	return MIN(event->changed_rows, top ?: ROWS_BY_DEFAULT);
}

static void add_totals(struct text *text, const struct diff_event *event)
{
	const char *unit = event->is_traced ? "instructions" : "events";

	if (event->total[OLD] == event->total[NEW])
		text_printf(text, ": %s %s in both\n", human_count(event->total[OLD]).text, unit);
	else
		text_printf(text, ": from %s to %s %s, %s (%s)\n",
			    human_count(event->total[OLD]).text,
			    human_count(event->total[NEW]).text, unit,
			    signed_change(event->total).text, relative_change(event->total).text);
}

static void add_hidden(struct text *text, const struct diff_event *event, uint64_t top)
{
	size_t hidden = event->changed_rows - rows_shown(event, top);

	if (hidden)
		text_printf(text, "%s more row%s changed%s\n", human_count(hidden).text,
			    human_plural(hidden), top ? "" : "; --top all shows them");
}

/* Each verdict is a line that starts with one of the two labels. */
static void add_verdicts(struct text *text, const struct diff_rules *rules,
			 const struct diff_event *event, const char *pass, const char *fail)
{
	if (rules->total.is_set)
		text_printf(text, "%s the total %s by more than %g%%\n", event->fails ? fail : pass,
			    event->fails ? "grew" : "did not grow", gate_percent(&rules->total));
	if (event->gates_whole)
		text_printf(text, "%s the whole total %s by more than %g%%, from %s to %s\n",
			    event->whole_fails ? fail : pass,
			    event->whole_fails ? "grew" : "did not grow",
			    gate_percent(diff_rules_whole_gate(rules)),
			    human_count(event->whole[OLD]).text,
			    human_count(event->whole[NEW]).text);
	if (!rules->symbol.is_set)
		return;
	if (event->failing_rows)
		text_printf(text, "%s %s row%s", fail, human_count(event->failing_rows).text,
			    human_plural(event->failing_rows));
	else
		text_printf(text, "%s no row", pass);
	if (rules->percent_limit > 0)
		text_printf(text, " with a share of %g%% or more", rules->percent_limit);
	text_printf(text, " grew by more than %g%%\n", gate_percent(&rules->symbol));
}

static void print_table(struct output *out, const struct sort_order *order,
			const struct diff_event *event, size_t shown)
{
	static const char *const titles[] = { "Old", "New", "Change", "%" };
	AUTO(table_deinit) struct table table = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(titles); i++)
		table_add_column(&table, (struct table_column){ titles[i], true });
	if (event->failing_rows || event->excused_rows)
		table_add_column(&table, (struct table_column){ "Gate" });
	for (unsigned i = 0; i < order->count; i++)
		table_add_column(&table, report_key_columns[order->keys[i]]);
	for (size_t i = 0; i < shown; i++) {
		const struct diff_row *row = &event->rows.items[i];

		table_add(&table, human_count(row->self[OLD]).text);
		table_add(&table, human_count(row->self[NEW]).text);
		table_add(&table, signed_change(row->self).text);
		table_add(&table, relative_change(row->self).text);
		table_style_last(&table, row->self[NEW] > row->self[OLD] ? STYLE_RED : STYLE_GREEN);
		if (event->failing_rows || event->excused_rows) {
			table_add(&table, row->fails ? "FAIL" : row->is_excused ? "moved" : NULL);
			table_style_last(&table, row->fails ? STYLE_RED : STYLE_PLAIN);
		}
		for (unsigned key = 0; key < order->count; key++)
			table_add(&table, diff_key_part(&row->key, order->keys[key]));
	}
	table_print(&table, out);
}

void diff_print_text(struct output *out, const struct comparison *comparison, uint64_t top)
{
	struct text *text = &out->text;

	for (unsigned side = 0; side < SIDE_COUNT; side++) {
		text_add(text, side == OLD ? "Old: " : "New: ");
		display_add(text, comparison->sides[side].report->name);
		text_add_char(text, '\n');
	}
	vector_for_each(note, &comparison->notes) {
		text_add(text, "Note: ");
		display_add(text, *note);
		text_add_char(text, '\n');
	}
	vector_for_each(event, &comparison->events) {
		text_add_char(text, '\n');
		display_add(text, event->name);
		add_totals(text, event);
		add_verdicts(text, comparison->rules, event, "PASS:", "FAIL:");
		if (!event->changed_rows)
			continue;
		text_add_char(text, '\n');
		print_table(out, &comparison->rules->order, event, rows_shown(event, top));
		add_hidden(text, event, top);
	}
}

/* In a code span, a name can be neither markup nor a mention. Only a table's bar gets through. */
static void add_code_span(struct text *text, const char *name, bool in_table)
{
	AUTO(text_deinit) struct text harmless = { 0 };

	display_add(&harmless, *name ? name : " ");
	text_add_char(text, '`');
	for (const char *c = text_string(&harmless); *c; c++) {
		if (*c == '`' || (*c == '\\' && c[1] == '|'))
			text_printf(text, "\\x%02x", *c);
		else if (*c == '|' && in_table)
			text_add(text, "\\|");
		else
			text_add_char(text, *c);
	}
	text_add_char(text, '`');
	text->failed |= harmless.failed;
}

static void add_markdown_table(struct text *text, const struct sort_order *order,
			       const struct diff_event *event, size_t shown)
{
	text_add(text, "\n| Old | New | Change | % |");
	for (unsigned i = 0; i < order->count; i++)
		text_printf(text, " %s |", report_key_columns[order->keys[i]].title);
	text_add(text, "\n|--:|--:|--:|--:|");
	for (unsigned i = 0; i < order->count; i++)
		text_add(text, "---|");
	for (size_t i = 0; i < shown; i++) {
		const struct diff_row *row = &event->rows.items[i];

		text_printf(text, "\n| %s | %s | %s | %s%s |", human_count(row->self[OLD]).text,
			    human_count(row->self[NEW]).text, signed_change(row->self).text,
			    relative_change(row->self).text,
			    row->fails	      ? " **FAIL**"
			    : row->is_excused ? " moved"
					      : "");
		for (unsigned key = 0; key < order->count; key++) {
			text_add_char(text, ' ');
			add_code_span(text, diff_key_part(&row->key, order->keys[key]), true);
			text_add(text, " |");
		}
	}
	text_add(text, "\n\n");
}

void diff_print_markdown(struct output *out, const struct comparison *comparison, uint64_t top)
{
	struct text *text = &out->text;

	text_add(text, "### From ");
	add_code_span(text, comparison->sides[OLD].report->name, false);
	text_add(text, " to ");
	add_code_span(text, comparison->sides[NEW].report->name, false);
	text_add_char(text, '\n');
	vector_for_each(note, &comparison->notes) {
		text_add(text, "\n> Note: ");
		add_code_span(text, *note, false);
		text_add_char(text, '\n');
	}
	vector_for_each(event, &comparison->events) {
		text_add_char(text, '\n');
		add_code_span(text, event->name, false);
		add_totals(text, event);
		add_verdicts(text, comparison->rules, event, "\nPASS:", "\n**FAIL:**");
		if (event->changed_rows)
			add_markdown_table(text, &comparison->rules->order, event,
					   rows_shown(event, top));
		add_hidden(text, event, top);
	}
}
