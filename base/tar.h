/*
 * Tar archives of plain files: the POSIX ustar and pax formats, and for reading also GNU's long
 * names and sizes. Nothing is ever extracted: a member is a range of the archive's bytes.
 */
#pragma once

#include "base/arena.h"
#include "base/cursor.h"
#include "base/error.h"
#include "base/text.h"
#include "base/vector.h"

enum { TAR_BLOCK = 512 };

struct tar_member {
	const char *name; /* with no "./" before it; that of a folder ends with a slash */
	struct bytes bytes;
};

/* A zeroed one is empty. Once built, any thread may read it. */
struct tar_index {
	VECTOR(struct tar_member) members; /* sorted by name */
	struct arena names;
};

bool tar_has_magic(struct bytes start);

/*
 * Refuses what would be unsafe or ambiguous to extract: links, devices, names that are absolute or
 * have "..", and a name used twice. Needs tar_index_deinit() even if it fails.
 */
bool tar_index_init(struct tar_index *index, struct bytes archive, struct error *err);
void tar_index_deinit(struct tar_index *index);

/* NULL if there is none. */
const struct tar_member *tar_find(const struct tar_index *index, const char *name);
/* Whether the name of any member begins so. */
bool tar_has_prefix(const struct tar_index *index, const char *prefix);

/* An archive is a header, the bytes and the padding of each member, and then the end. */
void tar_add_header(struct text *out, const char *name, uint64_t size);
void tar_add_padding(struct text *out, uint64_t size);
void tar_add_end(struct text *out);
