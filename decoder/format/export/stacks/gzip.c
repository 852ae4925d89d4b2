#include "decoder/format/export/stacks/gzip.h"

enum { GZIP_WRAPPER = 16, DEFAULT_MEMORY_LEVEL = 8 };

void gzip_init(struct gzip *gzip, struct writer *out)
{
	*gzip = (struct gzip){ .out = out };
	out->text.failed |=
		deflateInit2(&gzip->stream, Z_BEST_SPEED, Z_DEFLATED, MAX_WBITS + GZIP_WRAPPER,
			     DEFAULT_MEMORY_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK;
}

void gzip_deinit(struct gzip *gzip)
{
	deflateEnd(&gzip->stream);
	text_deinit(&gzip->text);
}

static bool compress_text(struct gzip *gzip, int flush)
{
	struct text *packed = &gzip->out->text;
	z_stream *stream = &gzip->stream;

	packed->failed |= gzip->text.failed || gzip->text.length > UINT32_MAX;
	stream->next_in = (Bytef *)gzip->text.data;
	stream->avail_in = (uInt)gzip->text.length;
	text_clear(&gzip->text);
	do {
		if (!writer_flush_if_full(gzip->out) || !text_reserve(packed, WRITER_BATCH_SIZE))
			return false;
		stream->next_out = (Bytef *)packed->data + packed->length;
		stream->avail_out = WRITER_BATCH_SIZE;
		deflate(stream, flush);
		packed->length += WRITER_BATCH_SIZE - stream->avail_out;
	} while (!stream->avail_out);
	return true;
}

bool gzip_flush_if_full(struct gzip *gzip)
{
	return gzip->text.length < WRITER_BATCH_SIZE || compress_text(gzip, Z_NO_FLUSH);
}

void gzip_finish(struct gzip *gzip)
{
	compress_text(gzip, Z_FINISH);
}
