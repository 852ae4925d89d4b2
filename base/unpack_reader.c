/* Tells what kind of layer some bytes are, and copies what is in it to the scratch file. */
#include "base/cleanup.h"
#include "base/decompress.h"
#include "base/unpack_parts.h"

void unpack_reader_deinit(struct reader *reader)
{
	if (reader->archive)
		reader->library.read_free(reader->archive);
}

/* A compression is read by itself, since a tar inside would end before its checksum. */
bool unpack_reader_init(struct reader *reader, struct bytes bytes, enum layer layer,
			struct error *err)
{
	const struct libarchive *library = &reader->library;

	*reader = (struct reader){ 0 };
	if (!libarchive_load(&reader->library, err))
		return false;
	if (!(reader->archive = library->read_new()))
		return error_no_memory(err);
	if (layer == COMPRESSION) {
		library->read_support_filter_bzip2(reader->archive);
		library->read_support_filter_lz4(reader->archive);
		library->read_support_filter_xz(reader->archive);
		library->read_support_format_raw(reader->archive);
	} else {
		library->read_support_format_tar(reader->archive);
		library->read_support_format_zip(reader->archive);
	}
	reader->status = library->read_open_memory(reader->archive, bytes.data, bytes.size);
	return true;
}

bool unpack_reader_next(struct reader *reader)
{
	if (reader->status == ARCHIVE_OK)
		reader->status = reader->library.read_next_header(reader->archive, &reader->entry);
	/* Such as of a name that is not in the locale's encoding. */
	if (reader->status == ARCHIVE_WARN)
		reader->status = ARCHIVE_OK;
	return reader->status == ARCHIVE_OK;
}

bool unpack_find_layer(struct bytes bytes, enum layer *layer, struct error *err)
{
	AUTO(unpack_reader_deinit) struct reader container = { 0 }, compression = { 0 };

	*layer = decompressor_format(bytes) ? COMPRESSION : NO_LAYER;
	if (*layer || !bytes.size)
		return true;
	if (!unpack_reader_init(&compression, bytes, COMPRESSION, err) ||
	    !unpack_reader_init(&container, bytes, CONTAINER, err))
		return false;
	/* Opening a raw file fails only where its first block does not decompress. */
	if (compression.status != ARCHIVE_OK ||
	    compression.library.filter_count(compression.archive) > 1)
		*layer = COMPRESSION;
	/* Zeros pass for a tar that is empty. */
	else if (container.status == ARCHIVE_OK &&
		 (unpack_reader_next(&container) || container.status != ARCHIVE_EOF))
		*layer = CONTAINER;
	return true;
}

/* If libarchive cannot be asked, a later step will say so. */
bool unpack_may_lead_to(const struct unpack_goal *goal, struct bytes bytes)
{
	struct error ignored;
	enum layer layer;

	bytes.size = MIN(bytes.size, START_SIZE);
	return goal->is_met_by(bytes) || (unpack_find_layer(bytes, &layer, &ignored) && layer);
}

bool unpack_copy_begin(struct copy *copy, struct error *err)
{
	enum { ALIGNMENT = 64 };
	static const uint8_t zeros[ALIGNMENT];
	size_t padding = -copy->file->size % ALIGNMENT;

	copy->offset = copy->file->size + padding;
	return scratch_file_write(copy->file, (struct bytes){ zeros, padding }, err);
}

bool unpack_copy_add(struct copy *copy, const uint8_t *data, size_t size, struct error *err)
{
	uint64_t done = copy->file->size - copy->offset;

	if (copy->file->size + size > copy->most_size)
		return error_set(err, ERROR_UNSUPPORTED,
				 "grows more than %d times, which is the limit; if that is "
				 "right, decompress it first",
				 MOST_COMPRESSION_RATIO);
	if (copy->goal && done < START_SIZE) {
		memcpy(copy->start + done, data, MIN(size, START_SIZE - done));
		copy->is_pointless =
			done + size >= START_SIZE &&
			!unpack_may_lead_to(copy->goal, (struct bytes){ copy->start, START_SIZE });
	}
	return scratch_file_write(copy->file, (struct bytes){ data, size }, err);
}

/* This ends all pointers into the scratch file. */
bool unpack_map_again(struct unpacked *unpacked, struct error *err)
{
	mapped_file_deinit(&unpacked->mapping);
	return !unpacked->file.is_open ||
	       mapped_file_init_fd(&unpacked->mapping, unpacked->file.fd, err);
}

struct bytes unpack_range(const struct unpacked *unpacked, uint64_t offset, size_t size)
{
	return (struct bytes){ size ? unpacked->mapping.bytes.data + offset : NULL, size };
}

/* Block by block, since read_data() would drop what it has gathered when the next one fails. */
bool unpack_copy_entry(struct unpacking *unpacking, struct reader *reader, struct copy *copy,
		       struct error *err)
{
	for (int status = ARCHIVE_OK; status == ARCHIVE_OK && !copy->is_pointless;) {
		la_int64_t offset = 0;
		const void *block = NULL;
		size_t size = 0;

		status = reader->library.read_data_block(reader->archive, &block, &size, &offset);
		if (status != ARCHIVE_OK && status != ARCHIVE_EOF)
			reader->status = ARCHIVE_FATAL;
		/* A hole in a sparse file. */
		for (int64_t hole;
		     (hole = offset - (int64_t)(copy->file->size - copy->offset)) > 0;) {
			size_t part = (size_t)MIN(hole, CHUNK_SIZE);

			if (!unpack_copy_add(copy, memset(unpacking->chunk, 0, part), part, err))
				return false;
		}
		if (status == ARCHIVE_OK && size && !unpack_copy_add(copy, block, size, err))
			return false;
	}
	return true;
}
