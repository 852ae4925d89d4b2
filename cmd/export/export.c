#include "cmd/export/export.h"

#include "cmd/output/message.h"
#include "cmd/quality/quality.h"

bool export_begin(const struct export_job *job, const struct quality *quality, struct error *err)
{
	return recording_conclude(job->recording, job->out, quality, err);
}

bool export_nothing(const struct export_job *job, const char *what, struct error *err)
{
	const char *name = session_name(job->session);

	if (filter_is_empty(session_filter(job->session)))
		return error_set(
			err,
			"%s: there are no %s to export; 'ptdecode info' shows what was recorded",
			name, what);
	return error_set(err, "%s: no %s pass the filters; 'ptdecode report' shows what there is",
			 name, what);
}

void export_warn_of_other_events(const struct export_job *job, const char *chosen,
				 const char *other)
{
	message_warn(job->out,
		     "this format holds one event, here %s; choose another as in --event '%s'",
		     chosen, other);
}

bool export_describe(const struct quality *quality, void (*add)(void *context, const char *line),
		     void *context)
{
	struct output summary = output_in_memory();
	char *rest;

	quality_print_summary(&summary, quality);
	text_add_char(&summary.text, '\0');

	bool succeeded = !summary.text.failed;

	for (char *line = succeeded ? strtok_r(summary.text.data, "\n", &rest) : NULL; line;
	     line = strtok_r(NULL, "\n", &rest))
		add(context, line);
	text_deinit(&summary.text);
	return succeeded;
}
