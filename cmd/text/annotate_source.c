#include "cmd/text/annotate_source.h"

#include <inttypes.h>

#include "base/cleanup.h"
#include "base/format/human.h"
#include "cmd/output/table.h"
#include "decoder/analysis/code/source_lines.h"

/* Lines without code are shown where so few lie between two that have some. */
enum { MOST_LINES_BETWEEN = 12, LONGEST_LINE = 400, TAB_WIDTH = 4 };

struct line_table {
	struct table table;
	struct annotation *annotation;
	struct source_files *sources;
	struct source_lines lines;
	uint64_t total; /* of their counts */
	struct text scratch;
};

static void line_table_deinit(struct line_table *table)
{
	table_deinit(&table->table);
	source_lines_deinit(&table->lines);
	table->annotation->failed |= table->scratch.failed;
	text_deinit(&table->scratch);
}

enum style annotate_heat(uint64_t count, uint64_t most)
{
	if (!count)
		return STYLE_DIM;
	return count > most / 2 ? STYLE_RED : count > most / 10 ? STYLE_YELLOW : STYLE_PLAIN;
}

static void add_count_columns(struct table *table, const char *title)
{
	table_add_column(table, (struct table_column){ title, .align_right = true });
	table_add_column(table, (struct table_column){ "Share", .align_right = true });
}

static void add_count(struct table *table, const char *none, uint64_t count, uint64_t part,
		      uint64_t whole)
{
	table_add(table, count ? human_count(count).text : none);
	table_style_last(table, annotate_heat(part, whole / 2));
	table_add(table, count ? human_percent(part, whole).text : NULL);
	table_style_last(table, annotate_heat(part, whole / 2));
}

/* `line` is NULL for one that has no code. */
static void add_counts(struct line_table *table, const struct counted_line *line)
{
	const struct annotation *annotation = table->annotation;
	uint64_t count = line ? line->count : 0;

	if (annotation_has_counts(annotation))
		add_count(&table->table, line ? "-" : NULL, count, count, table->total);
	for (size_t i = 0; i < annotation->sums.count; i++) {
		struct code_hit hit = line ? table->lines.hits.items[line->first_hit + i]
					   : (struct code_hit){ 0 };

		add_count(&table->table, NULL, hit.samples, hit.period,
			  annotation->sums.items[i].period);
	}
}

static void add_note(struct line_table *table, const struct counted_line *line, const char *note)
{
	add_counts(table, line);
	table_add(&table->table, NULL);
	table_add(&table->table, note);
	table_style_last(&table->table, STYLE_DIM);
}

static void add_line(struct line_table *table, const struct counted_line *line, const char *file,
		     uint32_t number)
{
	struct bytes source = source_files_indented_line(
		table->sources, table->annotation->subject.code->image, file, number);
	struct text *text = &table->scratch;

	text_clear(text);
	for (size_t i = 0; i < MIN(source.size, LONGEST_LINE); i++)
		if (source.data[i] == '\t')
			text_repeat(text, ' ', TAB_WIDTH - text->length % TAB_WIDTH);
		else
			text_add_char(text, (char)source.data[i]);
	text_add(text, source.size > LONGEST_LINE ? "..." : "");
	add_counts(table, line);
	table_printf(&table->table, "%" PRIu32, number);
	table_add(&table->table, text_string(text));
}

/* What comes between the line `before`, which may be NULL, and the next that has code. */
static void add_lead_up(struct line_table *table, const struct counted_line *before,
			const struct counted_line *line)
{
	bool is_same_file = before && string_equal(before->file, line->file);
	uint32_t next = is_same_file
				? before->line + 1
				: function_declaration(table->annotation->subject.function).line;

	if (!is_same_file)
		add_note(table, NULL, line->file);
	if (next > line->line || line->line - next > MOST_LINES_BETWEEN) {
		next = line->line;
		if (is_same_file)
			add_note(table, NULL, "...");
	}
	for (next = MAX(next, 1); next < line->line; next++)
		add_line(table, NULL, line->file, next);
}

bool annotate_print_lines(struct output *out, struct annotation *annotation,
			  struct source_files *sources)
{
	AUTO(line_table_deinit)
	struct line_table table = { .annotation = annotation, .sources = sources };

	source_lines_count(&table.lines, annotation);
	if (!table.lines.count || !table.lines.items->file)
		return false;
	vector_for_each(line, &table.lines)
		table.total += line->count;
	if (annotation_has_counts(annotation))
		add_count_columns(&table.table, annotation->profile->flow == CODE_FLOW_TRACED
							? "Instructions"
							: "In LBR");
	for (size_t i = 0; i < annotation->sums.count; i++)
		add_count_columns(&table.table, "Samples");
	table_add_column(&table.table,
			 (struct table_column){ "Line", .align_right = true, .style = STYLE_DIM });
	table_add_column(&table.table,
			 (struct table_column){ "Source", .shortening = SHORTEN_END });
	vector_for_each(line, &table.lines) {
		if (!line->file) {
			add_note(&table, line, "(code without a line)");
			continue;
		}
		add_lead_up(&table, line > table.lines.items ? line - 1 : NULL, line);
		add_line(&table, line, line->file, line->line);
	}
	table_print(&table.table, out);
	return true;
}
