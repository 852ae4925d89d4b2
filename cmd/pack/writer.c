#include "cmd/pack/writer.h"

#include "base/tar.h"
#include "perfdata/limits.h"

enum { PIECE_SIZE = 128 << 10, FILLER_SIZE = 4096 };

void bundle_writer_init(struct bundle_writer *writer, unsigned threads)
{
	writer->zstd = ZSTD_createCCtx();
	if (!writer->zstd) {
		writer->failure = "out of memory";
		return;
	}
	ZSTD_CCtx_setParameter(writer->zstd, ZSTD_c_checksumFlag, 1);
	/* Any number from 1 gives the same bytes. A zstd built without threads ignores it. */
	ZSTD_CCtx_setParameter(writer->zstd, ZSTD_c_nbWorkers, (int)threads);
}

void bundle_writer_deinit(struct bundle_writer *writer)
{
	ZSTD_freeCCtx(writer->zstd);
	text_deinit(&writer->headers);
}

static void compress_piece(struct bundle_writer *writer, ZSTD_inBuffer input,
			   ZSTD_EndDirective directive)
{
	struct text *text = &writer->out->text;

	writer->size += input.size;
	while (!writer->failure && output_drain(writer->out) && text_reserve(text, PIECE_SIZE)) {
		ZSTD_outBuffer output = { text->data + text->length, PIECE_SIZE };
		size_t left = ZSTD_compressStream2(writer->zstd, &output, &input, directive);

		text->length += output.pos;
		writer->packed_size += output.pos;
		if (ZSTD_isError(left))
			writer->failure = ZSTD_getErrorName(left);
		if (directive == ZSTD_e_end ? !left : input.pos == input.size)
			break;
	}
}

static void compress_headers(struct bundle_writer *writer, ZSTD_EndDirective directive)
{
	compress_piece(writer, (ZSTD_inBuffer){ writer->headers.data, writer->headers.length },
		       directive);
	text_clear(&writer->headers);
}

void bundle_writer_add(struct bundle_writer *writer, const char *name, struct bytes bytes)
{
	tar_add_header(&writer->headers, name, bytes.size);
	compress_headers(writer, ZSTD_e_continue);
	for (size_t done = 0; done < bytes.size; done += PIECE_SIZE) {
		compress_piece(
			writer,
			(ZSTD_inBuffer){ bytes.data + done, MIN(bytes.size - done, PIECE_SIZE) },
			ZSTD_e_continue);
		progress_update(writer->progress, MIN(writer->size, writer->expected_size),
				writer->expected_size);
	}
	tar_add_padding(&writer->headers, bytes.size);
}

/* Files that are mostly zeros shrink more than a reader allows. zstd skips a frame like this. */
static void add_filler(struct bundle_writer *writer)
{
	static const uint8_t header[] = { 0x50, 0x2a, 0x4d, 0x18, 0, FILLER_SIZE >> 8, 0, 0 };

	text_add_bytes(&writer->out->text, header, sizeof(header));
	text_repeat(&writer->out->text, '\0', FILLER_SIZE);
	writer->packed_size += sizeof(header) + FILLER_SIZE;
}

bool bundle_writer_finish(struct bundle_writer *writer, struct error *err)
{
	tar_add_end(&writer->headers);
	compress_headers(writer, ZSTD_e_end);
	while (!perf_ratio_is_allowed(writer->packed_size, writer->size))
		add_filler(writer);
	if (writer->headers.failed)
		return error_no_memory(err);
	if (writer->failure)
		return error_set(err, "cannot compress: %s", writer->failure);
	return output_flush(writer->out);
}
