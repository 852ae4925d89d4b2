/*
 * The file of a recording. Whatever `record` removes or renames, it does here. perf itself renames
 * an earlier recording to NAME.old.
 */
#pragma once

#include <sys/types.h>

#include "decoder/query/query.h"

struct record_file {
	const char *output;
	char *path; /* for perf: the output itself, or for a bundle a name beside it */
	bool is_bundle;
	ino_t earlier; /* what had that name before, or 0 */
};

/* Call record_file_deinit() even after a failure. */
bool record_file_init(struct record_file *file, const char *output, struct error *err);
void record_file_deinit(struct record_file *file);

/* Removes what perf has written, and gives an earlier recording its name back. */
void record_file_restore(const struct record_file *file);
/* Makes the bundle from `query`, which is on `path`, and then removes that. */
bool record_file_pack(const struct record_file *file, const struct query *query, struct error *err);
