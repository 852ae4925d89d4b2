#include "cmd/output/readers.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

/* With one, the group's bits of a mode stand for whoever it names. */
#define ACCESS_LIST "system.posix_acl_access"

static mode_t allowed_by_mode_of(int fd, const char *path)
{
	struct stat status, copy;

	if (stat(path, &status) != 0)
		return ALLPERMS;

	mode_t of_group = S_ISDIR(status.st_mode) ? S_IXGRP : S_IRGRP, of_others = of_group >> 3;

	/* The mode of a pipe says nothing of what is in it. */
	if (!(S_ISREG(status.st_mode) || S_ISDIR(status.st_mode)) || !(status.st_mode & of_group) ||
	    getxattr(path, ACCESS_LIST, NULL, 0) > 0)
		return S_IRWXU;
	if (status.st_mode & of_others)
		return ALLPERMS;
	if (fstat(fd, &copy) == 0 && copy.st_gid == status.st_gid &&
	    fgetxattr(fd, ACCESS_LIST, NULL, 0) <= 0)
		return S_IRWXU | S_IRWXG;
	return S_IRWXU;
}

mode_t mode_allowed_for_copy(int fd, const char *path)
{
	char link[32], copy[PATH_MAX], real[PATH_MAX];
	mode_t allowed = allowed_by_mode_of(fd, path);

	/* Such as a deleted file on standard input, whose folder nobody can tell. */
	if (!realpath(path, real))
		return access(path, F_OK) == 0 ? S_IRWXU : allowed;
	snprintf(link, sizeof(link), "/proc/self/fd/%d", fd);
	if (!realpath(link, copy))
		*copy = '\0';
	for (char *slash; (slash = strrchr(real, '/')) > real &&
			  strncmp(real, copy, (size_t)(slash - real) + 1) != 0;) {
		*slash = '\0';
		allowed &= allowed_by_mode_of(fd, real);
	}
	return allowed;
}
