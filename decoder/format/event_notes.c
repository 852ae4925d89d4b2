#include "decoder/format/event_notes.h"

#include "base/cleanup.h"
#include "decoder/analysis/info/explain.h"
#include "decoder/samples/source.h"

void event_print_selection(struct writer *out, const struct query *query,
			   const struct perf_event *event)
{
	AUTO(text_deinit) struct text lines = { 0 };
	const struct perf_file *file = session_file(query->session);
	const char *line;

	if (event)
		explain_selection(&lines, file, event);
	out->text.failed |= lines.failed;
	for (size_t position = 0; (line = explain_next_line(&lines, &position));)
		text_printf(&out->text, "  %s\n", line);
}

void event_print_notes_json(struct json *json, const struct query *query,
			    const struct perf_event *event)
{
	AUTO(text_deinit) struct text lines = { 0 };
	const struct perf_file *file = session_file(query->session);
	const char *line;

	json_string(json, "source", sample_source_name(event_source(file, event)));
	explain_selection(&lines, file, event);
	json->text->failed |= lines.failed;
	if (!lines.length)
		return;
	json_begin_array(json, "explanation");
	for (size_t position = 0; (line = explain_next_line(&lines, &position));)
		json_string(json, NULL, line);
	json_end_array(json);
}
