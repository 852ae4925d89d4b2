#include "cmd/event_notes.h"

#include "base/cleanup.h"
#include "decoder/analysis/info/explain.h"

void event_print_selection(struct output *out, const struct perf_file *file,
			   const struct perf_event *event)
{
	AUTO(text_deinit) struct text lines = { 0 };
	const char *line;

	if (event)
		explain_selection(&lines, file, event);
	out->text.failed |= lines.failed;
	for (size_t position = 0; (line = explain_next_line(&lines, &position));)
		text_printf(&out->text, "  %s\n", line);
}
