#include "cmd/report/csv.h"

#include "base/cleanup.h"
#include "cmd/report/report.h"
#include "cmd/saved/json_tree.h"

enum { MOST_ROW_COLUMNS = SORT_KEY_COUNT + 7 };

/* The members of a row that become columns. */
struct row_columns {
	const char *names[MOST_ROW_COLUMNS];
	size_t count;
};

static struct row_columns columns_of(struct csv_layout layout)
{
	static const char *const counts[] = { "self",	   "calls",	   "samples", "self_ns",
					      "inclusive", "inclusive_ns", "inferred" };
	struct row_columns columns = { 0 };

	for (unsigned i = 0; i < layout.order->count; i++)
		columns.names[columns.count++] = sort_key_name(layout.order->keys[i]);
	for (size_t i = 0; i < ARRAY_SIZE(counts) - (layout.has_children ? 0 : 3); i++)
		columns.names[columns.count++] = counts[i];
	return columns;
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

static void add_cell(struct text *text, const struct json_value *object, const char *key)
{
	const struct json_value *value = json_member(object, key);

	if (json_is(value, JSON_STRING))
		add_string(text, value->text);
	else if (json_is(value, JSON_COUNT))
		text_add_decimal(text, value->count, 0, ' ');
	else if (json_is(value, JSON_BOOL))
		text_add(text, value->count ? "true" : "false");
	text_add_char(text, ',');
}

void report_add_csv_header(struct text *text, struct csv_layout layout)
{
	struct row_columns columns = columns_of(layout);

	text_add(text, "file,event,unit,");
	for (size_t i = 0; i < columns.count; i++)
		text_printf(text, "%s,", columns.names[i]);
	text_add(text, "total,complete,has_binaries,error\n");
}

bool report_print_csv(struct output *out, struct csv_layout layout, const struct profile *profile,
		      const struct format_options *format, struct error *err)
{
	AUTO(arena_deinit) struct arena arena = { 0 };
	AUTO(text_deinit) struct text json = report_as_json(profile, format);
	struct row_columns columns = columns_of(layout);

	if (json.failed)
		return error_no_memory(err);

	const struct json_value *report = json_first(json_parse(text_bytes(&json), &arena, err));

	json_for_each(event, json_member(report, "events"))
		json_for_each(row, json_member(event, "rows")) {
			add_cell(&out->text, report, "file");
			add_cell(&out->text, event, "name");
			add_cell(&out->text, event, "unit");
			for (size_t i = 0; i < columns.count; i++)
				add_cell(&out->text, row, columns.names[i]);
			add_cell(&out->text, event, "total");
			add_cell(&out->text, json_member(report, "quality"), "complete");
			add_cell(&out->text, json_member(report, "quality"), "has_binaries");
			text_add_char(&out->text, '\n');
			writer_flush_if_full(&out->writer);
		}
	return report;
}

void report_add_csv_failure(struct text *text, struct csv_layout layout, const char *file,
			    const char *message)
{
	add_string(text, file);
	text_add(text, ",,,");
	text_repeat(text, ',', columns_of(layout).count);
	text_add(text, ",false,,");
	add_string(text, message);
	text_add_char(text, '\n');
}
