/*
 * Finds a file inside the layers that it was saved in: gzip, zstd, xz, bzip2, lz4, tar and zip, in
 * any order. Nothing is extracted. All that is unpacked goes to one scratch file, which is mapped.
 * The messages leave the input's name to the caller.
 */
#pragma once

#include "base/container_index.h"
#include "base/limits.h"
#include "base/mapped_file.h"
#include "base/scratch_file.h"

struct unpack_goal {
	const char *noun; /* for messages: "recording" */
	/* Whether a file that starts so is what is sought. */
	bool (*is_met_by)(struct bytes start);
	/* Whether an archive is sought as a whole; or NULL. */
	bool (*is_met_by_archive)(const struct container_index *index);
};

/* A zeroed one is empty. */
struct unpacked {
	struct bytes bytes; /* the file that meets the goal; or else */
	struct container_index
		index;	     /* the archive that meets it, without any folder around all of it */
	const char *wrapper; /* the outermost layer, such as "xz"; NULL if there is none */
	bool is_damaged;     /* a layer is cut or corrupt, and this is what came out of it */

	struct scratch_file file;
	struct mapped_file mapping;
};

/*
 * Input that is not packed comes back as it is, whatever it is. An archive is kept whole only if it
 * would be safe to extract: with no links or devices, and no name that is absolute or has "..".
 * Call unpacked_deinit() even after a failure.
 */
bool unpacked_init(struct unpacked *unpacked, struct bytes input, const struct unpack_goal *goal,
		   struct error *err);
void unpacked_deinit(struct unpacked *unpacked);

enum unpack_finding { UNPACK_IS_OTHER, UNPACK_HOLDS_OTHER, UNPACK_MAY_HOLD_GOAL };

/* Unpacks as little as will tell. What is too damaged to tell may hold the goal. */
enum unpack_finding unpack_look_for(const struct unpack_goal *goal, struct bytes input);

/*
 * Makes a stream mappable, by copying it to a scratch file: all of it, unless its start shows that
 * it cannot lead to the goal. The descriptor stays the caller's.
 */
bool unpack_map_stream(int fd, const struct unpack_goal *goal, struct mapped_file *mapping,
		       struct error *err);

/* What so many compressed bytes may grow to. */
static inline uint64_t unpack_most_size(uint64_t packed_size)
{
	return DECOMPRESSION_ALLOWANCE + packed_size * MOST_COMPRESSION_RATIO;
}
