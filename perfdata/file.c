#include "perfdata/file.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <sys/stat.h>

#include "base/cleanup.h"
#include "perfdata/bundle.h"
#include "perfdata/load.h"
#include "perfdata/spool.h"

static bool map_standard_input(struct mapped_file *mapping, struct error *err)
{
	struct stat status;

	if (isatty(STDIN_FILENO))
		return error_set(err, "is a terminal; pipe a recording in, or name a file");
	if (fstat(STDIN_FILENO, &status) == 0 && S_ISREG(status.st_mode) &&
	    lseek(STDIN_FILENO, 0, SEEK_CUR) == 0)
		return mapped_file_init_fd(mapping, STDIN_FILENO, err);
	return perf_spool_stream(STDIN_FILENO, mapping, err);
}

static bool map_fifo(struct mapped_file *mapping, const char *path, struct error *err)
{
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);

	return fd < 0 ? error_errno(err, "cannot open") : perf_spool_stream(fd, mapping, err);
}

static bool map_folder(struct perf_file *file, const char *path, struct error *err)
{
	const char *header_path = arena_printf(&file->arena, "%s/data", path);

	if (!header_path)
		return error_no_memory(err);
	if (access(header_path, F_OK) != 0 && errno == ENOENT)
		return error_set(err, "is a folder with no file `data`, so it is no recording");
	file->form = PERF_FORM_DIRECTORY;
	return mapped_file_init(&file->parts.items[0].mapping, header_path, err) ||
	       error_wrap(err, "data");
}

/* `folder` becomes the place of the recording's other files, should it have any. */
static bool map_path(struct perf_file *file, const char *path, const char **folder,
		     struct error *err)
{
	struct mapped_file *mapping = &file->parts.items[0].mapping;
	struct stat status;

	if (strcmp(path, "-") == 0)
		return map_standard_input(mapping, err);
	if (stat(path, &status) != 0)
		return error_errno(err, "cannot open");
	if (S_ISFIFO(status.st_mode))
		return map_fifo(mapping, path, err);

	char *copy = arena_strdup(&file->arena, path);

	if (!copy)
		return error_no_memory(err);
	if (S_ISDIR(status.st_mode)) {
		*folder = copy;
		return map_folder(file, path, err);
	}
	*folder = dirname(copy);
	return mapped_file_init(mapping, path, err);
}

static bool unwrap(struct perf_file *file, const char **folder, bool *whole, struct error *err)
{
	struct perf_part *part = &file->parts.items[0];
	AUTO_CLOSE int fd = -1;

	if (!perf_header_has_magic(part->bytes) && tar_has_magic(part->bytes) &&
	    !perf_wrapper_name(part->bytes))
		return error_set(err, "is a tar archive; compress it with zstd if it is a bundle, "
				      "or else extract the recording");
	file->wrapper = perf_wrapper_name(part->bytes);
	if (!file->wrapper)
		return true;
	if (!perf_spool_unwrapped(part->bytes, &fd, whole, err))
		return false;
	mapped_file_deinit(&part->mapping);
	if (!mapped_file_init_fd(&part->mapping, fd, err))
		return false;
	part->bytes = part->mapping.bytes;
	if (perf_header_has_magic(part->bytes) || !tar_has_magic(part->bytes))
		return true;
	if (!*whole)
		return error_set(err, "is a bundle that is damaged or cut short; copy it again");
	file->wrapper = "bundle";
	mapped_file_deinit(&part->mapping);
	return perf_bundle_load(file, fcntl(fd, F_DUPFD_CLOEXEC, 0), folder, err);
}

static bool load(struct perf_file *file, const char *folder, struct error *err)
{
	bool wrapper_is_whole = true;

	if (!unwrap(file, &folder, &wrapper_is_whole, err) || !perf_header_load(file, err) ||
	    !perf_records_gather(file, err) || !perf_features_load(file, err) ||
	    !perf_events_finish(file, err))
		return false;
	if (!wrapper_is_whole)
		perf_damage_note(
			&file->damage, PERF_BAD_COMPRESSION, NULL, file->parts.items[0].bytes.size,
			"the compressed file is cut or corrupt, so data before that may be "
			"wrong too; copy it again");
	if (file->form == PERF_FORM_DIRECTORY && !perf_directory_load(file, folder, err))
		return false;
	vector_for_each(part, &file->parts)
		file->size += part->bytes.size;
	return true;
}

/* Releases the file, which may be NULL, and puts its name before the message. */
static struct perf_file *give_up(struct perf_file *file, const char *name, struct error *err)
{
	perf_file_destroy(file);
	error_format_prefix(err, "%s", name);
	return NULL;
}

/* A file with one empty part. */
static struct perf_file *create(const char *name, struct error *err)
{
	struct perf_file *file = calloc(1, sizeof(*file));

	if (file)
		file->name = arena_strdup(&file->arena, name);
	if (file && file->name && vector_append(&file->parts))
		return file;
	(void)error_no_memory(err);
	return give_up(file, name, err);
}

struct perf_file *perf_file_open(const char *path, struct error *err)
{
	const char *name = strcmp(path, "-") == 0 ? "standard input" : path;
	struct perf_file *file = create(name, err);
	const char *folder = NULL;

	if (!file)
		return NULL;
	if (!map_path(file, path, &folder, err))
		return give_up(file, name, err);
	file->parts.items[0].bytes = file->parts.items[0].mapping.bytes;
	return load(file, folder, err) ? file : give_up(file, name, err);
}

struct perf_file *perf_file_open_memory(struct bytes bytes, const char *name, struct error *err)
{
	struct perf_file *file = create(name, err);

	if (!file)
		return NULL;
	file->parts.items[0].bytes = bytes;
	return load(file, NULL, err) ? file : give_up(file, name, err);
}

void perf_file_destroy(struct perf_file *file)
{
	if (!file)
		return;
	vector_for_each(part, &file->parts)
		mapped_file_deinit(&part->mapping);
	if (file->bundle)
		archive_deinit(file->bundle);
	vector_deinit(&file->parts);
	vector_deinit(&file->events);
	perf_id_map_deinit(&file->events.ids);
	perf_features_deinit(&file->features);
	perf_tracepoints_deinit(&file->tracepoints);
	arena_deinit(&file->arena);
	free(file);
}

void perf_file_release(const struct perf_file *file, struct bytes consumed)
{
	vector_for_each(part, &file->parts)
		mapped_file_release(&part->mapping, consumed);
	if (file->bundle)
		mapped_file_release(&file->bundle->whole, consumed);
}
