/* The members of an archive, by name. */
#pragma once

#include "base/arena.h"
#include "base/cursor.h"
#include "base/error.h"
#include "base/vector.h"

struct container_member {
	const char *name; /* that of a folder ends with a slash */
	struct bytes bytes;
};

/* A zeroed one is empty. Once it is sorted, any thread may read it. */
struct container_index {
	VECTOR(struct container_member) members;
	struct arena names;
};

/* Fails if a name is there twice. */
bool container_index_sort(struct container_index *index, struct error *err);
void container_index_deinit(struct container_index *index);

/* NULL if there is none. */
const struct container_member *container_index_find(const struct container_index *index,
						    const char *name);
/* Whether the name of any member begins so. */
bool container_index_has_prefix(const struct container_index *index, const char *prefix);
