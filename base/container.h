/*
 * An archive whose members go by the paths "NAME/member", as if it were a folder; or a folder into
 * which one was extracted. Once it is open, any thread may use it.
 */
#pragma once

#include "base/unpack.h"

/* A zeroed one is empty. */
struct container {
	const char *name; /* borrowed */
	struct container_index index;

	const struct unpacked *unpacked;  /* holds the members; NULL for a folder */
	VECTOR(struct mapped_file) files; /* those of a folder */
};

/* Takes over the index of `unpacked`, which must outlive the container. */
void container_init(struct container *container, const char *name, struct unpacked *unpacked);
/*
 * The members are the files at or below those of `tops`, which ends with NULL, that are in the
 * folder. Call container_deinit() even after a failure.
 */
bool container_init_folder(struct container *container, const char *folder, const char *const *tops,
			   struct error *err);
void container_deinit(struct container *container);

/* What follows "NAME/" in `path`, or NULL if it lies outside the container, which may be NULL. */
const char *container_member_name(const struct container *container, const char *path);
/* Maps a member apart from the rest, so that what a library writes to it changes nothing else. */
bool container_map(const struct container *container, const struct container_member *member,
		   struct mapped_file *file, struct error *err);
