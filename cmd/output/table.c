#include "cmd/output/table.h"

#include "base/cleanup.h"

enum { GAP = 2, NARROWEST = 12, ROOM_FOR_NAME = 22, MOST_GUIDES = 18 };

#define LEFT_OUT SIZE_MAX /* in place of a width */

void table_add_column(struct table *table, struct table_column column)
{
	table->strings.failed |= !vector_push(&table->columns, column);
}

void table_deinit(struct table *table)
{
	vector_deinit(&table->columns);
	vector_deinit(&table->cells);
	text_deinit(&table->strings);
	text_deinit(&table->guides);
}

void table_add(struct table *table, const char *string)
{
	if (table->strings.failed)
		return;

	size_t column = table->cells.count % table->columns.count;
	struct table_cell cell = { table->strings.length, table->columns.items[column].style };

	display_add(&table->strings, string ? string : "");
	text_add_char(&table->strings, '\0');
	table->strings.failed |= !vector_push(&table->cells, cell);
}

void table_printf(struct table *table, const char *format, ...)
{
	AUTO(text_deinit) struct text cell = { 0 };
	va_list args;

	va_start(args, format);
	text_vprintf(&cell, format, args);
	va_end(args);
	table->strings.failed |= cell.failed;
	table_add(table, text_string(&cell));
}

void table_style_last(struct table *table, enum style style)
{
	if (table->cells.count)
		vector_last(&table->cells)->style = style;
}

const char *table_next_guides(struct table *table, size_t depth, bool is_last)
{
	struct text *guides = &table->guides;

	if (!depth || guides->failed)
		return "";
	guides->length = 2 * (depth - 1);
	/* Below the parent, its line goes on only to a later sibling. */
	if (depth > 1)
		memcpy(guides->data + guides->length - 2,
		       guides->data[guides->length - 2] == '|' ? "| " : "  ", 2);
	text_add(guides, is_last ? "`-" : "|-");

	const char *string = text_string(guides);

	table->strings.failed |= guides->failed;
	return string;
}

static const char *cell_string(const struct table *table, size_t index)
{
	return table->strings.data + table->cells.items[index].start;
}

static const char *title_of(const struct table_column *column)
{
	return column->title ? column->title : "";
}

static void measure(const struct table *table, size_t *widths)
{
	for (size_t column = 0; column < table->columns.count; column++) {
		const struct table_column *each = &table->columns.items[column];

		widths[column] = MAX(display_width(title_of(each)), each->least_width);
		for (size_t i = column; i < table->cells.count; i += table->columns.count) {
			size_t width = display_width(cell_string(table, i));

			widths[column] = MAX(widths[column], width);
		}
	}
}

/* The width of a column if symbols may have `limit`, and other flexible columns half of it. */
static size_t limited(const struct table_column *column, size_t width, size_t limit)
{
	if (column->shortening == SHORTEN_NEVER)
		return width;
	limit = MAX(column->shortening == SHORTEN_SYMBOL ? limit : limit / 2, NARROWEST);
	return MIN(width, limit);
}

static size_t row_width(const struct table *table, const size_t *widths, size_t limit)
{
	size_t total = table->indent;

	for (size_t i = 0; i < table->columns.count; i++)
		if (widths[i] != LEFT_OUT)
			total += limited(&table->columns.items[i], widths[i], limit) + GAP;
	return total - MIN(total, GAP);
}

static size_t deepest_guides(const struct table *table)
{
	size_t deepest = 0;

	for (size_t i = 0; i < table->cells.count; i++)
		if (table->columns.items[i % table->columns.count].shortening == SHORTEN_SYMBOL)
			deepest = MAX(deepest, display_guides_length(cell_string(table, i)));
	return deepest;
}

static void fit(const struct table *table, size_t *widths, size_t available, size_t guides)
{
	size_t count = table->columns.count, last_order = 0;
	bool has_symbols = false;

	vector_for_each(column, &table->columns) {
		last_order = MAX(last_order, column->drop_order);
		has_symbols |= column->shortening == SHORTEN_SYMBOL;
	}
	for (size_t order = 1;
	     order <= last_order &&
	     row_width(table, widths, ROOM_FOR_NAME + MIN(guides, MOST_GUIDES)) > available;
	     order++)
		for (size_t i = 0; i < count; i++)
			if (table->columns.items[i].drop_order == order &&
			    (has_symbols || table->columns.items[i].shortening == SHORTEN_NEVER))
				widths[i] = LEFT_OUT;

	size_t limit =
		PARTITION_POINT(i, 2 * available, row_width(table, widths, i + 1) <= available);

	for (size_t i = 0; i < count; i++)
		if (widths[i] != LEFT_OUT)
			widths[i] = limited(&table->columns.items[i], widths[i], limit);

	/* What the other columns did not need, or lost by rounding, goes to the last symbol. */
	size_t spare = available - MIN(available, row_width(table, widths, SIZE_MAX));

	if (count && table->columns.items[count - 1].shortening == SHORTEN_SYMBOL)
		widths[count - 1] += spare;
}

struct row_printer {
	struct output *out;
	struct text narrowed, fitted;
	size_t deepest_guides;
	size_t spaces_owed; /* printed only if something follows them */
};

/* One column for each level. Where even that is too much, a number stands for the outer levels. */
static const char *narrow_guides(struct text *text, const char *string, size_t room)
{
	size_t levels = display_guides_length(string) / 2, hidden = 0;

	if (!levels)
		return string;
	text_clear(text);
	if (levels >= room) {
		size_t step = room - strlen("+00 ");

		hidden = (levels - room) / step * step + room - 1;
		text_printf(text, "+%zu ", hidden);
	}
	for (size_t i = hidden; i + 1 < levels; i++)
		text_add_char(text, string[2 * i]);
	text_add(text, string + 2 * (levels - 1));
	return text_string(text);
}

static void print_cell(struct row_printer *printer, const struct table_column *column, size_t width,
		       const char *string, enum style style)
{
	struct output *out = printer->out;
	size_t room = MAX(width - MIN(width, ROOM_FOR_NAME), NARROWEST / 2);

	if (width == LEFT_OUT)
		return;
	if (column->shortening == SHORTEN_SYMBOL && printer->deepest_guides > room)
		string = narrow_guides(&printer->narrowed, string, room);
	text_clear(&printer->fitted);
	display_add_fitted(&printer->fitted, string, width, column->shortening);
	string = text_string(&printer->fitted);

	size_t padding = width - display_width(string);

	printer->spaces_owed += column->align_right ? padding : 0;
	if (*string) {
		text_repeat(&out->text, ' ', printer->spaces_owed);
		printer->spaces_owed = 0;
		if (style != STYLE_PLAIN)
			writer_style(&out->writer, style);
		text_add(&out->text, string);
		if (style != STYLE_PLAIN)
			writer_style(&out->writer, STYLE_PLAIN);
	}
	printer->spaces_owed += GAP + (column->align_right ? 0 : padding);
}

static void print_rows(const struct table *table, const size_t *widths, size_t guides,
		       struct output *out)
{
	const struct table_column *columns = table->columns.items;
	struct row_printer printer = { .out = out,
				       .deepest_guides = guides,
				       .spaces_owed = table->indent };
	size_t count = table->columns.count;
	bool has_heading = false;

	for (size_t i = 0; i < count; i++) {
		has_heading |= columns[i].title != NULL;
		print_cell(&printer, &columns[i], widths[i], title_of(&columns[i]), STYLE_BOLD);
	}
	if (has_heading)
		text_add_char(&out->text, '\n');
	for (size_t row = 0; row < table->cells.count && writer_flush_if_full(&out->writer);
	     row += count) {
		printer.spaces_owed = table->indent;
		for (size_t i = 0; i < count && row + i < table->cells.count; i++)
			print_cell(&printer, &columns[i], widths[i], cell_string(table, row + i),
				   table->cells.items[row + i].style);
		text_add_char(&out->text, '\n');
	}
	out->text.failed |= printer.narrowed.failed || printer.fitted.failed;
	text_deinit(&printer.narrowed);
	text_deinit(&printer.fitted);
}

static void name_left_out(const struct table *table, const size_t *widths, struct output *out)
{
	const char *joint = NULL;

	for (size_t i = 0; i < table->columns.count; i++) {
		if (widths[i] != LEFT_OUT)
			continue;
		if (!joint) {
			text_repeat(&out->text, ' ', table->indent);
			writer_style(&out->writer, STYLE_DIM);
		}
		text_printf(&out->text, "%s%s", joint ?: "A wider terminal also shows ",
			    title_of(&table->columns.items[i]));
		joint = ", ";
	}
	if (!joint)
		return;
	writer_style(&out->writer, STYLE_PLAIN);
	text_add_char(&out->text, '\n');
}

void table_print(const struct table *table, struct output *out)
{
	size_t *widths =
		table->strings.failed ? NULL : calloc(table->columns.count + 1, sizeof(*widths));

	if (!widths) {
		out->text.failed = true;
		return;
	}
	measure(table, widths);

	size_t available = out->terminal.columns;
	bool is_too_wide = available && row_width(table, widths, SIZE_MAX) > available;
	size_t guides = is_too_wide ? deepest_guides(table) : 0;

	if (is_too_wide)
		fit(table, widths, available, guides);
	print_rows(table, widths, guides, out);
	name_left_out(table, widths, out);
	free(widths);
}
