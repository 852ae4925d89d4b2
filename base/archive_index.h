/* The members of an archive, by name. */
#pragma once

#include "base/arena.h"
#include "base/cursor.h"
#include "base/error.h"
#include "base/vector.h"

struct archive_member {
	const char *name; /* that of a folder ends with a slash */
	struct bytes bytes;
};

/* A zeroed one is empty. Once it is sorted, any thread may read it. */
struct archive_index {
	VECTOR(struct archive_member) members;
	struct arena names;
};

/* Fails if a name is there twice. */
bool archive_index_sort(struct archive_index *index, struct error *err);
void archive_index_deinit(struct archive_index *index);

/* NULL if there is none. */
const struct archive_member *archive_index_find(const struct archive_index *index,
						const char *name);
/* Whether the name of any member begins so. */
bool archive_index_has_prefix(const struct archive_index *index, const char *prefix);
