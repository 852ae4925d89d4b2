#include "cmd/text/instructions.h"

#include <inttypes.h>

#include "cmd/text/columns.h"

void instruction_columns_note(struct instruction_columns *columns, struct place place,
			      bool is_inexact)
{
	enum { LONG_FILE = 14 };
	const struct source_frame *line = instruction_names_of(columns->own, place).line;

	columns->has_lines |= line != NULL;
	columns->has_long_file |= line && strlen(basename(line->file)) >= LONG_FILE;
	columns->has_inexact |= is_inexact;
	if (!place.image)
		return;
	if (!image_status_is_lack(image_origin(place.image)->status))
		columns->lacks_lines |= !line && image_kind(place.image) == IMAGE_ELF;
	else
		columns->has_offsets |= place.offset != place.address;
}

void instruction_columns_add(const struct instruction_columns *columns, struct table *table)
{
	table_add_column(table, (struct table_column){ "Address", true });
	if (!columns->omits_function)
		table_add_column(table, report_key_columns[SORT_SYMBOL]);
	if (columns->has_lines && !columns->omits_line)
		table_add_column(table, (struct table_column){
						"Line", .shortening = columns->has_long_file
									      ? SHORTEN_PATH
									      : SHORTEN_NEVER });
}

static void add_line(struct table *table, const struct source_frame *line)
{
	report_add_key(table, &(struct row_key){ .line = line }, SORT_SRCLINE);
}

void instruction_columns_fill(const struct instruction_columns *columns, struct table *table,
			      struct place place, bool is_inexact)
{
	struct instruction_names names = instruction_names_of(columns->own, place);

	table_printf(table, "%s%" PRIx64, is_inexact ? "~" : "", names.address);
	if (!columns->omits_function && names.function)
		table_add(table, names.function);
	else if (!columns->omits_function)
		report_add_key(table, &(struct row_key){ .image = place.image }, SORT_DSO);
	if (columns->has_lines && !columns->omits_line)
		add_line(table, names.line);
}

void instruction_columns_fill_target(const struct instruction_columns *columns, struct table *table,
				     struct place branch, struct place target)
{
	struct instruction_names names = instruction_names_of(columns->own, target);
	const struct function *function = instruction_function(target);
	const struct source_frame *from = instruction_names_of(columns->own, branch).line;
	bool stays = function == instruction_function(branch);

	if (stays && names.line && from && string_equal(from->file, names.line->file))
		table_printf(table, "line %u", names.line->line);
	else if (stays && names.line)
		add_line(table, names.line);
	else if (!stays && names.function && target.offset == function->entry)
		table_add(table, function_label(function));
	else if (!stays && names.function)
		table_printf(table, "%s+0x%" PRIx64, function_label(function),
			     target.offset - function->entry);
	else if (target.image != branch.image && target.offset != target.address)
		table_printf(table, "%s:%" PRIx64, image_short_name(target.image), names.address);
	else
		table_printf(table, "%" PRIx64, names.address);
}

void instruction_columns_explain(const struct instruction_columns *columns, struct output *out)
{
	if (columns->has_inexact)
		print_footnote(out,
			       "~ not exact: the access may be that of an earlier instruction");
	if (columns->has_offsets)
		print_footnote(out, "Where a binary is missing, addresses are offsets in its file");
	if (columns->lacks_lines && !columns->has_lines)
		print_footnote(
			out, "For source lines, build with -g or give the debug file to --binary");
}
