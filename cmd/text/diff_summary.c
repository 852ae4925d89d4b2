/* What follows the comparisons of two folders: a line for each, and the sums. */
#include "base/cleanup.h"
#include "cmd/text/diff.h"

static void begin_row(struct diff_summary *summary, const char *name)
{
	struct table *table = &summary->table;

	if (!table->columns.count) {
		table_add_column(table,
				 (struct table_column){ "Name", .shortening = SHORTEN_PATH });
		table_add_column(table, (struct table_column){ "%", true });
		table_add_column(table,
				 (struct table_column){ "Result", .shortening = SHORTEN_END });
	}
	table_add(table, name);
}

void diff_summary_add(struct diff_summary *summary, const char *name,
		      const struct comparison *comparison)
{
	static const char *const labels[] = {
		[GATE_PASSES] = "PASS", [GATE_IS_UNSURE] = "UNSURE", [GATE_FAILS] = "FAIL"
	};
	const struct diff_event *event = comparison->events.items;
	const uint64_t *total = event->total.count;
	enum verdict_of_gate verdict = comparison_verdict(comparison);
	AUTO(text_deinit) struct text result = { 0 };

	if (diff_rules_have_gate(comparison->rules))
		text_printf(&result, "%-8s", labels[verdict]);
	if (event->changes.count)
		change_add_sentence(&result, event->changes.items);
	else if (!noise_is_exceeded(&event->noise, &event->total) && !event->changed_rows)
		text_add(&result, distance_between(total) ? "within noise" : "no change");
	while (result.length && result.data[result.length - 1] == ' ')
		result.length--;
	begin_row(summary, name);
	table_add(&summary->table, diff_percent((double)total[OLD], (double)total[NEW]).text);
	table_add(&summary->table, text_string(&result));
	table_style_last(&summary->table, verdict == GATE_FAILS ? STYLE_RED : STYLE_PLAIN);
	summary->table.strings.failed |= result.failed;
	summary->by_verdict[verdict]++;
}

void diff_summary_add_remark(struct diff_summary *summary, const char *name, const char *remark)
{
	begin_row(summary, name);
	table_add(&summary->table, NULL);
	table_add(&summary->table, remark);
	table_style_last(&summary->table, STYLE_YELLOW);
}

static void add_count(struct text *text, size_t count, const char *what)
{
	if (count)
		text_printf(text, ", %zu %s", count, what);
}

void diff_summary_print(const struct diff_summary *summary, struct output *out, bool has_gate,
			bool in_markdown)
{
	const size_t *verdicts = summary->by_verdict;
	size_t compared = verdicts[GATE_PASSES] + verdicts[GATE_IS_UNSURE] + verdicts[GATE_FAILS];

	/* Indented, no name in it is markup. */
	struct table table = summary->table;

	table.indent = in_markdown ? 4 : 0;
	text_add(&out->text, in_markdown ? "### Summary\n\n" : "");
	table_print(&table, out);
	text_printf(&out->text, "\n%zu pair%s compared", compared, human_plural(compared));
	add_count(&out->text, has_gate ? verdicts[GATE_PASSES] : 0, "passed");
	add_count(&out->text, verdicts[GATE_IS_UNSURE], "unsure");
	add_count(&out->text, verdicts[GATE_FAILS], "failed");
	add_count(&out->text, summary->failures, "not comparable");
	add_count(&out->text, summary->unpaired,
		  summary->unpaired == 1 ? "file unpaired" : "files unpaired");
	text_add_char(&out->text, '\n');
}
