/*
 * What the formats of export share. Each has a file of its own, which defines
 * `const struct export_format NAME_format`, and a row in export.c.
 *
 * A format runs an analysis, calls export_begin() with its quality, and then writes to `job->out`.
 */
#pragma once

#include "decoder/format/export/export.h"
#include "decoder/query/quality.h"

struct export_job {
	struct query *query;
	struct writer *out;
	const struct export_options *options;
};

/* Warns of what is missing. Fails if a trace could not be followed. */
bool export_begin(const struct export_job *job, const struct quality *quality, struct error *err);
/* Always false: says why there is no `what` to export, such as "call stacks". */
bool export_nothing(const struct export_job *job, const char *what, struct error *err);
/* For a format that holds only the event `chosen`. */
void export_warn_of_other_events(const struct export_job *job, const char *chosen,
				 const char *other);
/*
 * Gives `add` each line of the summary that heads a report, one on the filters, and one that begins
 * with "Warning: " for each warning on the recording. False if memory ran out.
 */
bool export_describe(const struct quality *quality, void (*add)(void *context, const char *line),
		     void *context);
