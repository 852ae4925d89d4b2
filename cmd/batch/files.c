#include "cmd/batch/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <sys/stat.h>

#include "base/cleanup.h"
#include "cmd/emergency.h"
#include "cmd/output/precious.h"

/* Files with these names get a verdict even if they are empty or damaged. */
static const char *const recording_names[] = { "*.data", "*.data.gz", "*.data.zst", "*.tar.zst" };

static bool is_recording(const char *path)
{
	for (size_t i = 0; i < ARRAY_SIZE(recording_names); i++)
		if (fnmatch(recording_names[i], path, 0) == 0)
			return true;
	/* perf renames a recording so when it makes the next. */
	return fnmatch("*.old", path, 0) != 0 && starts_like_a_recording(path);
}

static bool holds_data(const char *folder)
{
	AUTO_CLOSE int fd = open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
	struct stat status;

	if (fd < 0)
		emergency_exit_if_exhausted(errno);
	return fd >= 0 && fstatat(fd, "data", &status, 0) == 0 && !S_ISDIR(status.st_mode);
}

static bool add_folder(struct batch_files *files, const char *folder);

static bool add_entry(struct batch_files *files, const char *folder, const char *name)
{
	const char *slash = folder[strlen(folder) - 1] == '/' ? "" : "/";
	const char *path = arena_printf(&files->strings, "%s%s%s", folder, slash, name);
	struct stat status;

	if (!path)
		return false;
	if (holds_data(path))
		return vector_push(&files->paths, path);
	/* Links to folders are not followed, since they can form a loop. */
	if (lstat(path, &status) == 0 && S_ISDIR(status.st_mode))
		return add_folder(files, path);
	if (stat(path, &status) == 0 && S_ISREG(status.st_mode) && is_recording(path))
		return vector_push(&files->paths, path);
	return true;
}

static int is_visible(const struct dirent *entry)
{
	return entry->d_name[0] != '.';
}

static bool add_folder(struct batch_files *files, const char *folder)
{
	struct dirent **entries;
	int count = scandir(folder, &entries, is_visible, versionsort);
	bool succeeded = true;

	/* It must not pass for empty: its reader will say why it cannot be opened. */
	if (count < 0)
		return vector_push(&files->paths, folder);
	for (int i = 0; i < count; i++) {
		succeeded = succeeded && add_entry(files, folder, entries[i]->d_name);
		free(entries[i]);
	}
	free(entries);
	return succeeded;
}

bool batch_files_add(struct batch_files *files, const char *path)
{
	size_t before = files->paths.count;
	struct stat status;

	if (strcmp(path, "-") != 0 && stat(path, &status) == 0 && S_ISDIR(status.st_mode) &&
	    !holds_data(path)) {
		files->has_folder = true;
		if (!add_folder(files, path))
			return false;
	}
	return files->paths.count > before || vector_push(&files->paths, path);
}

void batch_files_deinit(struct batch_files *files)
{
	vector_deinit(&files->paths);
	arena_deinit(&files->strings);
}
