/* The members of an archive, by name. */
#pragma once

#include "base/arena.h"
#include "base/cursor.h"
#include "base/error.h"
#include "base/vector.h"

struct tar_member {
	const char *name; /* that of a folder ends with a slash */
	struct bytes bytes;
};

/* A zeroed one is empty. Once it is sorted, any thread may read it. */
struct tar_index {
	VECTOR(struct tar_member) members;
	struct arena names;
};

/* Fails if a name is there twice. */
bool tar_index_sort(struct tar_index *index, struct error *err);
void tar_index_deinit(struct tar_index *index);

/* NULL if there is none. */
const struct tar_member *tar_find(const struct tar_index *index, const char *name);
/* Whether the name of any member begins so. */
bool tar_has_prefix(const struct tar_index *index, const char *prefix);
