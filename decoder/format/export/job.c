#include "decoder/format/export/job.h"

#include "base/cleanup.h"
#include "decoder/format/display.h"
#include "decoder/format/quality/missing_names.h"
#include "decoder/format/quality/problems.h"
#include "decoder/format/quality/summary.h"
#include "decoder/format/spelling.h"

enum { MOST_LISTED = 8, MOST_COLUMNS = 400 };

/* As options, each led by a space: " --comms perl --time 12.5,13.0". */
static void add_filters(struct text *text, const struct query *query)
{
	AUTO(text_deinit) struct text options = { 0 };

	filter_spell(query->filter, &options);
	text_add_char(text, ' ');
	display_add_shortened(text, text_string(&options), MOST_COLUMNS, SHORTEN_END);
	text->failed |= options.failed;
}

/* What the recording has to offer to the filters on time, events and CPUs, each led by "; ". */
static void add_hints(struct text *text, const struct query *query)
{
	const struct filter *filter = query->filter;
	const struct perf_file *file = session_file(query->session);
	const struct trace *trace = session_trace(query->session);
	size_t listed = 0;

	text_add(text, span_hint(query).text);
	if (filter->cpus.count && trace && !trace->settings.per_cpu)
		text_add(text, "; its trace is by thread and names no CPUs");
	if (!file || name_set_is_empty(&filter->events))
		return;
	vector_for_each(event, &file->events) {
		if (perf_event_is_dummy(event))
			continue;
		text_add(text, !listed ? "; its events are " : listed < MOST_LISTED ? "," : ",...");
		if (listed++ == MOST_LISTED)
			break;
		display_add(text, event->name);
	}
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
	warn_of_all_names(job->out, job->query);
	add_filters(&filters, job->query);
	add_hints(&hints, job->query);
	if (filters.failed || hints.failed)
		return error_no_memory(err);
	return error_set(err, ERROR_NO_DATA, "%s: no %s pass the filters%s; %s", name, what,
			 text_string(&filters),
			 hints.length ? text_string(&hints) + strlen("; ")
				      : "'ptdecode report' shows what there is");
}

void export_warn_of_other_events(const struct export_job *job, const char *chosen,
				 const char *other)
{
	writer_warn(job->out,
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
	struct writer summary = { 0 };
	char *rest;

	quality_print_summary(&summary, quality);
	if (!filter_is_empty(quality->query->filter)) {
		text_add(&summary.text, "Filtered by");
		add_filters(&summary.text, quality->query);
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
