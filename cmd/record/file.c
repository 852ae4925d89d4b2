#include "cmd/record/file.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <ftw.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/cleanup.h"
#include "cmd/output/output.h"
#include "decoder/format/bundle/bundle.h"

/* Of a link itself, since that is what a rename moves. 0 if there is nothing. */
static ino_t inode_of(const char *path)
{
	struct stat status;

	return lstat(path, &status) == 0 ? status.st_ino : 0;
}

/* perf would rename it like a recording, and the next time delete files in it. */
static bool is_other_folder(const char *path)
{
	AUTO_CLOSE int folder = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);

	return folder >= 0 && faccessat(folder, "data", F_OK, 0) < 0 && errno == ENOENT;
}

/* perf would fail too, but name no cure, and for a bundle a file that the user has not asked for.
 */
static bool check_folder_of(const char *output, struct error *err)
{
	char copy[PATH_MAX];

	snprintf(copy, sizeof(copy), "%s", output);
	if (access(dirname(copy), W_OK | X_OK) == 0)
		return true;
	error_format_errno(err, "cannot write %s", output);
	return error_hint(err, "name another place with -o");
}

bool record_file_init(struct record_file *file, const char *output, struct error *err)
{
	*file = (struct record_file){ output, .is_bundle = fnmatch("*.tar.zst", output, 0) == 0 };
	if (is_other_folder(output))
		return error_set(err, ERROR_ARGUMENT,
				 "%s is a folder, and no recording; give -o the name of a file",
				 output);
	if (!check_folder_of(output, err))
		return false;
	if ((file->is_bundle ? asprintf(&file->path, "%s.%d.data", output, getpid())
			     : asprintf(&file->path, "%s", output)) < 0) {
		file->path = NULL;
		return error_no_memory(err);
	}
	file->earlier = inode_of(file->path);
	return true;
}

void record_file_deinit(struct record_file *file)
{
	free(file->path);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
	return remove(path);
}

/* With the kernel's code, it is a folder. */
static void remove_recording(const char *path)
{
	nftw(path, remove_entry, 4, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

struct old_name {
	char text[4096 + sizeof(".old")];
};

static struct old_name old_name_of(const char *path)
{
	struct old_name name;

	snprintf(name.text, sizeof(name.text), "%s.old", path);
	return name;
}

void record_file_restore(const struct record_file *file)
{
	struct old_name old = old_name_of(file->path);

	if (!file->earlier) {
		remove_recording(file->path);
	} else if (inode_of(file->path) != file->earlier && inode_of(old.text) == file->earlier) {
		remove_recording(file->path);
		rename(old.text, file->path);
	}
}

/* The file that is about to be replaced, which is not the output's name if that is a link. */
static bool keep_earlier_bundle(const struct staged_file *bundle, struct error *err)
{
	const char *path = bundle->final_path;

	return !bundle->temporary_path || rename(path, old_name_of(path).text) == 0 ||
	       errno == ENOENT || error_errno(err, "cannot rename %s", path);
}

bool record_file_pack(const struct record_file *file, const struct query *query, struct error *err)
{
	struct bundle_summary packed;
	struct output out;

	if (!output_init(&out, &(struct output_options){ file->output, .no_pager = true }, err))
		return false;
	if (!bundle_write(query, &out.writer, &packed, err) ||
	    (writer_flush(&out.writer) && !keep_earlier_bundle(&out.file, err))) {
		output_abandon(&out);
		return false;
	}
	if (!output_finish(&out, err))
		return false;
	remove_recording(file->path);
	return true;
}
