#include "base/unpack.h"

#include <errno.h>

#include "base/cleanup.h"
#include "base/decompress.h"
#include "base/unpack_parts.h"

enum { MOST_LAYERS = 8 };

bool unpack_map_stream(int fd, const struct unpack_goal *goal, struct mapped_file *mapping,
		       struct error *err)
{
	AUTO(scratch_file_deinit) struct scratch_file file = { 0 };
	struct copy copy = { &file, goal, UINT64_MAX };
	uint8_t chunk[CHUNK_SIZE / 4];

	if (!unpack_copy_begin(&copy, err))
		return false;
	for (ssize_t size; !copy.is_pointless && (size = read(fd, chunk, sizeof(chunk)));) {
		if (size < 0 && errno != EINTR)
			return error_errno(err, "cannot read");
		if (size > 0 && !unpack_copy_add(&copy, chunk, (size_t)size, err))
			return false;
	}
	return mapped_file_init_fd(mapping, file.fd, err);
}

static void unpacking_deinit(struct unpacking *unpacking)
{
	free(unpacking->chunk);
	vector_deinit(&unpacking->offsets);
}

static bool decompress_with_libarchive(struct unpacking *unpacking, struct copy *copy,
				       struct error *err)
{
	struct unpacked *result = unpacking->result;
	AUTO(unpack_reader_deinit) struct reader reader;

	if (!unpack_reader_init(&reader, result->bytes, COMPRESSION, err))
		return false;
	if (unpack_reader_next(&reader)) {
		result->wrapper = result->wrapper ?: reader.library.filter_name(reader.archive, 0);
		if (!unpack_copy_entry(unpacking, &reader, copy, err))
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
		if (!unpack_copy_add(copy, unpacking->chunk,
				     decompressor_read(&decompressor, unpacking->chunk, CHUNK_SIZE),
				     err))
			return false;
	result->is_damaged |= decompressor.state == DECOMPRESSION_BROKE;
	return decompressor.state != DECOMPRESSION_LACKS_MEMORY || error_no_memory(err);
}

static bool decompress(struct unpacking *unpacking, struct error *err)
{
	struct unpacked *result = unpacking->result;
	struct copy copy = { &result->file, unpacking->goal, unpacking->most_size };

	if (!unpack_copy_begin(&copy, err) ||
	    !(decompressor_format(result->bytes)
		      ? decompress_directly
		      : decompress_with_libarchive)(unpacking, &copy, err) ||
	    !unpack_map_again(result, err))
		return false;
	result->bytes = unpack_range(result, copy.offset, result->file.size - copy.offset);
	return true;
}

static bool meets_goal(const struct unpacked *unpacked, const struct unpack_goal *goal)
{
	return unpacked->index.members.count || goal->is_met_by(unpacked->bytes);
}

/* Until the goal is met, or what is left is not packed. */
static bool remove_layers(struct unpacking *unpacking, struct bytes input, struct error *err)
{
	struct unpacked *unpacked = unpacking->result;

	*unpacked = (struct unpacked){ input };
	unpacking->most_size = unpack_most_size(input.size);
	for (int layers = 0; !meets_goal(unpacked, unpacking->goal); layers++) {
		enum layer layer;

		if (!unpack_find_layer(unpacked->bytes, &layer, err))
			return false;
		if (!layer)
			break;
		if (layers == MOST_LAYERS)
			return error_set(err, ERROR_UNSUPPORTED,
					 "is packed more than %d times over; extract it first",
					 MOST_LAYERS);
		if (!unpacking->chunk && !(unpacking->chunk = malloc(CHUNK_SIZE)))
			return error_no_memory(err);
		unpacking->has_met_container |= layer == CONTAINER;
		if (!(layer == COMPRESSION ? decompress : unpack_container)(unpacking, err))
			return false;
	}
	return true;
}

bool unpacked_init(struct unpacked *unpacked, struct bytes input, const struct unpack_goal *goal,
		   struct error *err)
{
	AUTO(unpacking_deinit) struct unpacking unpacking = { unpacked, goal };

	errno = 0;

	bool succeeded = remove_layers(&unpacking, input, err);

	/* libarchive and dlopen() pass a failed allocation off as damage or as a missing library.
	 */
	if (errno == ENOMEM && (succeeded || err->code != ERROR_NO_MEMORY))
		return error_no_memory(err);
	if (!succeeded)
		return false;
	if (meets_goal(unpacked, goal))
		return true;
	if (unpacked->is_damaged)
		return error_set(err, ERROR_BAD_INPUT,
				 "is a %s file that is damaged or cut short; copy it again",
				 unpacked->wrapper ?: "compressed");
	return !unpacked->wrapper ||
	       error_set(err, ERROR_BAD_INPUT, "is a %s file with no %s in it", unpacked->wrapper,
			 goal->noun);
}

static enum unpack_finding look_for(const struct unpack_goal *goal, struct bytes input,
				    bool is_member)
{
	enum { MOSTLY_ENOUGH = 1 << 20 };

	for (size_t size = MIN(input.size, MOSTLY_ENOUGH);; size = input.size) {
		AUTO(unpacked_deinit) struct unpacked unpacked;
		AUTO(unpacking_deinit) struct unpacking unpacking = { &unpacked, goal, is_member };
		struct error ignored;

		if (!remove_layers(&unpacking, (struct bytes){ input.data, size }, &ignored) ||
		    meets_goal(&unpacked, goal))
			return UNPACK_MAY_HOLD_GOAL;

		bool has_read_all = size == input.size && !unpacked.is_damaged;

		/* The start tells what one file is, but not what else a container holds. */
		if (has_read_all || (!unpacking.has_met_container && unpacked.bytes.size))
			return unpacked.wrapper ? UNPACK_HOLDS_OTHER : UNPACK_IS_OTHER;
		if (size == input.size)
			return UNPACK_MAY_HOLD_GOAL;
	}
}

enum unpack_finding unpack_look_for(const struct unpack_goal *goal, struct bytes input)
{
	return look_for(goal, input, false);
}

bool unpack_member_may_hold(const struct unpack_goal *goal, struct bytes member)
{
	return look_for(goal, member, true) == UNPACK_MAY_HOLD_GOAL;
}

void unpacked_deinit(struct unpacked *unpacked)
{
	container_index_deinit(&unpacked->index);
	mapped_file_deinit(&unpacked->mapping);
	scratch_file_deinit(&unpacked->file);
}
