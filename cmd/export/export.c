#include "cmd/export/export.h"

#include "base/cleanup.h"
#include "cmd/export/filters.h"
#include "cmd/output/message.h"
#include "decoder/format/display.h"
#include "decoder/format/quality/problems.h"
#include "decoder/format/quality/summary.h"

bool export_begin(const struct export_job *job, const struct quality *quality, struct error *err)
{
	return recording_conclude(job->recording, job->out, quality, err);
}

bool export_nothing(const struct export_job *job, const char *what, struct error *err)
{
	const char *name = session_name(job->query->session);
	AUTO(text_deinit) struct text filters = { 0 }, hints = { 0 };

	if (filter_is_empty(job->query->filter))
		return error_set(
			err, ERROR_NO_DATA,
			"%s: there are no %s to export; 'ptdecode info' shows what was recorded",
			name, what);
	filters_describe(&filters, job->query);
	filters_add_hints(&hints, job->query);
	return error_set(err, ERROR_NO_DATA, "%s: no %s pass the filters%s%s", name, what,
			 text_string(&filters),
			 hints.length ? text_string(&hints)
				      : "; 'ptdecode report' shows what there is");
}

void export_warn_of_other_events(const struct export_job *job, const char *chosen,
				 const char *other)
{
	message_warn(job->out,
		     "this format holds one event, here %s; choose another as in --event '%s'",
		     chosen, other);
}

/* A file is passed on without the stderr of its making. */
static void add_warnings(struct text *text, const struct quality *quality)
{
	AUTO(problems_deinit) struct problems problems = { 0 };
	AUTO(text_deinit) struct text line = { 0 };

	problems_add_all(&problems, quality);
	vector_for_each(problem, &problems.list) {
		text_add(text, "Warning: ");
		display_add(text, problem_text(problem, true, &line));
		text_add_char(text, '\n');
	}
	text->failed |= problems.failed || line.failed;
}

bool export_describe(const struct quality *quality, void (*add)(void *context, const char *line),
		     void *context)
{
	struct output summary = output_in_memory();
	char *rest;

	quality_print_summary(&summary.writer, quality);
	if (!filter_is_empty(quality->query->filter)) {
		text_add(&summary.text, "Filtered by");
		filters_describe(&summary.text, quality->query);
		text_add_char(&summary.text, '\n');
	}
	add_warnings(&summary.text, quality);
	text_add_char(&summary.text, '\0');

	bool succeeded = !summary.text.failed;

	for (char *line = succeeded ? strtok_r(summary.text.data, "\n", &rest) : NULL; line;
	     line = strtok_r(NULL, "\n", &rest))
		add(context, line);
	text_deinit(&summary.text);
	return succeeded;
}
