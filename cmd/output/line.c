#include "cmd/output/line.h"

#include "base/cleanup.h"

/* A line wraps rather than leave a name less than this. */
enum { NARROWEST = 16 };

size_t line_room(struct output *out)
{
	if (!out->terminal.columns)
		return SIZE_MAX;

	const char *text = text_string(&out->text);
	const char *line = memrchr(text, '\n', out->text.failed ? 0 : out->text.length) ?: text;
	size_t used = display_width(line + (*line == '\n'));

	for (const char *style = line; (style = strchr(style, '\033')); style++)
		used -= MIN(used, strcspn(style, "m") + 1);
	return out->terminal.columns - MIN(used, out->terminal.columns);
}

void line_add_fitted(struct output *out, const char *name, enum shortening how, size_t reserved)
{
	AUTO(text_deinit) struct text harmless = { 0 };
	size_t room = MAX(line_room(out), reserved + NARROWEST) - reserved;

	display_add(&harmless, name);
	display_add_fitted(&out->text, text_string(&harmless), room, how);
	out->text.failed |= harmless.failed;
}
