#include "cmd/pack/writer.h"

#include <zstd.h>

#include "base/cleanup.h"
#include "base/libarchive.h"
#include "base/unpack.h"

enum {
	PIECE_SIZE = 128 << 10,
	FILLER_SIZE = 4096,
	/* Always the same, so that the same files make the same archive. GNU tar warns of 0. */
	YEAR_2000 = 946684800,
};

/* libarchive makes the tar, but its own zstd would add no checksum. */
struct writer {
	struct output *out;
	struct progress *progress;
	uint64_t expected_size;	    /* of the members, for the progress */
	uint64_t size, packed_size; /* so far */
	const char *failure;	    /* the first of zstd's */

	struct libarchive library;
	struct archive *tar;
	struct archive_entry *entry;
	ZSTD_CCtx *zstd;
};

static void writer_deinit(struct writer *writer)
{
	if (writer->entry)
		writer->library.entry_free(writer->entry);
	if (writer->tar)
		writer->library.write_free(writer->tar);
	ZSTD_freeCCtx(writer->zstd);
}

static void compress_piece(struct writer *writer, ZSTD_inBuffer input, ZSTD_EndDirective directive)
{
	struct text *text = &writer->out->text;

	writer->size += input.size;
	while (!writer->failure && output_flush_if_full(writer->out) &&
	       text_reserve(text, PIECE_SIZE)) {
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

static la_ssize_t take_tar(struct archive *tar, void *context, const void *data, size_t size)
{
	struct writer *writer = context;

	for (size_t done = 0; done < size; done += PIECE_SIZE) {
		compress_piece(
			writer,
			(ZSTD_inBuffer){ (const char *)data + done, MIN(size - done, PIECE_SIZE) },
			ZSTD_e_continue);
		progress_update(writer->progress, MIN(writer->size, writer->expected_size),
				writer->expected_size);
	}
	return (la_ssize_t)size;
}

static bool add_member(struct writer *writer, const struct container_member *member)
{
	const struct libarchive *library = &writer->library;
	bool is_folder = member->name[strlen(member->name) - 1] == '/';

	library->entry_set_pathname(writer->entry, member->name);
	/* What is extracted is as private as a recording. */
	library->entry_set_mode(writer->entry, is_folder ? AE_IFDIR | 0700 : AE_IFREG | 0600);
	library->entry_set_mtime(writer->entry, YEAR_2000, 0);
	library->entry_set_size(writer->entry, (la_int64_t)member->bytes.size);
	if (library->write_header(writer->tar, writer->entry) != ARCHIVE_OK)
		return false;
	for (size_t done = 0; done < member->bytes.size;) {
		la_ssize_t written = library->write_data(writer->tar, member->bytes.data + done,
							 member->bytes.size - done);

		if (written <= 0)
			return false;
		done += (size_t)written;
	}
	return true;
}

static bool write_tar(struct writer *writer, const struct container_member *members, size_t count)
{
	const struct libarchive *library = &writer->library;

	if (library->write_set_format_pax_restricted(writer->tar) != ARCHIVE_OK ||
	    library->write_set_bytes_per_block(writer->tar, 0) != ARCHIVE_OK ||
	    library->write_open(writer->tar, writer, NULL, take_tar, NULL) != ARCHIVE_OK)
		return false;
	for (size_t i = 0; i < count; i++)
		if (!add_member(writer, &members[i]))
			return false;
	return library->write_close(writer->tar) == ARCHIVE_OK;
}

/* Files that are mostly zeros shrink more than a reader allows. zstd skips a frame like this. */
static void add_filler(struct writer *writer)
{
	static const uint8_t header[] = { 0x50, 0x2a, 0x4d, 0x18, 0, FILLER_SIZE >> 8, 0, 0 };

	text_add_bytes(&writer->out->text, header, sizeof(header));
	text_repeat(&writer->out->text, '\0', FILLER_SIZE);
	writer->packed_size += sizeof(header) + FILLER_SIZE;
}

bool bundle_write(const struct container_member *members, size_t count, unsigned threads,
		  struct progress *progress, struct output *out, uint64_t *size, struct error *err)
{
	AUTO(writer_deinit) struct writer writer = { out, progress };

	if (!libarchive_load(&writer.library, err))
		return false;
	if (!(writer.tar = writer.library.write_new()) ||
	    !(writer.entry = writer.library.entry_new()) || !(writer.zstd = ZSTD_createCCtx()))
		return error_no_memory(err);
	ZSTD_CCtx_setParameter(writer.zstd, ZSTD_c_checksumFlag, 1);
	/* Any number from 1 gives the same bytes. A zstd built without threads ignores it. */
	ZSTD_CCtx_setParameter(writer.zstd, ZSTD_c_nbWorkers, (int)threads);
	for (size_t i = 0; i < count; i++)
		writer.expected_size += members[i].bytes.size;
	if (!write_tar(&writer, members, count))
		return error_set(err, "cannot make the archive: %s",
				 writer.library.error_string(writer.tar) ?: "libarchive failed");
	compress_piece(&writer, (ZSTD_inBuffer){ 0 }, ZSTD_e_end);
	while (writer.size > unpack_most_size(writer.packed_size))
		add_filler(&writer);
	*size = writer.packed_size;
	if (writer.failure)
		return error_set(err, "cannot compress: %s", writer.failure);
	return output_flush(out);
}
