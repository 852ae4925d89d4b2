#include "base/decompress.h"

#include <zstd_errors.h>

const char *decompressor_format(struct bytes start)
{
	struct cursor c = cursor_little_endian(start);
	uint32_t magic = cursor_u32(&c);

	if (magic == ZSTD_MAGICNUMBER ||
	    (magic & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START)
		return "zstd";
	return (magic & 0xffffff) == 0x088b1f ? "gzip" : NULL;
}

void decompressor_init(struct decompressor *decompressor, struct bytes input)
{
	enum { EXPECT_GZIP_HEADER = 16 };

	*decompressor = (struct decompressor){ .input = cursor_over(input, false) };
	if (strcmp(decompressor_format(input), "gzip") == 0) {
		if (inflateInit2(&decompressor->gzip, EXPECT_GZIP_HEADER + MAX_WBITS) != Z_OK)
			decompressor->state = DECOMPRESSION_LACKS_MEMORY;
	} else if ((decompressor->zstd = ZSTD_createDStream())) {
		ZSTD_DCtx_setParameter(decompressor->zstd, ZSTD_d_windowLogMax,
				       ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
	} else {
		decompressor->state = DECOMPRESSION_LACKS_MEMORY;
	}
}

void decompressor_deinit(struct decompressor *decompressor)
{
	ZSTD_freeDStream(decompressor->zstd);
	inflateEnd(&decompressor->gzip);
}

static size_t read_zstd(struct decompressor *decompressor, ZSTD_outBuffer output)
{
	/* zstd does not say what it gave before an error, so it gets little input at a time. */
	ZSTD_inBuffer input = { decompressor->input.at,
				MIN(cursor_left(&decompressor->input), output.size / 16), 0 };
	size_t status = ZSTD_decompressStream(decompressor->zstd, &output, &input);

	cursor_skip(&decompressor->input, input.pos);
	if (ZSTD_getErrorCode(status) == ZSTD_error_memory_allocation)
		decompressor->state = DECOMPRESSION_LACKS_MEMORY;
	else if (status == 0 && !cursor_left(&decompressor->input))
		decompressor->state = DECOMPRESSED;
	else if (ZSTD_isError(status) || (!input.pos && !output.pos))
		decompressor->state = DECOMPRESSION_BROKE;
	return output.pos;
}

static size_t read_gzip(struct decompressor *decompressor, uint8_t *buffer, uint32_t size)
{
	z_stream *gzip = &decompressor->gzip;
	uInt offered = (uInt)MIN(cursor_left(&decompressor->input), size);

	gzip->next_in = decompressor->input.at;
	gzip->avail_in = offered;
	gzip->next_out = buffer;
	gzip->avail_out = size;

	int status = inflate(gzip, Z_NO_FLUSH);

	cursor_skip(&decompressor->input, offered - gzip->avail_in);
	if (status == Z_STREAM_END && cursor_left(&decompressor->input))
		status = inflateReset(gzip); /* another member follows */
	if (status == Z_STREAM_END)
		decompressor->state = DECOMPRESSED;
	else if (status == Z_MEM_ERROR)
		decompressor->state = DECOMPRESSION_LACKS_MEMORY;
	else if (status != Z_OK)
		decompressor->state = DECOMPRESSION_BROKE;
	return size - gzip->avail_out;
}

size_t decompressor_read(struct decompressor *decompressor, uint8_t *buffer, uint32_t size)
{
	return decompressor->zstd ? read_zstd(decompressor, (ZSTD_outBuffer){ buffer, size })
				  : read_gzip(decompressor, buffer, size);
}
