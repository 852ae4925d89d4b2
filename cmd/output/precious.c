#include "cmd/output/precious.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#include "base/cleanup.h"
#include "cmd/emergency.h"

bool starts_like_a_recording(const char *path)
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

bool spare_recording(const char *path, struct error *err)
{
	return !path || !starts_like_a_recording(path) ||
	       error_set(err, "%s is a recording, and is not written over; name another file",
			 path);
}
