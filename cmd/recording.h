/* What every command that decodes begins with: a pool, an image store, a session and a query. */
#pragma once

#include "cmd/command.h"
#include "cmd/options/groups.h"
#include "cmd/output/progress.h"
#include "decoder/query/quality.h"

struct recording_options {
	struct input_options input;
	struct binary_options binaries;
	struct filter filter;
	struct work_options work;
	struct shard shard;
	/* No option of these groups sets the rest. They are as in the session and the query. */
	struct bytes contents;
	bool ignores_time, shares_include_sideband;
};

/* The option groups that fill a struct recording_options at `offset` in a command's settings. */
#define RECORDING_OPTIONS(offset) OPTIONS_WITH_INPUT(&input_group, offset)
#define BATCH_OPTIONS(offset) OPTIONS_WITH_INPUT(&batch_input_group, offset)
#define OPTIONS_WITH_INPUT(group, offset)                                                     \
	{ group, (offset) + offsetof(struct recording_options, input) },                      \
		{ &binaries_group, (offset) + offsetof(struct recording_options, binaries) }, \
		{ &filter_group, (offset) + offsetof(struct recording_options, filter) },     \
	{                                                                                     \
		&work_group, (offset) + offsetof(struct recording_options, work)              \
	}

/* It must stay in place while it is open. */
struct recording {
	struct session *session;
	struct query query;
	struct image_store *images;
	struct pool *pool;
	bool is_shared; /* those two are borrowed */
	struct progress progress;
};

/* Call recording_deinit() even after a failure. */
bool recording_init(struct recording *recording, const struct recording_options *options,
		    struct output *out, struct error *err);
/* Likewise for one of many, which borrows the store and the pool and shows no progress. */
bool recording_init_shared(struct recording *recording, const struct recording_options *options,
			   const char *path, struct image_store *images, struct pool *pool,
			   struct error *err);
void recording_deinit(struct recording *recording);
/* image_store_create(), with an error that names the option at fault. */
struct image_store *recording_open_images(const struct recording_options *options,
					  struct error *err);
