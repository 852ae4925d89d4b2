/*
 * Where a command's result goes: standard output, a pager, or the file of -o.
 *
 * It is a writer, whose warnings go to stderr and whose failure is reported by output_finish(). A
 * reader that goes away ends the program at once, by SIGPIPE. One output at a time.
 */
#pragma once

#include "base/error.h"
#include "cmd/output/pager.h"
#include "cmd/output/staged_file.h"
#include "cmd/output/terminal.h"
#include "decoder/format/writer.h"

struct output_options {
	const char *path; /* NULL or "-" for standard output */
	bool quiet, no_pager;
};

struct output {
	union {
		struct writer writer;
		struct text text; /* the writer's */
	};
	struct terminal terminal;
	bool quiet;
	bool is_strict; /* an incomplete result fails the command */

	/* The rest belongs to cmd/output/. */
	const char *path;
	int fd;
	int write_errno;
	bool may_page, has_begun, is_wide, shows_progress;
	struct staged_file file;
	struct pager pager;
};

bool output_init(struct output *out, const struct output_options *options, struct error *err);
/* One of these two ends an output. This one writes the rest and gives the file its name. */
bool output_finish(struct output *out, struct error *err);
/* This one leaves a file as it was before. A stream still gets what was added. */
void output_abandon(struct output *out);

/* The first write does this by itself. */
void output_erase_progress(struct output *out);
