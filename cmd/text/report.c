#include "base/cleanup.h"
#include "base/format/human.h"
#include "cmd/output/table.h"
#include "cmd/text/columns.h"
#include "cmd/text/measure.h"
#include "cmd/text/text.h"
#include "decoder/analysis/calltree/leaves.h"
#include "decoder/format/event_notes.h"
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
	struct measure measure = measure_of_event(event);

	table_add_column(table, (struct table_column){ "Inclusive", true });
	table_add_column(table, (struct table_column){ "Share", true, .style = STYLE_BOLD });
	if (shows_inferred)
		table_add_column(table,
				 (struct table_column){ "Inferred", true, .style = STYLE_YELLOW });
	measure_add_other_column(table, measure, event->conversion, false);
	table_add_column(table, (struct table_column){ "Self", true, .drop_order = DROP_FIRST });
	table_add_column(table, (struct table_column){ "Self %", true });
	table_add_column(
		table, (struct table_column){ event->is_traced ? "Calls" : "Self samples", true });
	measure_add_other_column(table, measure, event->conversion, true);
}

static void add_columns(struct table *table, const struct profile_event *event,
			const struct sort_order *order, bool shows_inferred)
{
	struct measure measure = measure_of_event(event);

	if (profile_event_has_inclusive(event)) {
		add_inclusive_columns(table, event, shows_inferred);
	} else {
		report_add_count_columns(table, measure_title(measure), event->is_traced, false);
		measure_add_other_column(table, measure, event->conversion, false);
	}
	for (unsigned i = 0; i < order->count; i++)
		table_add_column(table, report_key_columns[order->keys[i]]);
}

static void add_row(struct table *table, const struct profile_event *event,
		    const struct sort_order *order, const struct profile_row *row,
		    bool shows_inferred)
{
	const struct row_counts *counts = &row->counts;
	struct measure measure = measure_of_event(event);
	uint64_t self = profile_event_weigh(event, counts, false);
	uint64_t inclusive = profile_event_weigh(event, counts, true);
	uint64_t whole = MAX(profile_event_weigh(event, &event->total, false),
			     profile_event_weigh(event, &event->total, true));
	uint64_t times = event->is_traced ? counts->calls : counts->samples;

	if (profile_event_has_inclusive(event)) {
		table_add(table, measure_human(measure, inclusive).text);
		table_add(table, human_percent(inclusive, whole).text);
		if (shows_inferred)
			table_add(table, counts->inferred ? human_percent(counts->inferred,
									  event->total.inclusive)
								    .text
							  : "-");
		measure_add_other(table, measure, event->conversion, counts->inclusive,
				  counts->inclusive_ticks);
	}
	table_add(table, measure_human(measure, self).text);
	table_add(table, human_percent(self, whole).text);
	table_add(table,
		  times || function_has_calls(row->key.function) ? human_count(times).text : "-");
	measure_add_other(table, measure, event->conversion, counts->self, counts->ticks);
	for (unsigned i = 0; i < order->count; i++)
		report_add_key(table, &row->key, order->keys[i]);
}

static void print_title(struct output *out, const struct profile_event *event, bool is_filtered)
{
	display_add(&out->text, event->name);
	text_add(&out->text, ": ");
	if (event->lacks_periods) {
		text_printf(&out->text, "%s sample%s without periods (perf record -P adds them)",
			    human_count(event->total.samples).text,
			    human_plural(event->total.samples));
	} else {
		measure_add_amount(&out->text, measure_of_event(event),
				   profile_event_weigh(event, &event->total, false));
		if (!event->is_traced)
			text_printf(&out->text, " in %s sample%s",
				    human_count(event->total.samples).text,
				    human_plural(event->total.samples));
	}
	text_add(&out->text, is_filtered ? " pass the filters\n" : "\n");
}

static void print_event(struct output *out, const struct profile *profile,
			const struct profile_event *event, const struct format_options *format)
{
	AUTO(table_deinit) struct table table = { 0 };
	size_t shown = report_rows_shown(event, format, ROWS_BY_DEFAULT);
	bool is_filtered = !filter_is_empty(profile->quality.query->filter);
	bool shows_inferred = has_inferred(event, shown);
	uint64_t total = profile_event_weigh(event, &event->total, false), rest = total;

	text_add_char(&out->text, '\n');
	if (is_filtered || !event->is_traced || profile_event_ranks_by_ticks(event) ||
	    profile->events.count > 1)
		print_title(out, event, is_filtered);
	event_print_selection(&out->writer, profile->quality.query, event->recorded);
	add_columns(&table, event, &profile->order, shows_inferred);
	for (size_t i = 0; i < shown; i++) {
		add_row(&table, event, &profile->order, &event->rows.items[i], shows_inferred);
		rest -= MIN(rest, profile_event_weigh(event, &event->rows.items[i].counts, false));
	}
	table_print(&table, out);
	rows_print_rest(out, format, event->rows.count - shown, rest, total);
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
	print_quality_summary(out, &profile->quality);
	mention_unused_stacks(out, &profile->quality);
	vector_for_each(event, &profile->events)
		if (event->rows.count)
			print_event(out, profile, event, format);
}
