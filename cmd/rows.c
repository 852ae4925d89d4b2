#include "cmd/rows.h"

#include "decoder/format/human.h"

size_t rows_within_top(size_t above_limit, const struct format_options *format, uint64_t top)
{
	if (format->top)
		return MIN(above_limit, format->top);
	return format->percent_limit > 0 ? above_limit : MIN(above_limit, top);
}

void rows_print_rest(struct output *out, const struct format_options *format, size_t hidden,
		     uint64_t rest, uint64_t total)
{
	if (!hidden)
		return;
	writer_style(&out->writer, STYLE_DIM);
	text_printf(&out->text, "%s in %s more row%s%s", human_percent(rest, total).text,
		    human_count(hidden).text, human_plural(hidden),
		    format->top || format->percent_limit > 0 ? "" : "; --top all shows them");
	writer_style(&out->writer, STYLE_PLAIN);
	text_add_char(&out->text, '\n');
}
