#include "base/cleanup.h"
#include "cmd/output/table.h"
#include "cmd/text/columns.h"
#include "cmd/text/text.h"
#include "decoder/format/event_notes.h"
#include "decoder/format/human.h"
#include "decoder/format/quality/summary.h"
#include "decoder/query/samples.h"

static bool has_inferred(const struct profile_event *event, size_t shown)
{
	for (size_t i = 0; i < shown; i++)
		if (event->rows.items[i].counts.inferred)
			return true;
	return false;
}

static void add_inclusive_columns(struct table *table, const struct profile_event *event,
				  bool shows_inferred)
{
	table_add_column(table, (struct table_column){ "Inclusive", true });
	table_add_column(table, (struct table_column){ "Share", true, .style = STYLE_BOLD });
	if (shows_inferred)
		table_add_column(table,
				 (struct table_column){ "Inferred", true, .style = STYLE_YELLOW });
	if (event->conversion)
		table_add_column(table, (struct table_column){ "Time", true });
	table_add_column(table, (struct table_column){ "Self", true });
	table_add_column(table, (struct table_column){ "Self %", true });
	table_add_column(
		table, (struct table_column){ event->is_traced ? "Calls" : "Self samples", true });
	if (event->conversion)
		table_add_column(table, (struct table_column){ "Self time", true });
}

static void add_columns(struct table *table, const struct profile_event *event,
			const struct sort_order *order, bool shows_inferred)
{
	if (event->total.inclusive)
		add_inclusive_columns(table, event, shows_inferred);
	else
		report_add_count_columns(table, event->is_traced ? "Instructions" : "Events",
					 event->is_traced, event->conversion);
	for (unsigned i = 0; i < order->count; i++)
		table_add_column(table, report_key_columns[order->keys[i]]);
}

static void add_row(struct table *table, const struct profile_event *event,
		    const struct sort_order *order, const struct profile_row *row,
		    bool shows_inferred)
{
	const struct row_counts *counts = &row->counts;
	uint64_t whole = MAX(event->total.self, event->total.inclusive);

	if (event->total.inclusive) {
		table_add(table, human_count(counts->inclusive).text);
		table_add(table, human_percent(counts->inclusive, whole).text);
		if (shows_inferred)
			table_add(table, counts->inferred
						 ? human_percent(counts->inferred, whole).text
						 : "-");
		report_add_ticks(table, event->conversion, counts->inclusive_ticks);
	}
	table_add(table, human_count(counts->self).text);
	table_add(table, human_percent(counts->self, whole).text);
	table_add(table, human_count(event->is_traced ? counts->calls : counts->samples).text);
	report_add_ticks(table, event->conversion, counts->ticks);
	for (unsigned i = 0; i < order->count; i++)
		report_add_key(table, &row->key, order->keys[i]);
}

static void print_title(struct output *out, const struct profile_event *event, bool is_filtered)
{
	display_add(&out->text, event->name);
	if (event->is_traced)
		text_printf(&out->text, ": %s instructions", human_count(event->total.self).text);
	else if (event->lacks_periods)
		text_printf(&out->text, ": %s sample%s without periods (perf record -P adds them)",
			    human_count(event->total.samples).text,
			    human_plural(event->total.samples));
	else
		text_printf(&out->text, ": %s event%s in %s sample%s",
			    human_count(event->total.self).text, human_plural(event->total.self),
			    human_count(event->total.samples).text,
			    human_plural(event->total.samples));
	text_add(&out->text, is_filtered ? " pass the filters\n" : "\n");
}

static void print_event(struct output *out, const struct profile *profile,
			const struct profile_event *event, const struct format_options *format)
{
	AUTO(table_deinit) struct table table = { 0 };
	size_t shown = report_rows_shown(event, format, ROWS_BY_DEFAULT);
	bool is_filtered = !filter_is_empty(profile->quality.query->filter);
	bool shows_inferred = has_inferred(event, shown);
	uint64_t rest = event->total.self;

	text_add_char(&out->text, '\n');
	if (is_filtered || !event->is_traced || profile->events.count > 1)
		print_title(out, event, is_filtered);
	event_print_selection(&out->writer, profile->quality.query, event->recorded);
	add_columns(&table, event, &profile->order, shows_inferred);
	for (size_t i = 0; i < shown; i++) {
		add_row(&table, event, &profile->order, &event->rows.items[i], shows_inferred);
		rest -= MIN(rest, event->rows.items[i].counts.self);
	}
	table_print(&table, out);
	rows_print_rest(out, format, event->rows.count - shown, rest, event->total.self);
}

/* Making the stacks can cost many times what a flat profile does. */
static void mention_unused_stacks(struct output *out, const struct quality *quality)
{
	if (quality->sampled_stacks.count || !quality->samples.samples ||
	    !query_has_stacks(quality->query))
		return;
	print_footnote(out, "The samples have call stacks; --children and --tree show them, "
			    "and how many are cut short");
}

void report_print_text(struct output *out, const struct profile *profile,
		       const struct format_options *format)
{
	quality_print_summary(&out->writer, &profile->quality);
	mention_unused_stacks(out, &profile->quality);
	vector_for_each(event, &profile->events)
		if (event->rows.count)
			print_event(out, profile, event, format);
}
