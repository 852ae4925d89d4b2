/* Writes a tar.zst to an output. The first failure is remembered, and reported at the end. */
#pragma once

#include <zstd.h>

#include "base/cursor.h"
#include "cmd/output/output.h"
#include "cmd/output/progress.h"

struct bundle_writer {
	struct output *out;
	struct progress *progress;
	uint64_t expected_size;	    /* of the members, for the progress */
	uint64_t size, packed_size; /* so far */

	ZSTD_CCtx *zstd;
	struct text headers;
	const char *failure;
};

/* The first three members are the caller's to set. */
void bundle_writer_init(struct bundle_writer *writer, unsigned threads);
void bundle_writer_deinit(struct bundle_writer *writer);

void bundle_writer_add(struct bundle_writer *writer, const char *name, struct bytes bytes);
bool bundle_writer_finish(struct bundle_writer *writer, struct error *err);
