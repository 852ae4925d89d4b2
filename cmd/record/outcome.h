/* What becomes of a recording that `record` has made: its file, and a few lines about it. */
#pragma once

#include "cmd/record/run.h"

/* The name that perf is to write: the output itself, or for a bundle one beside it. */
struct record_file {
	const char *output;
	char *path;
	bool is_bundle;
	ino_t earlier; /* what had that name before, or 0 */
};

/* Call record_file_deinit() even after a failure. */
bool record_file_init(struct record_file *file, const char *output, struct error *err);
/* perf has failed: an earlier recording that it has renamed gets its name back. */
void record_file_restore(const struct record_file *file);
void record_file_deinit(struct record_file *file);

/* Judges the recording, packs it if it is to be a bundle, and says what to type next. */
bool record_conclude(const struct record_file *file, const struct record_settings *settings,
		     const struct plan *plan, bool quiet, struct error *err);
