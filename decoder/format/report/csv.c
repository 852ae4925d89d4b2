#include "decoder/format/report/csv.h"

#include "base/cleanup.h"
#include "base/utf8.h"
#include "decoder/format/display.h"
#include "decoder/format/report/json.h"

enum { COUNT_COLUMNS = 7, COLUMNS_OF_CHILDREN = 3 };

static size_t count_columns(struct csv_layout layout)
{
	return COUNT_COLUMNS - (layout.has_children ? 0 : COLUMNS_OF_CHILDREN);
}

/*
 * A spreadsheet runs a cell that starts like a formula, even in quotes, and one that is set to
 * split at semicolons sees a new cell after each. An apostrophe makes such a cell text.
 */
static void add_string(struct text *text, const char *string)
{
	AUTO(text_deinit) struct text harmless = { 0 };
	bool starts_cell = true;

	display_add(&harmless, string);
	text_add_char(text, '"');
	for (const char *c = text_string(&harmless); *c; c++) {
		if (starts_cell && strchr("=+-@", *c))
			text_add_char(text, '\'');
		if (*c == '"')
			text_add_char(text, '"');
		text_add_char(text, *c);
		starts_cell = *c == ';' || (starts_cell && (*c == ' ' || *c == '"'));
	}
	text_add_char(text, '"');
	text->failed |= harmless.failed;
}

/* As in the JSON, a byte that is not UTF-8 becomes U+FFFD. NULL leaves the cell empty. */
static void add_name(struct text *text, const char *name)
{
	AUTO(text_deinit) struct text valid = { 0 };
	uint32_t character;

	for (const char *c = name; c && *c;) {
		size_t length = utf8_decode(c, SIZE_MAX, &character);

		if (length)
			text_add_bytes(&valid, c, length);
		else
			text_add(&valid, "\ufffd");
		c += length ?: 1;
	}
	if (name)
		add_string(text, text_string(&valid));
	text_add_char(text, ',');
	text->failed |= valid.failed;
}

static void add_count(struct text *text, bool is_known, uint64_t count)
{
	if (is_known)
		text_add_decimal(text, count, 0, ' ');
	text_add_char(text, ',');
}

static void add_line(struct text *text, const struct source_frame *line)
{
	AUTO(text_deinit) struct text place = { 0 };

	if (line)
		text_printf(&place, "%s:%u", line->file, line->line);
	add_name(text, line ? text_string(&place) : "[unknown]");
	text->failed |= place.failed;
}

static void add_key(struct text *text, const struct row_key *row, enum sort_key key)
{
	int32_t id = key == SORT_PID ? row->pid : key == SORT_TID ? row->tid : row->cpu;

	if (key == SORT_COMM)
		add_name(text, row->comm);
	else if (key == SORT_DSO)
		add_name(text, row->image ? image_name(row->image) : "[unknown]");
	else if (key == SORT_SYMBOL)
		add_name(text, report_symbol_name(row));
	else if (key == SORT_SRCLINE)
		add_line(text, row->line);
	else
		add_count(text, id >= 0, (uint64_t)id);
}

static void add_time(struct text *text, const struct tsc_conversion *conversion, uint64_t ticks)
{
	add_count(text, conversion, conversion ? tsc_duration_ns(conversion, ticks) : 0);
}

static void add_counts(struct text *text, struct csv_layout layout,
		       const struct profile_event *event, const struct row_counts *counts)
{
	bool has_inclusive = profile_event_has_inclusive(event);

	add_count(text, true, counts->self);
	add_count(text, event->is_traced, counts->calls);
	add_count(text, !event->is_traced, counts->samples);
	add_time(text, event->conversion, counts->ticks);
	if (!layout.has_children)
		return;
	add_count(text, has_inclusive, counts->inclusive);
	add_time(text, has_inclusive ? event->conversion : NULL, counts->inclusive_ticks);
	add_count(text, has_inclusive, counts->inferred);
}

void report_add_csv_header(struct text *text, struct csv_layout layout)
{
	enum weight weight = layout.order->weight;
	const char *count_names[COUNT_COLUMNS] = {
		"self",	     "calls",
		"samples",   report_time_member(weight, TIME_OF_SELF),
		"inclusive", report_time_member(weight, TIME_INCLUSIVE),
		"inferred"
	};

	text_add(text, "file,event,unit,");
	for (unsigned i = 0; i < layout.order->count; i++)
		text_printf(text, "%s,", sort_key_name(layout.order->keys[i]));
	for (size_t i = 0; i < count_columns(layout); i++)
		text_printf(text, "%s,", count_names[i]);
	text_add(text, "total,complete,has_binaries,error\n");
}

void report_print_csv(struct writer *out, struct csv_layout layout, const struct profile *profile,
		      const struct format_options *format)
{
	const struct quality *quality = &profile->quality;
	AUTO(binary_list_deinit) struct binary_list binaries = { 0 };
	struct text *text = &out->text;

	text->failed |= !quality_list_binaries(quality, &binaries);

	const char *is_complete = quality_is_complete(quality) ? "true" : "false";
	const char *has_binaries = binary_list_is_right(&binaries) ? "true" : "false";

	vector_for_each(event, &profile->events) {
		size_t shown = report_rows_shown(event, format, UINT64_MAX);

		for (size_t i = 0; i < shown && writer_flush_if_full(out); i++) {
			const struct profile_row *row = &event->rows.items[i];

			add_name(text, session_name(quality->query->session));
			add_name(text, event->name);
			add_name(text, event->is_traced ? "instructions" : "events");
			for (unsigned key = 0; key < layout.order->count; key++)
				add_key(text, &row->key, layout.order->keys[key]);
			add_counts(text, layout, event, &row->counts);
			add_count(text, true, event->total.self);
			text_printf(text, "%s,%s,\n", is_complete, has_binaries);
		}
	}
}

void report_add_csv_failure(struct text *text, struct csv_layout layout, const char *file,
			    const char *message)
{
	add_string(text, file);
	text_add(text, ",,,");
	text_repeat(text, ',', layout.order->count + count_columns(layout));
	text_add(text, ",false,,");
	add_string(text, message);
	text_add_char(text, '\n');
}
