#include <inttypes.h>

#include "base/cleanup.h"
#include "cmd/text/columns.h"
#include "cmd/text/text.h"
#include "decoder/format/event_notes.h"
#include "decoder/format/human.h"
#include "decoder/format/quality/summary.h"

enum { LINES_BY_DEFAULT = 10, MOST_OFFSETS_SHOWN = 4 };

static const struct table_column key_columns[ACCESS_KEY_COUNT] = {
	[SORT_OP] = { "Access" },
	[SORT_LEVEL] = { "Level" },
	[SORT_DATA] = { "Data", .shortening = SHORTEN_SYMBOL },
	[SORT_LINE] = { "Cache line", .align_right = true },
};

static void add_columns(struct table *table, const struct memory_profile *profile)
{
	static const char *const of_latency[] = { "Waiting", "Timed", "Median", "p90",
						  "p99",     "Max",   NULL };

	table_add_column(table, (struct table_column){ "Samples", true });
	table_add_column(table, (struct table_column){ "Share", true, .style = STYLE_BOLD });
	if (profile->total.latency.count)
		add_number_columns(table, of_latency);
	for (unsigned i = 0; i < profile->order.count; i++) {
		enum sort_key key = profile->order.keys[i];

		table_add_column(table,
				 key < SORT_KEY_COUNT ? report_key_columns[key] : key_columns[key]);
	}
}

static void add_key(struct table *table, const struct memory_key *row, enum sort_key key)
{
	switch (key) {
	case SORT_OP:
		table_add(table, row->op ? row->op : "unknown");
		break;
	case SORT_LEVEL:
		table_add(table,
			  row->has_outcome ? data_outcome_name(row->outcome).text : "not recorded");
		break;
	case SORT_DATA:
		table_add(table, data_place_name(&row->data));
		break;
	case SORT_LINE:
		if (row->has_line)
			table_printf(table, "0x%" PRIx64, row->line);
		else
			table_add(table, "no address");
		break;
	default:
		report_add_key(table, &row->code, key);
	}
}

static void add_latencies(struct table *table, const struct latencies *latency, uint64_t all_cycles)
{
	const uint64_t numbers[] = { latency->count, latency->median, latency->p90, latency->p99,
				     latency->max };

	table_add(table, latency->count ? human_percent(latency->sum, all_cycles).text : "-");
	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
		table_add(table, latency->count ? human_count(numbers[i]).text : "-");
}

static void print_rows(struct output *out, const struct memory_profile *profile,
		       const struct format_options *format)
{
	AUTO(table_deinit) struct table table = { 0 };
	const struct memory_row *total = &profile->total;
	size_t shown = ROWS_SHOWN(&profile->rows, samples, total->samples, format, ROWS_BY_DEFAULT);
	uint64_t rest = total->samples;

	add_columns(&table, profile);
	for (size_t i = 0; i < shown; i++) {
		const struct memory_row *row = &profile->rows.items[i];

		table_add(&table, human_count(row->samples).text);
		table_add(&table, human_percent(row->samples, total->samples).text);
		if (total->latency.count)
			add_latencies(&table, &row->latency, total->latency.sum);
		for (unsigned key = 0; key < profile->order.count; key++)
			add_key(&table, &row->key, profile->order.keys[key]);
		rest -= row->samples;
	}
	table_print(&table, out);
	rows_print_rest(out, format, profile->rows.count - shown, rest, total->samples);
}

static void print_events(struct output *out, const struct memory_profile *profile)
{
	vector_for_each(event, &profile->events) {
		if (!event->accesses)
			continue;
		display_add(&out->text, event->recorded->name);
		text_printf(&out->text, ": %s %s", human_count(event->accesses).text,
			    event->accesses == 1 ? "load or store" : "loads and stores");
		if (event->other_samples)
			text_printf(&out->text, ", and %s other sample%s",
				    human_count(event->other_samples).text,
				    human_plural(event->other_samples));
		text_add_char(&out->text, '\n');
		event_print_selection(&out->writer, profile->quality.query, event->recorded);
	}
}

static void print_what_is_known(struct text *text, const struct memory_profile *profile)
{
	const struct memory_row *total = &profile->total;

	for (enum access_part part = 0; part < ACCESS_PART_COUNT; part++) {
		uint64_t count = profile->unrecorded[part];

		if (!count)
			continue;
		text_printf(text, "%s not recorded", access_parts[part].words);
		if (count < total->samples)
			text_printf(text, " in %s of them", human_count(count).text);
		text_printf(text, "; perf record %s adds them\n", access_parts[part].option);
	}
	if (total->latency.count)
		text_printf(text,
			    "Latencies are in cycles; the hardware timed %s of the accesses\n",
			    human_percent(total->latency.count, total->samples).text);
	else if (profile->unrecorded[PART_LATENCY] < total->samples)
		text_add(text, "The hardware timed none of the accesses\n");
}

static void add_offsets(struct table *table, uint64_t offsets)
{
	AUTO(text_deinit) struct text text = { 0 };

	for (int shown = 0; offsets && shown < MOST_OFFSETS_SHOWN; shown++, offsets &= offsets - 1)
		text_printf(&text, "%s%d", shown ? "," : "", __builtin_ctzll(offsets));
	if (offsets)
		text_printf(&text, " +%d", __builtin_popcountll(offsets));
	table_add(table, text_string(&text));
}

static void add_line(struct table *table, const struct contended_line *line)
{
	const struct line_use *busiest = line->busiest;

	table_add(table, human_count(line->counts.hitm).text);
	table_add(table, human_count(line->counts.loads).text);
	table_add(table, human_count(line->counts.stores).text);
	table_add(table, line->cpus ? human_count(line->cpus).text : "-");
	table_add(table, human_count(line->threads).text);
	if (busiest->address)
		table_printf(table, "0x%" PRIx64, cache_line_of(busiest->address));
	else
		table_printf(table, "physical 0x%" PRIx64, busiest->user.line.address);
	add_offsets(table, line->offsets);
	table_add(table, line->threads < 2 ? "-" : line->looks_false ? "false?" : "true");
	table_add(table, data_place_name(&busiest->data));
	table_add(table,
		  busiest->user.function ? function_name(busiest->user.function) : "[unknown]");
}

static void print_lines(struct output *out, const struct memory_profile *profile,
			const struct format_options *format)
{
	static const char *const titles[] = { "HITM",	 "Loads",      "Stores", "CPUs",
					      "Threads", "Cache line", NULL };
	AUTO(table_deinit) struct table table = { 0 };
	size_t count = profile->contention.lines.count;
	size_t shown = MIN(count, format->top ? format->top : LINES_BY_DEFAULT);

	if (!count) {
		/* Without the CPUs and the levels, there would be no way to tell. */
		if (!profile->unrecorded[PART_ADDRESS] &&
		    !(profile->unrecorded[PART_CPU] && profile->unrecorded[PART_DATA_SOURCE]))
			text_add(&out->text, "\nNo sampled cache line was contended for\n");
		return;
	}
	text_printf(&out->text, "\n%s contended cache line%s%s\n", human_count(count).text,
		    human_plural(count),
		    shown < count ? ", the worst first; --top all shows all" : "");
	add_number_columns(&table, titles);
	table_add_column(&table, (struct table_column){ "Offsets" });
	table_add_column(&table, (struct table_column){ "Sharing" });
	table_add_column(&table, key_columns[SORT_DATA]);
	table_add_column(&table, report_key_columns[SORT_SYMBOL]);
	for (size_t i = 0; i < shown; i++)
		add_line(&table, &profile->contention.lines.items[i]);
	table_print(&table, out);
}

void mem_print_text(struct output *out, const struct memory_profile *profile,
		    const struct format_options *format)
{
	quality_print_summary(&out->writer, &profile->quality);
	if (!profile->total.samples)
		return;
	text_add_char(&out->text, '\n');
	print_events(out, profile);
	print_what_is_known(&out->text, profile);
	text_add_char(&out->text, '\n');
	print_rows(out, profile, format);
	print_lines(out, profile, format);
}
