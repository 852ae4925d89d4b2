#include "decoder/query/recording_list.h"

#include <dirent.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/cleanup.h"
#include "perfdata/bundle.h"
#include "perfdata/file.h"

static bool matches(const char *pattern, const char *path)
{
	return fnmatch(pattern, path, FNM_EXTMATCH) == 0;
}

/* These get a verdict whatever is in them. `perf record --switch-output` appends the time. */
static bool is_named_as_recording(const char *path)
{
	return matches("*.data?([._-][0-9]*([0-9T:._-]))?(.@(gz|zst|xz|bz2|lz4))", path) ||
	       matches("*.tar.zst", path);
}

static bool may_be_recording(const char *path)
{
	AUTO(mapped_file_deinit) struct mapped_file file;
	struct error ignored;

	/* What cannot be read must not pass for something else. */
	if (!mapped_file_init(&file, path, &ignored))
		return true;

	enum unpack_finding finding = unpack_look_for(&perf_recording_goal, file.bytes);

	if (finding != UNPACK_IS_OTHER)
		return finding == UNPACK_MAY_HOLD_GOAL;
	/* An archive that is none, or a file that a crash has left as zeros. */
	return matches("*.@(zip|tar|tgz|tar.@(gz|xz|bz2|lz4))", path) ||
	       (strstr(basename(path), ".data") && file.bytes.size && !file.bytes.data[0]);
}

static bool holds_file(const char *folder, const char *name)
{
	char path[PATH_MAX];
	struct stat status;

	return snprintf(path, sizeof(path), "%s/%s", folder, name) < PATH_MAX &&
	       stat(path, &status) == 0 && !S_ISDIR(status.st_mode);
}

/* One that has lost its header is still a recording. */
static bool is_one_recording(const char *folder)
{
	return holds_file(folder, "data") ||
	       (holds_file(folder, "data.0") && matches("*.data*", folder));
}

static bool add_folder(struct recording_list *files, const char *folder);

static bool add_entry(struct recording_list *files, const char *folder, const char *name)
{
	const char *slash = folder[strlen(folder) - 1] == '/' ? "" : "/";
	const char *path = arena_printf(&files->strings, "%s%s%s", folder, slash, name);
	struct stat status;

	if (!path)
		return false;
	if (is_one_recording(path))
		return vector_push(&files->paths, path);
	/* Links to folders are not followed, since they can form a loop. */
	if (lstat(path, &status) == 0 && S_ISDIR(status.st_mode))
		return add_folder(files, path);

	bool exists = stat(path, &status) == 0;

	/* perf renames a recording so when it makes the next. */
	if ((exists && !S_ISREG(status.st_mode)) || matches("*.old", name))
		return true;
	if (files->takes_reports && matches("*.json?(.@(gz|zst|xz|bz2|lz4))", name))
		return vector_push(&files->paths, path);
	return !(is_named_as_recording(name) || (exists && may_be_recording(path))) ||
	       vector_push(&files->paths, path);
}

static int is_visible(const struct dirent *entry)
{
	return entry->d_name[0] != '.';
}

static bool add_folder(struct recording_list *files, const char *folder)
{
	struct dirent **entries;
	int count = scandir(folder, &entries, is_visible, versionsort);
	bool succeeded = true, is_bundle = perf_bundle_is_in(folder);

	/* It must not pass for empty: its reader will say why it cannot be opened. */
	if (count < 0)
		return vector_push(&files->paths, folder);
	for (int i = 0; i < count; i++) {
		if (!is_bundle || !string_equal(entries[i]->d_name, BUNDLE_FILES))
			succeeded = succeeded && add_entry(files, folder, entries[i]->d_name);
		free(entries[i]);
	}
	free(entries);
	return succeeded;
}

bool recording_list_add(struct recording_list *files, const char *path)
{
	size_t before = files->paths.count;
	struct stat status;

	if (strcmp(path, "-") != 0 && stat(path, &status) == 0 && S_ISDIR(status.st_mode) &&
	    !is_one_recording(path)) {
		files->has_folder = true;
		if (!add_folder(files, path))
			return false;
	}
	return files->paths.count > before || vector_push(&files->paths, path);
}

void recording_list_deinit(struct recording_list *files)
{
	vector_deinit(&files->paths);
	arena_deinit(&files->strings);
}
