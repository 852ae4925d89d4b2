#include <inttypes.h>

#include "base/cleanup.h"
#include "base/format/human.h"
#include "cmd/text/cache_lines.h"
#include "cmd/text/columns.h"
#include "cmd/text/text.h"
#include "decoder/format/event_notes.h"

static const struct table_column key_columns[ACCESS_KEY_COUNT] = {
	[SORT_OP] = { "Access" },
	[SORT_LEVEL] = { "Level" },
	[SORT_DATA] = { "Data", .shortening = SHORTEN_SYMBOL },
	[SORT_LINE] = { "Cache line", .align_right = true },
};

struct layout {
	bool is_brief; /* it has no percentile but the median, to leave room for lines */
	bool has_hitm;
	struct instruction_columns instructions;
};

static void add_columns(struct table *table, const struct memory_profile *profile,
			const struct layout *layout)
{
	const struct table_column median = { "Median", true, .drop_order = 3 };
	const struct table_column all[] = {
		{ "Timed", true, .drop_order = 1 }, median,
		{ "p90", true, .drop_order = 1 },   { "p99", true, .drop_order = 2 },
		{ "Max", true, .drop_order = 1 },
	};

	table_add_column(table, (struct table_column){ "Samples", true });
	table_add_column(table, (struct table_column){ "Share", true, .style = STYLE_BOLD });
	if (profile->total.latency.count) {
		table_add_column(table, (struct table_column){ "Waiting", true });
		if (layout->is_brief)
			table_add_column(table, median);
		for (size_t i = 0; !layout->is_brief && i < ARRAY_SIZE(all); i++)
			table_add_column(table, all[i]);
	}
	if (layout->has_hitm)
		table_add_column(table, (struct table_column){ "HITM", true });
	for (unsigned i = 0; i < profile->order.count; i++) {
		enum sort_key key = profile->order.keys[i];

		if (key == SORT_IP)
			instruction_columns_add(&layout->instructions, table);
		else
			table_add_column(table, key < SORT_KEY_COUNT ? report_key_columns[key]
								     : key_columns[key]);
	}
}

static void add_key(struct table *table, const struct layout *layout,
		    const struct memory_row *counted, enum sort_key key)
{
	const struct memory_key *row = &counted->key;

	switch (key) {
	case SORT_IP:
		instruction_columns_fill(&layout->instructions, table, row->ip, counted->inexact);
		break;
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

static void add_latencies(struct table *table, const struct latencies *latency, uint64_t all_cycles,
			  bool is_brief)
{
	const uint64_t all[] = { latency->count, latency->median, latency->p90, latency->p99,
				 latency->max };
	const uint64_t *numbers = is_brief ? &latency->median : all;

	table_add(table, latency->count ? human_percent(latency->sum, all_cycles).text : "-");
	for (size_t i = 0; i < (is_brief ? 1 : ARRAY_SIZE(all)); i++)
		table_add(table, latency->count ? human_count(numbers[i]).text : "-");
}

static void print_rows(struct output *out, const struct memory_profile *profile,
		       const struct format_options *format, struct layout *layout)
{
	AUTO(table_deinit) struct table table = { 0 };
	const struct memory_row *total = &profile->total;
	size_t shown = ROWS_SHOWN(&profile->rows, samples, total->samples, format, ROWS_BY_DEFAULT);
	uint64_t rest = total->samples;

	for (size_t i = 0; i < shown && sort_order_has(&profile->order, SORT_IP); i++)
		instruction_columns_note(&layout->instructions, profile->rows.items[i].key.ip,
					 profile->rows.items[i].inexact);
	add_columns(&table, profile, layout);
	for (size_t i = 0; i < shown; i++) {
		const struct memory_row *row = &profile->rows.items[i];

		table_add(&table, human_count(row->samples).text);
		table_add(&table, human_percent(row->samples, total->samples).text);
		if (total->latency.count)
			add_latencies(&table, &row->latency, total->latency.sum, layout->is_brief);
		if (layout->has_hitm)
			table_add(&table, human_count(row->hitm).text);
		for (unsigned key = 0; key < profile->order.count; key++)
			add_key(&table, layout, row, profile->order.keys[key]);
		rest -= row->samples;
		if (sort_order_has(&profile->order, SORT_SRCLINE)) {
			layout->instructions.has_lines |= row->key.code.line != NULL;
			layout->instructions.lacks_lines |= !row->key.code.line;
		}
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
	if (total->inexact)
		text_printf(text,
			    "Instructions are not exact in %s of them; on Intel, record with :pp\n",
			    human_percent(total->inexact, total->samples).text);
	if (total->latency.count)
		text_printf(text,
			    "Latencies are in cycles; the hardware timed %s of the accesses\n",
			    human_percent(total->latency.count, total->samples).text);
	else if (profile->unrecorded[PART_LATENCY] < total->samples)
		text_add(text, "The hardware timed none of the accesses\n");
}

void mem_print_text(struct output *out, const struct memory_profile *profile,
		    const struct format_options *format)
{
	const struct sort_order *order = &profile->order;
	struct layout layout = { sort_order_has(order, SORT_IP) ||
					 sort_order_has(order, SORT_SRCLINE),
				 .instructions = { &profile->quality.query->filter->own,
						   sort_order_has(order, SORT_SYMBOL),
						   sort_order_has(order, SORT_SRCLINE) } };

	layout.has_hitm =
		layout.is_brief && profile->total.hitm && !sort_order_has(order, SORT_LEVEL);
	print_quality_summary(out, &profile->quality);
	if (!profile->total.samples)
		return;
	text_add_char(&out->text, '\n');
	print_events(out, profile);
	print_what_is_known(&out->text, profile);
	text_add_char(&out->text, '\n');
	print_rows(out, profile, format, &layout);
	layout.instructions.omits_function = layout.instructions.omits_line = false;
	cache_lines_print_text(out, profile, format->top, &layout.instructions);
	instruction_columns_explain(&layout.instructions, out);
}
