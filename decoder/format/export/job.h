/*
 * What the formats of export share. Each has a file of its own, which defines
 * `const struct export_format NAME_format`, and a row in export.c.
 *
 * A format runs an analysis, calls conclude_decoding() on its quality, and writes to `job->out`.
 */
#pragma once

#include "decoder/format/export/export.h"
#include "decoder/format/quality/empty_results.h"

struct export_job {
	struct query *query;
	struct writer *out;
	const struct export_options *options;
};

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
