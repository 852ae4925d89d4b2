#include "base/unpack.h"

#include <errno.h>
#include <locale.h>

#include "base/cleanup.h"
#include "base/decompress.h"
#include "base/libarchive.h"

enum {
	CHUNK_SIZE = 256 << 10,
	START_SIZE = 1024, /* enough to tell any format */
	ALIGNMENT = 64,	   /* of a file in the scratch file */
	MOST_LAYERS = 8,
};

enum layer { NO_LAYER, COMPRESSION, CONTAINER };

/* libarchive, reading some bytes. */
struct reader {
	struct libarchive library;
	struct archive *archive;
	struct archive_entry *entry;
	int status;
};

static void reader_deinit(struct reader *reader)
{
	if (reader->archive)
		reader->library.read_free(reader->archive);
}

/* A compression is read by itself, since a tar inside would end before its checksum. */
static bool reader_init(struct reader *reader, struct bytes bytes, enum layer layer,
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

static bool reader_next(struct reader *reader)
{
	if (reader->status == ARCHIVE_OK)
		reader->status = reader->library.read_next_header(reader->archive, &reader->entry);
	/* Such as of a name that is not in the locale's encoding. */
	if (reader->status == ARCHIVE_WARN)
		reader->status = ARCHIVE_OK;
	return reader->status == ARCHIVE_OK;
}

static bool find_layer(struct bytes bytes, enum layer *layer, struct error *err)
{
	AUTO(reader_deinit) struct reader container = { 0 }, compression = { 0 };

	*layer = decompressor_format(bytes) ? COMPRESSION : NO_LAYER;
	if (*layer || !bytes.size)
		return true;
	if (!reader_init(&compression, bytes, COMPRESSION, err) ||
	    !reader_init(&container, bytes, CONTAINER, err))
		return false;
	/* Opening a raw file fails only where its first block does not decompress. */
	if (compression.status != ARCHIVE_OK ||
	    compression.library.filter_count(compression.archive) > 1)
		*layer = COMPRESSION;
	/* Zeros pass for a tar that is empty. */
	else if (container.status == ARCHIVE_OK &&
		 (reader_next(&container) || container.status != ARCHIVE_EOF))
		*layer = CONTAINER;
	return true;
}

/* If libarchive cannot be asked, a later step will say so. */
static bool may_lead_to(const struct unpack_goal *goal, struct bytes bytes)
{
	struct error ignored;
	enum layer layer;

	bytes.size = MIN(bytes.size, START_SIZE);
	return goal->is_met_by(bytes) || (find_layer(bytes, &layer, &ignored) && layer);
}

/* Adds one file to the end of a scratch file. */
struct copy {
	struct scratch_file *file;
	const struct unpack_goal *goal; /* to give up on a file that cannot lead to it; or NULL */
	uint64_t most_size;		/* of the scratch file */
	uint64_t offset;
	bool is_pointless;
	uint8_t start[START_SIZE];
};

static bool copy_begin(struct copy *copy, struct error *err)
{
	static const uint8_t zeros[ALIGNMENT];
	size_t padding = -copy->file->size % ALIGNMENT;

	copy->offset = copy->file->size + padding;
	return scratch_file_write(copy->file, (struct bytes){ zeros, padding }, err);
}

static bool copy_add(struct copy *copy, const uint8_t *data, size_t size, struct error *err)
{
	uint64_t done = copy->file->size - copy->offset;

	if (copy->file->size + size > copy->most_size)
		return error_set(err,
				 "grows more than %d times, which is the limit; if that is "
				 "right, decompress it first",
				 MOST_COMPRESSION_RATIO);
	if (copy->goal && done < START_SIZE) {
		memcpy(copy->start + done, data, MIN(size, START_SIZE - done));
		copy->is_pointless =
			done + size >= START_SIZE &&
			!may_lead_to(copy->goal, (struct bytes){ copy->start, START_SIZE });
	}
	return scratch_file_write(copy->file, (struct bytes){ data, size }, err);
}

bool unpack_map_stream(int fd, const struct unpack_goal *goal, struct mapped_file *mapping,
		       struct error *err)
{
	AUTO(scratch_file_deinit) struct scratch_file file = { 0 };
	AUTO_FREE uint8_t *chunk = malloc(CHUNK_SIZE);
	struct copy copy = { &file, goal, UINT64_MAX };

	if (!chunk)
		return error_no_memory(err);
	if (!copy_begin(&copy, err))
		return false;
	for (ssize_t size; !copy.is_pointless && (size = read(fd, chunk, CHUNK_SIZE));) {
		if (size < 0 && errno != EINTR)
			return error_errno(err, "cannot read");
		if (size > 0 && !copy_add(&copy, chunk, (size_t)size, err))
			return false;
	}
	return mapped_file_init_fd(mapping, file.fd, err);
}

/* While the layers come off. */
struct unpacking {
	struct unpacked *result;
	const struct unpack_goal *goal;
	uint64_t most_size;
	uint8_t *chunk;
	VECTOR(uint64_t) offsets; /* of the members, in the scratch file */
	struct error unsafe;	  /* why the archive could not be extracted safely; or "" */
};

static void unpacking_deinit(struct unpacking *unpacking)
{
	free(unpacking->chunk);
	vector_deinit(&unpacking->offsets);
}

/* This ends all pointers into the scratch file. */
static bool map_again(struct unpacked *unpacked, struct error *err)
{
	mapped_file_deinit(&unpacked->mapping);
	return !unpacked->file.is_open ||
	       mapped_file_init_fd(&unpacked->mapping, unpacked->file.fd, err);
}

static struct bytes range_of(const struct unpacked *unpacked, uint64_t offset, size_t size)
{
	return (struct bytes){ size ? unpacked->mapping.bytes.data + offset : NULL, size };
}

/* Block by block, since read_data() would drop what it has gathered when the next one fails. */
static bool copy_entry(struct unpacking *unpacking, struct reader *reader, struct copy *copy,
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

			if (!copy_add(copy, memset(unpacking->chunk, 0, part), part, err))
				return false;
		}
		if (status == ARCHIVE_OK && size && !copy_add(copy, block, size, err))
			return false;
	}
	return true;
}

static bool decompress_with_libarchive(struct unpacking *unpacking, struct copy *copy,
				       struct error *err)
{
	struct unpacked *result = unpacking->result;
	AUTO(reader_deinit) struct reader reader;

	if (!reader_init(&reader, result->bytes, COMPRESSION, err))
		return false;
	if (reader_next(&reader)) {
		result->wrapper = result->wrapper ?: reader.library.filter_name(reader.archive, 0);
		if (!copy_entry(unpacking, &reader, copy, err))
			return false;
	}
	result->is_damaged |= reader.status != ARCHIVE_OK;
	return true;
}

static bool decompress_directly(struct unpacking *unpacking, struct copy *copy, struct error *err)
{
	struct unpacked *result = unpacking->result;
	AUTO(decompressor_deinit) struct decompressor decompressor;

	decompressor_init(&decompressor, result->bytes);
	result->wrapper = result->wrapper ?: decompressor_format(result->bytes);
	while (decompressor.state == DECOMPRESSING && !copy->is_pointless)
		if (!copy_add(copy, unpacking->chunk,
			      decompressor_read(&decompressor, unpacking->chunk, CHUNK_SIZE), err))
			return false;
	result->is_damaged |= decompressor.state == DECOMPRESSION_BROKE;
	return decompressor.state != DECOMPRESSION_LACKS_MEMORY || error_no_memory(err);
}

static bool decompress(struct unpacking *unpacking, struct error *err)
{
	struct unpacked *result = unpacking->result;
	struct copy copy = { &result->file, unpacking->goal, unpacking->most_size };

	if (!copy_begin(&copy, err) ||
	    !(decompressor_format(result->bytes)
		      ? decompress_directly
		      : decompress_with_libarchive)(unpacking, &copy, err) ||
	    !map_again(result, err))
		return false;
	result->bytes = range_of(result, copy.offset, result->file.size - copy.offset);
	return true;
}

/* No part of it is empty, "." or "..", so it stays inside and has no other spelling. */
static bool is_plain_name(const char *name)
{
	while (*name) {
		size_t length = strcspn(name, "/");

		if (length <= 2 && strspn(name, ".") >= length)
			return false;
		name += length + (name[length] == '/');
	}
	return true;
}

/* What macOS adds for a file's attributes. */
static bool is_apple_double(const char *name)
{
	return strncmp(name, "__MACOSX/", 9) == 0 || strncmp(basename(name), "._", 2) == 0;
}

/* The members of a tar that was decompressed are in the scratch file already. */
static bool place_member(struct unpacking *unpacking, struct reader *reader,
			 struct tar_member *member, struct error *err)
{
	const struct libarchive *library = &reader->library;
	struct unpacked *result = unpacking->result;
	struct copy copy = { &result->file, .most_size = unpacking->most_size };
	uint64_t offset = (uintptr_t)result->bytes.data - (uintptr_t)result->mapping.bytes.data;

	if (offset < result->mapping.bytes.size && !library->entry_sparse_count(reader->entry) &&
	    (library->format(reader->archive) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_TAR) {
		size_t start =
			MIN((size_t)library->filter_bytes(reader->archive, 0), result->bytes.size);

		offset += start;
		member->bytes.size =
			MIN((size_t)library->entry_size(reader->entry), result->bytes.size - start);
	} else {
		if (!copy_begin(&copy, err) || !copy_entry(unpacking, reader, &copy, err))
			return false;
		offset = copy.offset;
		member->bytes.size = result->file.size - offset;
	}
	return vector_push(&unpacking->offsets, offset) || error_no_memory(err);
}

static bool add_member(struct unpacking *unpacking, struct reader *reader, struct error *err)
{
	const struct libarchive *library = &reader->library;
	struct tar_index *index = &unpacking->result->index;
	const char *name = library->entry_pathname(reader->entry);
	mode_t type = library->entry_filetype(reader->entry);

	if (!name)
		return error_set(err, "it holds a name that cannot be read");
	if (strncmp(name, "./", 2) == 0)
		name += 2;
	if (!is_plain_name(name)) {
		error_format(&unpacking->unsafe, "the name %s is not a plain relative path", name);
		return true;
	}
	if ((type != AE_IFREG && type != AE_IFDIR) || library->entry_hardlink(reader->entry)) {
		error_format(&unpacking->unsafe, "%s is a link or a special file", name);
		return true;
	}
	if (library->entry_is_encrypted(reader->entry))
		return error_set(err, "%s is encrypted; extract it first", name);
	if (!*name || is_apple_double(name))
		return true;

	struct tar_member member = { arena_strdup(&index->names, name) };

	return place_member(unpacking, reader, &member, err) &&
	       ((member.name && vector_push(&index->members, member)) || error_no_memory(err));
}

/* As after `zip -r run.zip run/`. The folders themselves come first, and are dropped. */
static void leave_outer_folders(struct tar_index *index)
{
	const char *last = index->members.count ? vector_last(&index->members)->name : "";
	size_t common = strlen(last), kept = 0;

	vector_for_each(member, &index->members) {
		size_t same = 0;

		while (member->name[same] && member->name[same] == last[same])
			same++;
		if (member->name[same] || member->name[same - 1] != '/')
			common = MIN(common, same);
	}
	while (common && last[common - 1] != '/')
		common--;
	vector_for_each(member, &index->members)
		if (strlen(member->name) > common)
			index->members.items[kept++] =
				(struct tar_member){ member->name + common, member->bytes };
	index->members.count = kept;
}

/* libarchive drops a name in UTF-8 that the thread's locale cannot spell. */
static void restore_locale(const locale_t *before)
{
	locale_t own = uselocale(*before);

	if (own != *before)
		freelocale(own);
}

static bool list_members(struct unpacking *unpacking, struct error *err)
{
	AUTO(restore_locale)
	locale_t before = uselocale(newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL));
	struct unpacked *result = unpacking->result;
	AUTO(reader_deinit) struct reader reader;

	unpacking->offsets.count = 0;
	unpacking->unsafe.message[0] = '\0';
	if (!reader_init(&reader, result->bytes, CONTAINER, err))
		return false;
	while (reader_next(&reader))
		if (!add_member(unpacking, &reader, err))
			return false;

	int format = reader.library.format(reader.archive) & ARCHIVE_FORMAT_BASE_MASK;

	result->wrapper = result->wrapper ?: format == ARCHIVE_FORMAT_ZIP ? "zip" : "tar";
	result->is_damaged |= reader.status != ARCHIVE_EOF;
	return true;
}

static bool choose_member(struct unpacked *result, const struct unpack_goal *goal,
			  struct error *err)
{
	const struct tar_member *chosen = NULL;

	vector_for_each(member, &result->index.members) {
		if (!may_lead_to(goal, member->bytes))
			continue;
		if (chosen)
			return error_set(err, "holds both %s and %s; extract it, and name the %s",
					 chosen->name, member->name, goal->noun);
		chosen = member;
	}
	result->bytes = chosen ? chosen->bytes : (struct bytes){ 0 };
	tar_index_deinit(&result->index);
	return true;
}

static bool open_container(struct unpacking *unpacking, struct error *err)
{
	struct unpacked *result = unpacking->result;
	const struct unpack_goal *goal = unpacking->goal;
	struct tar_index *index = &result->index;

	if (!list_members(unpacking, err) || !map_again(result, err))
		return false;
	for (size_t i = 0; i < index->members.count; i++)
		index->members.items[i].bytes = range_of(result, unpacking->offsets.items[i],
							 index->members.items[i].bytes.size);
	if (!tar_index_sort(index, err))
		return false;
	leave_outer_folders(index);
	result->bytes = (struct bytes){ 0 };
	if (!goal->is_met_by_archive || !goal->is_met_by_archive(index))
		return choose_member(result, goal, err);
	return !*unpacking->unsafe.message || error_set(err, "%s", unpacking->unsafe.message);
}

static bool meets_goal(const struct unpacked *unpacked, const struct unpack_goal *goal)
{
	return unpacked->index.members.count || goal->is_met_by(unpacked->bytes);
}

/* Until the goal is met, or what is left is not packed. */
static bool remove_layers(struct unpacked *unpacked, struct bytes input,
			  const struct unpack_goal *goal, struct error *err)
{
	AUTO(unpacking_deinit)
	struct unpacking unpacking = { unpacked, goal, unpack_most_size(input.size) };

	*unpacked = (struct unpacked){ input };
	for (int layers = 0; !meets_goal(unpacked, goal); layers++) {
		enum layer layer;

		if (!find_layer(unpacked->bytes, &layer, err))
			return false;
		if (!layer)
			break;
		if (layers == MOST_LAYERS)
			return error_set(err, "is packed more than %d times over; extract it first",
					 MOST_LAYERS);
		if (!unpacking.chunk && !(unpacking.chunk = malloc(CHUNK_SIZE)))
			return error_no_memory(err);
		if (!(layer == COMPRESSION ? decompress : open_container)(&unpacking, err))
			return false;
	}
	return true;
}

bool unpacked_init(struct unpacked *unpacked, struct bytes input, const struct unpack_goal *goal,
		   struct error *err)
{
	if (!remove_layers(unpacked, input, goal, err))
		return false;
	if (meets_goal(unpacked, goal))
		return true;
	if (unpacked->is_damaged)
		return error_set(err, "is a %s file that is damaged or cut short; copy it again",
				 unpacked->wrapper ?: "compressed");
	return !unpacked->wrapper ||
	       error_set(err, "is a %s file with no %s in it", unpacked->wrapper, goal->noun);
}

enum unpack_finding unpack_look_for(const struct unpack_goal *goal, struct bytes input)
{
	enum { MOSTLY_ENOUGH = 1 << 20 };

	for (size_t size = MIN(input.size, MOSTLY_ENOUGH);; size = input.size) {
		AUTO(unpacked_deinit) struct unpacked unpacked;
		struct error ignored;

		if (!remove_layers(&unpacked, (struct bytes){ input.data, size }, goal, &ignored) ||
		    meets_goal(&unpacked, goal))
			return UNPACK_MAY_HOLD_GOAL;
		if (!unpacked.is_damaged || unpacked.bytes.size)
			return unpacked.wrapper ? UNPACK_HOLDS_OTHER : UNPACK_IS_OTHER;
		if (size == input.size)
			return UNPACK_MAY_HOLD_GOAL;
	}
}

void unpacked_deinit(struct unpacked *unpacked)
{
	tar_index_deinit(&unpacked->index);
	mapped_file_deinit(&unpacked->mapping);
	scratch_file_deinit(&unpacked->file);
}
