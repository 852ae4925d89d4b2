#include "base/archive.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <limits.h>
#include <stdio.h>

#include "base/cleanup.h"

void archive_init(struct archive *archive, const char *name, struct unpacked *unpacked)
{
	*archive = (struct archive){ name, unpacked->index, unpacked };
	unpacked->index = (struct archive_index){ 0 };
}

static bool add_entry(struct archive *archive, const FTSENT *entry, struct error *err)
{
	const char *name = entry->fts_path + strlen(archive->name) + 1;
	bool is_folder = entry->fts_info == FTS_D;
	struct mapped_file *file = vector_append(&archive->files);
	struct archive_member member = { arena_printf(&archive->index.names, "%s%s", name,
						      is_folder ? "/" : "") };

	if (!file || !member.name)
		return error_no_memory(err);
	if ((errno = entry->fts_errno))
		return error_errno(err, "%s", name);
	if (!is_folder && entry->fts_info != FTS_F)
		return error_set(err, "%s is a link or a special file", name);
	if (!is_folder && !mapped_file_init(file, entry->fts_path, err))
		return error_wrap(err, "%s", name);
	member.bytes = file->bytes;
	return vector_push(&archive->index.members, member) || error_no_memory(err);
}

static void end_walk(FTS **walk)
{
	if (*walk)
		fts_close(*walk);
}

static bool add_tree(struct archive *archive, const char *top, struct error *err)
{
	char *paths[] = { arena_printf(&archive->index.names, "%s/%s", archive->name, top), NULL };
	AUTO(end_walk)
	FTS *walk = *paths ? fts_open(paths, FTS_PHYSICAL | FTS_NOCHDIR, NULL) : NULL;

	if (!walk)
		return error_no_memory(err);
	for (const FTSENT *entry; (entry = fts_read(walk));)
		if (entry->fts_info != FTS_DP && entry->fts_errno != ENOENT &&
		    !add_entry(archive, entry, err))
			return false;
	return true;
}

bool archive_init_folder(struct archive *archive, const char *folder, const char *const *tops,
			 struct error *err)
{
	*archive = (struct archive){ folder };
	for (; *tops; tops++)
		if (!add_tree(archive, *tops, err))
			return false;
	return archive_index_sort(&archive->index, err);
}

void archive_deinit(struct archive *archive)
{
	vector_for_each(file, &archive->files)
		mapped_file_deinit(file);
	vector_deinit(&archive->files);
	archive_index_deinit(&archive->index);
}

const char *archive_member_name(const struct archive *archive, const char *path)
{
	size_t length = archive ? strlen(archive->name) : 0;

	if (!archive || strncmp(path, archive->name, length) != 0 || path[length] != '/')
		return NULL;
	path += length + 1;
	/* A folder may hold other files too. */
	return archive->unpacked || archive_index_find(&archive->index, path) ? path : NULL;
}

bool archive_map(const struct archive *archive, const struct archive_member *member,
		 struct mapped_file *file, struct error *err)
{
	const struct unpacked *unpacked = archive->unpacked;
	char path[PATH_MAX];

	if (unpacked)
		return mapped_file_init_range(file, unpacked->file.fd,
					      (uintptr_t)member->bytes.data -
						      (uintptr_t)unpacked->mapping.bytes.data,
					      member->bytes.size, err);
	snprintf(path, sizeof(path), "%s/%s", archive->name, member->name);

	AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW);

	return fd < 0 ? error_errno(err, "cannot open")
		      : mapped_file_init_range(file, fd, 0, member->bytes.size, err);
}
