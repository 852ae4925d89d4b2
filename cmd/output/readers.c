#include "cmd/output/readers.h"

#include <sys/stat.h>
#include <sys/xattr.h>

/* With one, the group's bits of a mode stand for whoever it names. */
#define ACCESS_LIST "system.posix_acl_access"

void readers_add_file(struct readers *readers, const char *path)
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
	if (group_can && readers->circle == READERS_ALL)
		*readers = (struct readers){ READERS_GROUP, status.st_gid };
	if (!group_can || readers->group != status.st_gid)
		readers->circle = READERS_OWNER;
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
