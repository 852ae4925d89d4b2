#include "cmd/output/staged_file.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "base/cleanup.h"

/* A signal handler has no other way to learn it. */
static const char *_Atomic path_to_remove;

void staged_file_remove_pending(void)
{
	const char *path = path_to_remove;

	if (path)
		unlink(path);
}

void staged_file_disown_pending(void)
{
	path_to_remove = NULL;
}

static void remove_and_die(int signal_number)
{
	staged_file_remove_pending();
	signal(signal_number, SIG_DFL);
	raise(signal_number);
}

static void remove_on_signals(const char *path)
{
	static const int fatal[] = { SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE, SIGXCPU };

	path_to_remove = path;
	for (size_t i = 0; i < ARRAY_SIZE(fatal); i++) {
		struct sigaction before;

		/* Under nohup, for one, a signal is meant to stay ignored. */
		if (sigaction(fatal[i], NULL, &before) == 0 && before.sa_handler == SIG_DFL)
			signal(fatal[i], remove_and_die);
	}
}

static mode_t mode_of_new_files(void)
{
	mode_t mask = umask(0);

	umask(mask);
	return 0666 & ~mask;
}

/* `existing` is NULL for a new file. An old one keeps its mode, and the links that lead to it. */
static bool open_temporary(struct staged_file *file, const char *path, const struct stat *existing)
{
	AUTO_FREE char *temporary = NULL;

	if (existing && access(path, W_OK) != 0)
		return false;
	file->final_path = existing ? realpath(path, NULL) : strdup(path);
	if (!file->final_path)
		return false;

	const char *slash = strrchr(file->final_path, '/');
	int folder_length = slash ? (int)(slash + 1 - file->final_path) : 0;

	if (asprintf(&temporary, "%.*s.ptdecode-XXXXXX", folder_length, file->final_path) < 0) {
		temporary = NULL;
		return false;
	}
	file->fd = mkostemp(temporary, O_CLOEXEC);
	if (file->fd < 0)
		return false;
	file->temporary_path = TAKE(temporary);
	remove_on_signals(file->temporary_path);
	file->mode = existing ? existing->st_mode & 0777 : mode_of_new_files();
	return true;
}

/* /dev/stdout and its kin may lead to a regular file that a shell holds open. */
static bool names_a_descriptor(const char *path)
{
	return strncmp(path, "/dev/std", 8) == 0 || strncmp(path, "/dev/fd/", 8) == 0 ||
	       strncmp(path, "/proc/", 6) == 0;
}

bool staged_file_init(struct staged_file *file, const char *path, struct error *err)
{
	struct stat status;
	bool exists = stat(path, &status) == 0;
	bool opened;

	*file = (struct staged_file){ .fd = -1 };
	if (!*path)
		return error_set(err, ERROR_ARGUMENT, "the name of the output file is empty");
	if (exists && (!S_ISREG(status.st_mode) || names_a_descriptor(path))) {
		file->fd = open(path, O_WRONLY | O_APPEND | O_CLOEXEC | O_NOCTTY);
		opened = file->fd >= 0;
	} else {
		opened = open_temporary(file, path, exists ? &status : NULL);
	}
	if (!opened) {
		error_format_errno(err, "cannot write to %s", path);
		staged_file_deinit(file);
	}
	return opened;
}

static void forget_temporary(struct staged_file *file)
{
	path_to_remove = NULL;
	free(TAKE(file->temporary_path));
}

bool staged_file_commit(struct staged_file *file)
{
	int fd = file->fd;

	file->fd = -1;
	/* File systems without modes refuse this, which does no harm. */
	if (file->temporary_path)
		fchmod(fd, file->mode);
	if (close(fd) != 0)
		return false;
	if (file->temporary_path && rename(file->temporary_path, file->final_path) != 0)
		return false;
	forget_temporary(file);
	return true;
}

void staged_file_deinit(struct staged_file *file)
{
	cleanup_close(&file->fd);
	if (file->temporary_path)
		unlink(file->temporary_path);
	forget_temporary(file);
	free(file->final_path);
	*file = (struct staged_file){ .fd = -1 };
}
