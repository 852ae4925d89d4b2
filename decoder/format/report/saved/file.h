/* A file that may hold saved reports or a recording, either of them packed. */
#pragma once

#include "base/mapped_file.h"
#include "decoder/format/report/saved/report.h"

/* A file, a pipe or "-", whose first bytes have been looked at. */
struct saved_file {
	const char *name;
	int fd;
	bool holds_json; /* rather than a recording */
	/* All of it, if it may be packed. Only a pipe, and only then, has been consumed. */
	struct mapped_file contents;
	bool is_consumed;
};

/* Call saved_file_deinit() even after a failure. */
bool saved_file_init(struct saved_file *file, const char *path, struct error *err);
void saved_file_deinit(struct saved_file *file);
bool saved_reports_read(struct saved_reports *reports, const struct saved_file *file,
			struct error *err);
