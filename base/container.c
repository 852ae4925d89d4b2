#include "base/container.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>

#include "base/cleanup.h"
#include "base/file_tree.h"

void container_init(struct container *container, const char *name, struct unpacked *unpacked)
{
	*container = (struct container){ name, unpacked->index, unpacked };
	unpacked->index = (struct container_index){ 0 };
}

struct gathering {
	struct container *container;
	struct error *err;
};

static bool add_entry(void *context, const char *path, mode_t mode, int error_number)
{
	struct container *container = ((struct gathering *)context)->container;
	struct error *err = ((struct gathering *)context)->err;
	const char *name = path + strlen(container->name) + 1;

	if ((errno = error_number))
		return errno == ENOENT || error_errno(err, "%s", name);

	bool is_folder = S_ISDIR(mode);
	struct mapped_file *file = vector_append(&container->files);
	struct container_member member = { arena_printf(&container->index.names, "%s%s", name,
							is_folder ? "/" : "") };

	if (!file || !member.name)
		return error_no_memory(err);
	if (!is_folder && !S_ISREG(mode))
		return error_set(err, ERROR_BAD_INPUT, "%s is a link or a special file", name);
	if (!is_folder && !mapped_file_init(file, path, err))
		return error_wrap(err, "%s", name);
	member.bytes = file->bytes;
	return vector_push(&container->index.members, member) || error_no_memory(err);
}

static bool add_tree(struct container *container, const char *top, struct error *err)
{
	const char *path = arena_printf(&container->index.names, "%s/%s", container->name, top);

	return path ? file_tree_walk(path, false, add_entry, &(struct gathering){ container, err })
		    : error_no_memory(err);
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
