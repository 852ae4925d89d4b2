#include "cmd/text/diff.h"

#include <math.h>

#include "base/cleanup.h"
#include "cmd/output/line.h"
#include "cmd/text/columns.h"

static struct human signed_change(const struct diff_event *event, const struct diff_row *row)
{
	return diff_growth(event, growth_of(row->self.count));
}

static struct human relative_change(const struct diff_row *row)
{
	return diff_percent((double)row->self.count[OLD], (double)row->self.count[NEW]);
}

/* Noise is shown only to those who ask for a number of rows. */
static size_t rows_shown(const struct diff_event *event, uint64_t top)
{
	return top ? MIN(event->changed_rows + event->noisy_rows, top)
		   : MIN(event->changed_rows, ROWS_BY_DEFAULT);
}

/* Whether a move has a part in the row, and no change does. */
static bool has_only_moved(const struct diff_event *event, const struct diff_row *row)
{
	const char *name = diff_row_label(row, SORT_SYMBOL);

	if (!event->changes.move_count)
		return false;
	vector_for_each(change, &event->changes) {
		bool is_caller =
			change->kind != CHANGE_RENAMED && string_equal(change->function, name);

		if (is_caller || (change->callee && string_equal(change->callee, name)) ||
		    (change->old_name && string_equal(change->old_name, name)))
			return change_is_move(change);
	}
	return false;
}

static const char *mark_of(const struct diff_event *event, const struct diff_row *row)
{
	if (row->verdict == GATE_FAILS)
		return "FAIL";
	return row->is_excused || has_only_moved(event, row) ? "moved"
	       : row->has_changed			     ? NULL
							     : "noise";
}

static void add_hidden(struct text *text, const struct diff_event *event, size_t shown,
		       uint64_t top)
{
	size_t changed = event->changed_rows - MIN(shown, event->changed_rows);
	size_t noisy = event->changed_rows + event->noisy_rows - shown - changed;
	const char *cure = top ? "" : "; --top all shows them";

	if (changed)
		text_printf(text, "%s more row%s changed%s\n", human_count(changed).text,
			    human_plural(changed), cure);
	if (noisy)
		text_printf(text, "%s row%s within the noise%s\n", human_count(noisy).text,
			    noisy == 1 ? " differs" : "s differ", cure);
}

static void add_verdict(struct text *text, const char *const *labels, enum verdict_of_gate verdict,
			const char *subject, const struct gate *gate)
{
	static const char *const verbs[] = { [GATE_PASSES] = "did not grow",
					     [GATE_IS_UNSURE] = "may have grown",
					     [GATE_FAILS] = "grew" };

	text_printf(text, "%s %s %s by more than %g%%", labels[verdict], subject, verbs[verdict],
		    gate_percent(gate));
}

static void add_doubt(struct text *text, const struct diff_event *event,
		      const struct cost_pair *cost)
{
	struct ratio_range range = noise_range(&event->noise, cost);

	if (isfinite(range.most))
		text_printf(text, ": by %+.1f%% to %+.1f%%", (range.least - 1) * 100,
			    (range.most - 1) * 100);
}

/* Each verdict is a line that starts with its label. */
static void add_verdicts(struct text *text, const struct diff_rules *rules,
			 const struct diff_event *event, const char *const *labels)
{
	size_t rows = event->failing_rows ?: event->unsure_rows;

	if (rules->total.is_set) {
		add_verdict(text, labels, event->verdict, "the total", &rules->total);
		if (event->verdict == GATE_IS_UNSURE)
			add_doubt(text, event, &event->total);
		text_add_char(text, '\n');
	}
	if (event->gates_whole) {
		add_verdict(text, labels, event->whole_verdict, "the whole total",
			    diff_rules_whole_gate(rules));
		text_printf(text, ", from %s to %s\n",
			    diff_amount(event, event->whole.count[OLD]).text,
			    diff_amount(event, event->whole.count[NEW]).text);
	}
	if (!rules->symbol.is_set)
		return;
	text_printf(text, "%s %s row%s", labels[diff_event_row_verdict(event)],
		    rows ? human_count(rows).text : "no", rows > 1 ? "s" : "");
	if (rules->percent_limit > 0)
		text_printf(text, " with a share of %g%% or more", rules->percent_limit);
	text_printf(text, " %s by more than %g%%\n",
		    rows > event->failing_rows ? "may have grown" : "grew",
		    gate_percent(&rules->symbol));
}

static void print_table(struct output *out, const struct sort_order *order,
			const struct diff_event *event, size_t shown)
{
	static const char *const titles[] = { "Old", "New", "Change", "%" };
	AUTO(table_deinit) struct table table = { 0 };
	bool has_gate = event->failing_rows || event->excused_rows;
	bool has_marks = has_gate || event->changes.move_count || shown > event->changed_rows;

	for (size_t i = 0; i < ARRAY_SIZE(titles); i++)
		table_add_column(&table,
				 (struct table_column){ titles[i], true,
							.drop_order = i < SIDE_COUNT ? 2 : 0 });
	if (has_marks)
		table_add_column(&table, (struct table_column){ has_gate ? "Gate" : "" });
	for (unsigned i = 0; i < order->count; i++)
		table_add_column(&table, report_key_columns[order->keys[i]]);
	for (size_t i = 0; i < shown; i++) {
		const struct diff_row *row = &event->rows.items[i];

		table_add(&table, diff_amount(event, row->self.count[OLD]).text);
		table_add(&table, diff_amount(event, row->self.count[NEW]).text);
		table_add(&table, signed_change(event, row).text);
		table_add(&table, relative_change(row).text);
		table_style_last(&table, row->self.count[NEW] > row->self.count[OLD] ? STYLE_RED
										     : STYLE_GREEN);
		if (has_marks) {
			table_add(&table, mark_of(event, row));
			table_style_last(&table,
					 row->verdict == GATE_FAILS ? STYLE_RED : STYLE_PLAIN);
		}
		for (unsigned key = 0; key < order->count; key++)
			table_add(&table, diff_row_label(row, order->keys[key]));
	}
	table_print(&table, out);
}

static void print_event(struct output *out, const struct comparison *comparison,
			const struct diff_event *event, const struct diff_view *view)
{
	struct text *text = &out->text;
	size_t shown = rows_shown(event, view->top);

	text_add_char(text, '\n');
	display_add(text, event->name);
	text_add(text, ": ");
	diff_add_totals(text, event);
	text_add_char(text, '\n');
	add_verdicts(text, comparison->rules, event,
		     (const char *[]){ "PASS:", "UNSURE:", "FAIL:" });
	if (event->changes.count) {
		text_add_char(text, '\n');
		diff_print_changes(out, event, view->top);
	}
	if (event->hint) {
		size_t start = text->length;

		text_add(text, "Hint: ");
		display_add(text, event->hint);
		text_add_char(text, '\n');
		line_wrap(out, start);
	}
	if (shown)
		text_add_char(text, '\n');
	if (view->has_tree && event->paths.nodes.count) {
		diff_print_tree(out, event, view->top);
		return;
	}
	if (shown)
		print_table(out, &comparison->rules->order, event, shown);
	add_hidden(text, event, shown, view->top);
}

void diff_print_text(struct output *out, const struct comparison *comparison,
		     const struct diff_view *view)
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
	vector_for_each(event, &comparison->events)
		print_event(out, comparison, event, view);
}

/* Only a table's bar gets through a code span. */
void markdown_add_code(struct text *text, const char *name, bool in_table)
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
		const char *mark = mark_of(event, row);

		text_printf(text, "\n| %s | %s | %s | %s",
			    diff_amount(event, row->self.count[OLD]).text,
			    diff_amount(event, row->self.count[NEW]).text,
			    signed_change(event, row).text, relative_change(row).text);
		if (mark)
			text_printf(text, row->verdict == GATE_FAILS ? " **%s**" : " %s", mark);
		text_add(text, " |");
		for (unsigned key = 0; key < order->count; key++) {
			text_add_char(text, ' ');
			markdown_add_code(text, diff_row_label(row, order->keys[key]), true);
			text_add(text, " |");
		}
	}
	text_add(text, "\n\n");
}

void diff_print_markdown(struct output *out, const struct comparison *comparison,
			 const struct diff_view *view)
{
	struct text *text = &out->text;

	text_add(text, "### From ");
	markdown_add_code(text, comparison->sides[OLD].report->name, false);
	text_add(text, " to ");
	markdown_add_code(text, comparison->sides[NEW].report->name, false);
	text_add_char(text, '\n');
	vector_for_each(note, &comparison->notes) {
		text_add(text, "\n> Note: ");
		markdown_add_code(text, *note, false);
		text_add_char(text, '\n');
	}
	vector_for_each(event, &comparison->events) {
		text_add_char(text, '\n');
		markdown_add_code(text, event->name, false);
		text_add(text, ": ");
		diff_add_totals(text, event);
		text_add_char(text, '\n');
		add_verdicts(text, comparison->rules, event,
			     (const char *[]){ "\nPASS:", "\n**UNSURE:**", "\n**FAIL:**" });
		text_add(text, event->changes.count ? "\n" : "");
		diff_add_markdown_changes(text, event, view->top);

		size_t shown = rows_shown(event, view->top);

		if (shown)
			add_markdown_table(text, &comparison->rules->order, event, shown);
		add_hidden(text, event, shown, view->top);
	}
}
