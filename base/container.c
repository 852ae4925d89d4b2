#include "base/container.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <limits.h>
#include <stdio.h>

#include "base/cleanup.h"

void container_init(struct container *container, const char *name, struct unpacked *unpacked)
{
	*container = (struct container){ name, unpacked->index, unpacked };
	unpacked->index = (struct container_index){ 0 };
}

static bool add_entry(struct container *container, const FTSENT *entry, struct error *err)
{
	const char *name = entry->fts_path + strlen(container->name) + 1;
	bool is_folder = entry->fts_info == FTS_D;
	struct mapped_file *file = vector_append(&container->files);
	struct container_member member = { arena_printf(&container->index.names, "%s%s", name,
							is_folder ? "/" : "") };

	if (!file || !member.name)
		return error_no_memory(err);
	if ((errno = entry->fts_errno))
		return error_errno(err, "%s", name);
	if (!is_folder && entry->fts_info != FTS_F)
		return error_set(err, ERROR_BAD_INPUT, "%s is a link or a special file", name);
	if (!is_folder && !mapped_file_init(file, entry->fts_path, err))
		return error_wrap(err, "%s", name);
	member.bytes = file->bytes;
	return vector_push(&container->index.members, member) || error_no_memory(err);
}

static void end_walk(FTS **walk)
{
	if (*walk)
		fts_close(*walk);
}

static bool add_tree(struct container *container, const char *top, struct error *err)
{
	char *paths[] = { arena_printf(&container->index.names, "%s/%s", container->name, top),
			  NULL };
	AUTO(end_walk)
	FTS *walk = *paths ? fts_open(paths, FTS_PHYSICAL | FTS_NOCHDIR, NULL) : NULL;

	if (!walk)
		return error_no_memory(err);
	for (const FTSENT *entry; (entry = fts_read(walk));)
		if (entry->fts_info != FTS_DP && entry->fts_errno != ENOENT &&
		    !add_entry(container, entry, err))
			return false;
	return true;
}

bool container_init_folder(struct container *container, const char *folder, const char *const *tops,
			   struct error *err)
{
	*container = (struct container){ folder };
	for (; *tops; tops++)
		if (!add_tree(container, *tops, err))
			return false;
	return container_index_sort(&container->index, err);
}

void container_deinit(struct container *container)
{
	vector_for_each(file, &container->files)
		mapped_file_deinit(file);
	vector_deinit(&container->files);
	container_index_deinit(&container->index);
}

const char *container_member_name(const struct container *container, const char *path)
{
	size_t length = container ? strlen(container->name) : 0;

	if (!container || strncmp(path, container->name, length) != 0 || path[length] != '/')
		return NULL;
	path += length + 1;
	/* A folder may hold other files too. */
	return container->unpacked || container_index_find(&container->index, path) ? path : NULL;
}

bool container_map(const struct container *container, const struct container_member *member,
		   struct mapped_file *file, struct error *err)
{
	const struct unpacked *unpacked = container->unpacked;
	char path[PATH_MAX];

	if (unpacked)
		return mapped_file_init_range(file, unpacked->file.fd,
					      (uintptr_t)member->bytes.data -
						      (uintptr_t)unpacked->mapping.bytes.data,
					      member->bytes.size, err);
	snprintf(path, sizeof(path), "%s/%s", container->name, member->name);

	AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW);

	return fd < 0 ? error_errno(err, "cannot open")
		      : mapped_file_init_range(file, fd, 0, member->bytes.size, err);
}
