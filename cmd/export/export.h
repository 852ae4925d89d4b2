/*
 * What a format of `ptdecode export` is. Each lives in a file of its own here, as
 * `const struct export_format NAME_format`, and has a row in formats.c.
 *
 * A format analyses the session, calls export_begin() with the quality of that analysis, and then
 * writes to `job->out`. After a failure the frame leaves no file behind.
 */
#pragma once

#include "cmd/export/options.h"
#include "cmd/recording.h"
#include "decoder/query/quality.h"

struct export_job {
	struct recording *recording;
	struct query *query; /* the recording's */
	struct output *out;
	const struct export_options *options;
};

struct export_format {
	const char *name;
	const char *file_names[3]; /* patterns for those that imply this format */
	bool is_binary;		   /* not for a terminal */
	unsigned takes;		   /* TAKES_... */
	bool (*write)(const struct export_job *job, struct error *err);
};

/* Ends the progress bar and warns of what is missing. Fails if a trace could not be followed. */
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

/* Both are NULL if there is no such format. `path` may be NULL. */
const struct export_format *export_format_named(const char *name, struct error *err);
const struct export_format *export_format_of_file(const char *path, struct error *err);
