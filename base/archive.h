/*
 * A tar archive in an unlinked file, whose members go by the paths "NAME/member" as if it were a
 * folder. Once it is open, any thread may use it.
 */
#pragma once

#include "base/mapped_file.h"
#include "base/tar.h"

struct archive {
	const char *name; /* borrowed */
	int fd;
	struct mapped_file whole;
	struct tar_index index;
};

/* Takes over `fd`, even if it fails; it needs archive_deinit() either way. */
bool archive_init(struct archive *archive, const char *name, int fd, struct error *err);
void archive_deinit(struct archive *archive);

/* What follows "NAME/" in `path`, or NULL if it begins otherwise. Accepts a NULL archive. */
const char *archive_member_name(const struct archive *archive, const char *path);
/* Maps a member apart from the rest, so that what a library writes to it changes nothing else. */
bool archive_map(const struct archive *archive, const struct tar_member *member,
		 struct mapped_file *file, struct error *err);
