#include "base/scratch_file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const char *scratch_folder(void)
{
	const char *folder = getenv("TMPDIR");

	return folder && *folder ? folder : "/tmp";
}

static bool open_scratch_file(struct scratch_file *file, struct error *err)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/ptdecode-XXXXXX", scratch_folder());
	file->fd = mkostemp(path, O_CLOEXEC);
	if (file->fd < 0)
		return error_errno(err,
				   "cannot make a temporary copy in %s (set TMPDIR to change it)",
				   scratch_folder());
	file->is_open = true;
	unlink(path);
	return true;
}

bool scratch_file_write(struct scratch_file *file, struct bytes bytes, struct error *err)
{
	if (!file->is_open && !open_scratch_file(file, err))
		return false;
	for (size_t done = 0; done < bytes.size;) {
		ssize_t written = write(file->fd, bytes.data + done, bytes.size - done);

		if (written < 0 && errno != EINTR)
			return error_errno(
				err,
				"cannot write a temporary copy in %s (set TMPDIR to change it)",
				scratch_folder());
		done += (size_t)MAX(written, 0);
	}
	file->size += bytes.size;
	return true;
}

void scratch_file_deinit(struct scratch_file *file)
{
	if (file->is_open)
		close(file->fd);
	*file = (struct scratch_file){ 0 };
}
