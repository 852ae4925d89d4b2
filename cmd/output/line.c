#include "cmd/output/line.h"

#include "base/cleanup.h"

/* A line wraps rather than leave a name less than this. */
enum { NARROWEST = 16 };

static size_t width_without_styles(const char *line)
{
	size_t width = display_width(line);

	for (const char *style = line; (style = strchr(style, '\033')); style++)
		width -= MIN(width, strcspn(style, "m") + 1);
	return width;
}

static size_t line_width(struct output *out)
{
	const char *text = text_string(&out->text);
	const char *last = out->text.failed ? NULL : memrchr(text, '\n', out->text.length);

	return width_without_styles(last ? last + 1 : text);
}

size_t line_room(struct output *out)
{
	size_t columns = out->terminal.columns;

	return columns ? columns - MIN(line_width(out), columns) : SIZE_MAX;
}

void line_add_fitted(struct output *out, const char *name, enum shortening how, size_t reserved)
{
	size_t room = MAX(line_room(out), reserved + NARROWEST) - reserved;

	display_add_shortened(&out->text, name, room, how);
}

void line_wrap(struct output *out, size_t start)
{
	if (!out->terminal.columns || !*text_string(&out->text) || out->text.failed)
		return;

	char *word = out->text.data + start, *end = out->text.data + out->text.length;

	for (size_t used = 0; word < end;) {
		char *after = word + strcspn(word, " \n"), separator = *after;

		*after = '\0';

		size_t width = width_without_styles(word);

		*after = separator;
		if (used && used + width > out->terminal.columns) {
			word[-1] = '\n';
			used = 0;
		}
		used = separator == '\n' ? 0 : used + width + 1;
		word = after + 1;
	}
}

void line_end_wrapped(struct output *out, struct text *words, size_t indent, size_t columns,
		      enum style style)
{
	AUTO(text_deinit) struct text harmless = { 0 };
	size_t room = columns ? MAX(columns, indent + NARROWEST) - indent : SIZE_MAX;

	display_add(&harmless, text_string(words));
	for (const char *text = text_string(&harmless); *text; text += strspn(text, " ")) {
		size_t length = display_wrap_length(text, room), used = line_width(out);

		text_repeat(&out->text, ' ', indent - MIN(indent, used));
		if (style)
			writer_style(&out->writer, style);
		text_add_bytes(&out->text, text, length);
		if (style)
			writer_style(&out->writer, STYLE_PLAIN);
		text_add_char(&out->text, '\n');
		text += length;
	}
	out->text.failed |= words->failed || harmless.failed;
	text_clear(words);
}
