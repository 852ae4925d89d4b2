#include "decoder/format/bundle/archive.h"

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
struct packer {
	struct writer *out;
	const struct progress_hook *progress;
	struct error *err;
	uint64_t expected_size;	    /* of the members, for the progress */
	uint64_t size, packed_size; /* so far */
	const char *failure;	    /* the first of zstd's */

	struct libarchive library;
	struct archive *tar;
	struct archive_entry *entry;
	ZSTD_CCtx *zstd;
};

static void packer_deinit(struct packer *packer)
{
	if (packer->entry)
		packer->library.entry_free(packer->entry);
	if (packer->tar)
		packer->library.write_free(packer->tar);
	ZSTD_freeCCtx(packer->zstd);
}

static void compress_piece(struct packer *packer, ZSTD_inBuffer input, ZSTD_EndDirective directive)
{
	struct text *text = &packer->out->text;

	packer->size += input.size;
	while (!packer->failure && writer_flush_if_full(packer->out) &&
	       text_reserve(text, PIECE_SIZE)) {
		ZSTD_outBuffer output = { text->data + text->length, PIECE_SIZE };
		size_t left = ZSTD_compressStream2(packer->zstd, &output, &input, directive);

		text->length += output.pos;
		packer->packed_size += output.pos;
		if (ZSTD_isError(left))
			packer->failure = ZSTD_getErrorName(left);
		if (directive == ZSTD_e_end ? !left : input.pos == input.size)
			break;
	}
}

static la_ssize_t take_tar(struct archive *tar, void *context, const void *data, size_t size)
{
	struct packer *packer = context;

	for (size_t done = 0; done < size; done += PIECE_SIZE) {
		compress_piece(
			packer,
			(ZSTD_inBuffer){ (const char *)data + done, MIN(size - done, PIECE_SIZE) },
			ZSTD_e_continue);
		if (!progress_hook_update(packer->progress,
					  MIN(packer->size, packer->expected_size),
					  packer->expected_size, packer->err))
			return -1;
	}
	return (la_ssize_t)size;
}

static bool add_member(struct packer *packer, const struct container_member *member)
{
	const struct libarchive *library = &packer->library;
	bool is_folder = member->name[strlen(member->name) - 1] == '/';

	library->entry_set_pathname(packer->entry, member->name);
	/* What is extracted is as private as a recording. */
	library->entry_set_mode(packer->entry, is_folder ? AE_IFDIR | 0700 : AE_IFREG | 0600);
	library->entry_set_mtime(packer->entry, YEAR_2000, 0);
	library->entry_set_size(packer->entry, (la_int64_t)member->bytes.size);
	if (library->write_header(packer->tar, packer->entry) != ARCHIVE_OK)
		return false;
	for (size_t done = 0; done < member->bytes.size;) {
		la_ssize_t written = library->write_data(packer->tar, member->bytes.data + done,
							 member->bytes.size - done);

		if (written <= 0)
			return false;
		done += (size_t)written;
	}
	return true;
}

static bool write_tar(struct packer *packer, const struct container_member *members, size_t count)
{
	const struct libarchive *library = &packer->library;

	if (library->write_set_format_pax_restricted(packer->tar) != ARCHIVE_OK ||
	    library->write_set_bytes_per_block(packer->tar, 0) != ARCHIVE_OK ||
	    library->write_open(packer->tar, packer, NULL, take_tar, NULL) != ARCHIVE_OK)
		return false;
	for (size_t i = 0; i < count; i++)
		if (!add_member(packer, &members[i]))
			return false;
	return library->write_close(packer->tar) == ARCHIVE_OK;
}

/* Files that are mostly zeros shrink more than a reader allows. zstd skips a frame like this. */
static void add_filler(struct packer *packer)
{
	static const uint8_t header[] = { 0x50, 0x2a, 0x4d, 0x18, 0, FILLER_SIZE >> 8, 0, 0 };

	text_add_bytes(&packer->out->text, header, sizeof(header));
	text_repeat(&packer->out->text, '\0', FILLER_SIZE);
	packer->packed_size += sizeof(header) + FILLER_SIZE;
}

bool tar_zst_write(const struct container_member *members, size_t count, unsigned threads,
		   const struct progress_hook *progress, struct writer *out, uint64_t *size,
		   struct error *err)
{
	AUTO(packer_deinit) struct packer packer = { out, progress, err };

	if (!libarchive_load(&packer.library, err))
		return false;
	if (!(packer.tar = packer.library.write_new()) ||
	    !(packer.entry = packer.library.entry_new()) || !(packer.zstd = ZSTD_createCCtx()))
		return error_no_memory(err);
	ZSTD_CCtx_setParameter(packer.zstd, ZSTD_c_checksumFlag, 1);
	/* Any number from 1 gives the same bytes. A zstd built without threads ignores it. */
	ZSTD_CCtx_setParameter(packer.zstd, ZSTD_c_nbWorkers, (int)threads);
	for (size_t i = 0; i < count; i++)
		packer.expected_size += members[i].bytes.size;
	if (!write_tar(&packer, members, count))
		return progress_hook_check(progress, err) &&
		       error_set(err, ERROR_SYSTEM, "cannot make the archive: %s",
				 packer.library.error_string(packer.tar) ?: "libarchive failed");
	compress_piece(&packer, (ZSTD_inBuffer){ 0 }, ZSTD_e_end);
	while (packer.size > unpack_most_size(packer.packed_size))
		add_filler(&packer);
	*size = packer.packed_size;
	if (packer.failure)
		return error_set(err, ERROR_SYSTEM, "cannot compress: %s", packer.failure);
	return writer_flush(out);
}
