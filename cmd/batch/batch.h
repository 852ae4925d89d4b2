/*
 * Runs a command on each of many recordings, which share the cores and the loaded binaries. Small
 * ones are decoded side by side and a large one on all cores, but results and remarks come out in
 * the order given. A file that fails does not stop the rest, however it fails.
 */
#pragma once

#include "base/format/json.h"
#include "cmd/recording.h"

/* One file's turn. */
struct batch_item {
	const char *path;
	struct recording *recording;
	struct output *out;
	struct text *aside; /* for a second result; NULL unless the batch has one */
};

/* Several threads of another process call `run` at once, each for another file. */
struct batch {
	const struct recording_options *options;
	const void *settings;
	/* Like a command's run(), except that what it has printed is kept even if it fails. */
	enum exit_status (*run)(const void *settings, struct batch_item *item, struct error *err);
	/* Stands in for the result of a file that has none. `item` has no recording. */
	void (*print_failure)(const void *settings, struct batch_item *item, const char *message);
	/* After all results, with the number of files of each status; or NULL. */
	void (*print_sums)(struct output *out, const size_t *by_status);
	const char *header, *separator; /* before all results, and between two; or NULL */
	/* Otherwise a lone file is no batch: its result is streamed, and a failure prints none. */
	bool is_always_a_batch;
	struct text *aside; /* gathers those of the items; or NULL */
};

/* Returns the worst status. */
enum exit_status batch_run(const struct batch *batch, struct output *out, struct error *err);

/* The line of JSON for a file that has no result. The caller ends the object. */
struct json batch_begin_json_failure(struct batch_item *item, const char *schema,
				     const char *message);
