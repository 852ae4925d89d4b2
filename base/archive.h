/*
 * An archive whose members go by the paths "NAME/member", as if it were a folder; or a folder into
 * which one was extracted. Once it is open, any thread may use it.
 */
#pragma once

#include "base/unpack.h"

/* A zeroed one is empty. */
struct archive {
	const char *name; /* borrowed */
	struct archive_index index;

	const struct unpacked *unpacked;  /* holds the members; NULL for a folder */
	VECTOR(struct mapped_file) files; /* those of a folder */
};

/* Takes over the index of `unpacked`, which must outlive the archive. */
void archive_init(struct archive *archive, const char *name, struct unpacked *unpacked);
/*
 * The members are the files at or below those of `tops`, which ends with NULL, that are in the
 * folder. Call archive_deinit() even after a failure.
 */
bool archive_init_folder(struct archive *archive, const char *folder, const char *const *tops,
			 struct error *err);
void archive_deinit(struct archive *archive);

/* What follows "NAME/" in `path`, or NULL if it lies outside the archive, which may be NULL. */
const char *archive_member_name(const struct archive *archive, const char *path);
/* Maps a member apart from the rest, so that what a library writes to it changes nothing else. */
bool archive_map(const struct archive *archive, const struct archive_member *member,
		 struct mapped_file *file, struct error *err);
