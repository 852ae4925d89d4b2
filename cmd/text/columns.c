#include "cmd/text/columns.h"

#include "base/format/human.h"
#include "cmd/output/line.h"
#include "decoder/format/quality/summary.h"

const struct table_column report_key_columns[SORT_KEY_COUNT] = {
	[SORT_COMM] = { "Command", .shortening = SHORTEN_END },
	[SORT_PID] = { "PID", .align_right = true },
	[SORT_TID] = { "TID", .align_right = true },
	[SORT_CPU] = { "CPU", .align_right = true },
	[SORT_DSO] = { "Binary", .shortening = SHORTEN_END, .style = STYLE_DIM,
		       .drop_order = DROP_BINARY },
	[SORT_SYMBOL] = { "Function", .shortening = SHORTEN_SYMBOL },
	[SORT_SRCLINE] = { "Line", .shortening = SHORTEN_PATH },
};

void add_number_columns(struct table *table, const char *const *titles)
{
	for (; *titles; titles++)
		table_add_column(table, (struct table_column){ *titles, true });
}

void report_add_count_columns(struct table *table, const char *self, bool is_traced, bool has_times)
{
	table_add_column(table, (struct table_column){ self, true });
	table_add_column(table, (struct table_column){ "Share", true, .style = STYLE_BOLD });
	table_add_column(table, (struct table_column){ is_traced ? "Calls" : "Samples", true });
	if (has_times)
		table_add_column(table, (struct table_column){ "Time", true });
}

void add_count_or_dash(struct table *table, uint64_t count)
{
	table_add(table, count ? human_count(count).text : "-");
}

const char *link_note(enum frame_link link, bool of_caller)
{
	static const char *const notes[][2] = {
		[LINK_CALL] = { "", "" },
		[LINK_TAIL_CALL] = { " (tail call)", " (by a tail call)" },
		[LINK_COLD_PART] = { "", "" },
		[LINK_SIGNAL] = { " (signal)", " (by a signal)" },
		[LINK_SYSCALL] = { " (system call)", " (by a system call)" },
		[LINK_INTERRUPT] = { " (interrupt)", " (by an interrupt)" },
	};

	return notes[link][of_caller];
}

static void add_id(struct table *table, int32_t id)
{
	if (id < 0)
		table_add(table, "-");
	else
		table_printf(table, "%d", id);
}

void report_add_key(struct table *table, const struct row_key *row, enum sort_key key)
{
	switch (key) {
	case SORT_COMM:
		table_add(table, row->comm ? row->comm : "[unknown]");
		break;
	case SORT_PID:
		add_id(table, row->pid);
		break;
	case SORT_TID:
		add_id(table, row->tid);
		break;
	case SORT_CPU:
		add_id(table, row->cpu);
		break;
	case SORT_DSO:
		table_add(table, row->image ? image_short_name(row->image) : "[unknown]");
		break;
	case SORT_SRCLINE:
		if (row->line)
			table_printf(table, "%s:%u", basename(row->line->file), row->line->line);
		else
			table_add(table, "[unknown]");
		break;
	default:
		table_printf(table, "%s%s", report_label(row),
			     function_is_inlined(row->function) ? " (inlined)" : "");
	}
}

void print_quality_summary(struct output *out, const struct quality *quality)
{
	size_t start = out->text.length;

	quality_print_summary(&out->writer, quality);
	line_wrap(out, start);
}

void print_footnote(struct output *out, const char *format, ...)
{
	size_t start = out->text.length;
	va_list args;

	writer_style(&out->writer, STYLE_DIM);
	va_start(args, format);
	text_vprintf(&out->text, format, args);
	va_end(args);
	writer_style(&out->writer, STYLE_PLAIN);
	text_add_char(&out->text, '\n');
	line_wrap(out, start);
}

void rows_print_rest(struct output *out, const struct format_options *format, size_t hidden,
		     uint64_t rest, uint64_t total)
{
	if (hidden)
		print_footnote(out, "%s in %s more row%s%s", human_percent(rest, total).text,
			       human_count(hidden).text, human_plural(hidden),
			       format->top || format->percent_limit > 0 ? ""
									: "; --top all shows them");
}

void nodes_print_rest(struct output *out, size_t hidden)
{
	if (hidden)
		print_footnote(out, "%s smaller node%s left out; see --percent-limit, or --top all",
			       human_count(hidden).text, human_plural(hidden));
}
