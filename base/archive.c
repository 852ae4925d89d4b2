#include "base/archive.h"

#include "base/cleanup.h"

bool archive_init(struct archive *archive, const char *name, int fd, struct error *err)
{
	*archive = (struct archive){ .name = name, .fd = fd };
	return mapped_file_init_fd(&archive->whole, fd, err) &&
	       tar_index_init(&archive->index, archive->whole.bytes, err);
}

void archive_deinit(struct archive *archive)
{
	tar_index_deinit(&archive->index);
	mapped_file_deinit(&archive->whole);
	cleanup_close(&archive->fd);
}

const char *archive_member_name(const struct archive *archive, const char *path)
{
	size_t length = archive ? strlen(archive->name) : 0;

	return archive && strncmp(path, archive->name, length) == 0 && path[length] == '/'
		       ? path + length + 1
		       : NULL;
}

bool archive_map(const struct archive *archive, const struct tar_member *member,
		 struct mapped_file *file, struct error *err)
{
	return mapped_file_init_range(file, archive->fd,
				      (uint64_t)(member->bytes.data - archive->whole.bytes.data),
				      member->bytes.size, err);
}
