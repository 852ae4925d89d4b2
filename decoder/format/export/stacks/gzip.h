/* Compresses what is added to `text` into an output, in gzip's format. */
#pragma once

#include <zlib.h>

#include "decoder/format/writer.h"

/* Failures are the writer's. It must stay in place. */
struct gzip {
	struct text text;
	struct writer *out;
	z_stream stream;
};

void gzip_init(struct gzip *gzip, struct writer *out);
void gzip_deinit(struct gzip *gzip);

/* Compresses `text` if enough has gathered. False once the writer has failed. */
bool gzip_flush_if_full(struct gzip *gzip);
void gzip_finish(struct gzip *gzip);
