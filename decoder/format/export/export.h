/* A recording as the input of a viewer, a coverage tool or a compiler. */
#pragma once

#include "decoder/format/export/options.h"
#include "decoder/format/writer.h"
#include "decoder/query/query.h"

struct export_job;

struct export_format {
	const char *name;
	const char *file_names[3]; /* patterns for those that imply this format */
	bool is_binary;		   /* not for a terminal */
	unsigned takes;		   /* TAKES_... */
	bool (*write)(const struct export_job *job, struct error *err);
};

/* Both are NULL if there is no such format. `path` may be NULL. */
const struct export_format *export_format_named(const char *name, struct error *err);
const struct export_format *export_format_of_file(const char *path, struct error *err);

/* Fails if an option was given that the format does not take. */
bool export_check(const struct export_format *format, const struct export_options *options,
		  struct error *err);

/*
 * Checks the options, decodes and writes. `out` must hold no text, since a format with a limit on
 * its size may start again. A failure of `out` only ends it early: the caller flushes, and looks.
 */
bool export_write(const struct export_format *format, struct query *query,
		  const struct export_options *options, struct writer *out, struct error *err);
