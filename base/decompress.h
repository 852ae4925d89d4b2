/*
 * gzip and zstd, which libarchive does not read well enough: it ignores the checksum of gzip,
 * refuses the windows of `zstd --long`, and drops the last 64 or 128 KiB before a cut.
 */
#pragma once

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

#include "base/cursor.h"

struct decompressor {
	enum { DECOMPRESSING, DECOMPRESSED, DECOMPRESSION_BROKE, DECOMPRESSION_LACKS_MEMORY } state;
	struct cursor input;
	ZSTD_DStream *zstd;
	z_stream gzip;
};

/* "gzip" or "zstd" if the bytes start as such a file does, else NULL. */
const char *decompressor_format(struct bytes start);

/* For bytes that have such a format. */
void decompressor_init(struct decompressor *decompressor, struct bytes input);
void decompressor_deinit(struct decompressor *decompressor);

/* Call it while the state is DECOMPRESSING. Returns how many bytes it gave, which may be none. */
size_t decompressor_read(struct decompressor *decompressor, uint8_t *buffer, uint32_t size);
