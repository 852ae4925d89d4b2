#include "cmd/output/overwrite_guard.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>

#include "base/cleanup.h"
#include "cmd/emergency.h"

static bool starts_like_a_recording(const char *path)
{
	struct stat status;

	if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
		return false;

	AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
	char magic[9] = "";

	if (fd < 0)
		emergency_exit_if_exhausted(errno);
	return fd >= 0 && read(fd, magic, 8) == 8 &&
	       (strcmp(magic, "PERFILE2") == 0 || strcmp(magic, "2ELIFREP") == 0);
}

static bool refuse(const char *path, struct error *err)
{
	return error_set(err, ERROR_ARGUMENT,
			 "%s is a recording, and is not written over; name another file", path);
}

bool spare_recording(const char *path, struct error *err)
{
	return !path || !starts_like_a_recording(path) || refuse(path, err);
}

static bool leads_to(int folder, const char *path, const struct stat *file)
{
	struct stat status;

	return fstatat(folder, path, &status, 0) == 0 && status.st_dev == file->st_dev &&
	       status.st_ino == file->st_ino;
}

bool spare_input(const char *path, const char *input, struct error *err)
{
	struct stat file;

	if (!path || !input || stat(path, &file) != 0 || !S_ISREG(file.st_mode))
		return true;
	if (leads_to(AT_FDCWD, strcmp(input, "-") == 0 ? "/dev/stdin" : input, &file))
		return refuse(path, err);

	AUTO_CLOSE int folder = open(input, O_PATH | O_DIRECTORY | O_CLOEXEC);
	const char *name = basename(path);

	return fnmatch("data.[0-9]*", name, 0) != 0 || !leads_to(folder, name, &file) ||
	       refuse(path, err);
}
