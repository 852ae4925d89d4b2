/* For drivers that ask many queries of the recording on their command line. Any failure exits. */
#pragma once

#include "decoder/query/options.h"
#include "decoder/query/query.h"

struct driver_options {
	struct input_options input;
	struct binary_options binaries;
	struct work_options work;
};

#define DRIVER_OPTION_USES                                                    \
	{ &input_group, offsetof(struct driver_options, input) },             \
		{ &search_group, offsetof(struct driver_options, binaries) }, \
	{                                                                     \
		&work_group, offsetof(struct driver_options, work)            \
	}

struct opened {
	struct image_store *images;
	struct pool *pool;
	struct session *session;
};

void require(bool succeeded, const struct error *err);

/* `index_budget` may be 0. */
struct opened open_recording(const struct driver_options *options, size_t index_budget);
void close_recording(struct opened *opened);

/* False if the hook cancels it. */
bool build_index(struct session *session, struct progress_hook progress);
/* Likewise, by the pass that sums up tracks. */
bool build_index_with_tracks(struct session *session, struct progress_hook progress);
