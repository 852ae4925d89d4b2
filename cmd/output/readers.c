#include "cmd/output/readers.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

/* With one, the group's bits of a mode stand for whoever it names. */
#define ACCESS_LIST "system.posix_acl_access"

void readers_init(struct readers *readers, int fd)
{
	char link[32];

	*readers = (struct readers){ READERS_ALL };
	snprintf(link, sizeof(link), "/proc/self/fd/%d", fd);
	if (!realpath(link, readers->copy))
		*readers->copy = '\0';
}

static void add_mode_of(struct readers *readers, const char *path)
{
	struct stat status;

	if (stat(path, &status) != 0)
		return;

	mode_t of_group = S_ISDIR(status.st_mode) ? S_IXGRP : S_IRGRP, of_others = of_group >> 3;
	/* The mode of a pipe says nothing of what is in it. */
	bool group_can = (S_ISREG(status.st_mode) || S_ISDIR(status.st_mode)) &&
			 status.st_mode & of_group && getxattr(path, ACCESS_LIST, NULL, 0) <= 0;

	if (group_can && status.st_mode & of_others)
		return;
	if (group_can && readers->circle == READERS_ALL) {
		readers->circle = READERS_GROUP;
		readers->group = status.st_gid;
	}
	if (!group_can || readers->group != status.st_gid)
		readers->circle = READERS_OWNER;
}

void readers_add_file(struct readers *readers, const char *path)
{
	char real[PATH_MAX];

	add_mode_of(readers, path);
	if (!realpath(path, real)) {
		/* Such as a deleted file on standard input, whose folder nobody can tell. */
		if (access(path, F_OK) == 0)
			readers->circle = READERS_OWNER;
		return;
	}
	for (char *slash; (slash = strrchr(real, '/')) > real &&
			  strncmp(real, readers->copy, (size_t)(slash - real) + 1) != 0;) {
		*slash = '\0';
		add_mode_of(readers, real);
	}
}

mode_t readers_limit_mode(const struct readers *readers, int fd, mode_t mode)
{
	struct stat status;

	if (readers->circle == READERS_ALL)
		return mode;
	if (readers->circle == READERS_GROUP && fstat(fd, &status) == 0 &&
	    status.st_gid == readers->group && fgetxattr(fd, ACCESS_LIST, NULL, 0) <= 0)
		return mode & (S_IRWXU | S_IRWXG);
	return mode & S_IRWXU;
}
