/* What the files behind base/unpack.h share. */
#pragma once

#include "base/libarchive.h"
#include "base/unpack.h"

enum {
	CHUNK_SIZE = 256 << 10,
	START_SIZE = 1024, /* enough to tell any format */
};

enum layer { NO_LAYER, COMPRESSION, CONTAINER };

/* libarchive, reading some bytes. */
struct reader {
	struct libarchive library;
	struct archive *archive;
	struct archive_entry *entry;
	int status;
};

/* Adds one file to the end of a scratch file. */
struct copy {
	struct scratch_file *file;
	const struct unpack_goal *goal; /* to give up on a file that cannot lead to it; or NULL */
	uint64_t most_size;		/* of the scratch file */
	uint64_t offset;
	bool is_pointless;
	uint8_t start[START_SIZE];
};

/* While the layers come off. */
struct unpacking {
	struct unpacked *result;
	const struct unpack_goal *goal;
	bool is_member; /* this is for unpack_member_may_hold() */
	bool has_met_container;
	uint64_t most_size;
	uint8_t *chunk;
	VECTOR(uint64_t) offsets; /* of the members, in the scratch file */
	struct error unsafe;	  /* why the archive could not be extracted safely; or "" */
};

void unpack_reader_deinit(struct reader *reader);
bool unpack_reader_init(struct reader *reader, struct bytes bytes, enum layer layer,
			struct error *err);
bool unpack_reader_next(struct reader *reader);
bool unpack_find_layer(struct bytes bytes, enum layer *layer, struct error *err);
bool unpack_may_lead_to(const struct unpack_goal *goal, struct bytes bytes);
bool unpack_copy_begin(struct copy *copy, struct error *err);
bool unpack_copy_add(struct copy *copy, const uint8_t *data, size_t size, struct error *err);
bool unpack_copy_entry(struct unpacking *unpacking, struct reader *reader, struct copy *copy,
		       struct error *err);
bool unpack_map_again(struct unpacked *unpacked, struct error *err);
struct bytes unpack_range(const struct unpacked *unpacked, uint64_t offset, size_t size);

/* Looks into one of several packed members, but not in turn into several of its own. */
bool unpack_member_may_hold(const struct unpack_goal *goal, struct bytes member);
/* Replaces the bytes, which are a tar or a zip, by its index or by one of its members. */
bool unpack_container(struct unpacking *unpacking, struct error *err);
