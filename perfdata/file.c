#include "perfdata/file.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <sys/stat.h>

#include "base/cleanup.h"
#include "perfdata/bundle.h"
#include "perfdata/load.h"

/* A bundle, or the files of the directory form. */
static bool is_one_recording(const struct container_index *index)
{
	return perf_bundle_has_manifest(index) ||
	       (container_index_find(index, "data") &&
		(container_index_has_prefix(index, "data.") ||
		 container_index_has_prefix(index, "kcore_dir/")));
}

const struct unpack_goal perf_recording_goal = { "recording", perf_header_has_magic,
						 is_one_recording };

static bool map_standard_input(struct mapped_file *mapping, struct error *err)
{
	struct stat status;

	if (isatty(STDIN_FILENO))
		return error_set(err, ERROR_ARGUMENT,
				 "is a terminal; pipe a recording in, or name a file");
	if (fstat(STDIN_FILENO, &status) == 0 && S_ISREG(status.st_mode) &&
	    lseek(STDIN_FILENO, 0, SEEK_CUR) == 0)
		return mapped_file_init_fd(mapping, STDIN_FILENO, err);
	return unpack_map_stream(STDIN_FILENO, &perf_recording_goal, mapping, err);
}

static bool map_fifo(struct mapped_file *mapping, const char *path, struct error *err)
{
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);

	return fd < 0 ? error_errno(err, "cannot open")
		      : unpack_map_stream(fd, &perf_recording_goal, mapping, err);
}

static bool map_folder(struct perf_file *file, const char *path, struct error *err)
{
	const char *header_path = arena_printf(&file->arena, "%s/data", path);

	if (!header_path)
		return error_no_memory(err);
	if (access(header_path, F_OK) != 0 && errno == ENOENT)
		return error_set(err, ERROR_BAD_INPUT,
				 "is a folder with no file `data`, so it is no recording");
	file->form = PERF_FORM_DIRECTORY;
	file->header_path = header_path;
	return mapped_file_init(&file->parts.items[0].mapping, header_path, err) ||
	       error_wrap(err, "data");
}

/* The folder of a bundle that was extracted, if `path` is that or its recording; else NULL. */
static const char *extracted_bundle(const char *path, const char *parent, bool is_folder)
{
	if (is_folder && perf_bundle_is_in(path))
		return path;

	const char *slash = strrchr(path, '/');

	if (strcmp(slash ? slash + 1 : path, BUNDLE_RECORDING) != 0)
		return NULL;
	return perf_bundle_is_in(parent) ? parent : NULL;
}

/* `folder` becomes the place of the recording's other files, should it have any. */
static bool map_path(struct perf_file *file, const char *path, const char **folder,
		     struct error *err)
{
	struct mapped_file *mapping = &file->parts.items[0].mapping;
	struct stat status;

	file->header_path = strcmp(path, "-") == 0 ? "/dev/stdin" : file->name;
	if (strcmp(path, "-") == 0)
		return map_standard_input(mapping, err);
	if (stat(path, &status) != 0)
		return error_errno(err, "cannot open");
	if (S_ISFIFO(status.st_mode))
		return map_fifo(mapping, path, err);

	char *whole = arena_strdup(&file->arena, path), *copy = arena_strdup(&file->arena, path);

	if (!whole || !copy)
		return error_no_memory(err);
	for (size_t length = strlen(whole); length > 1 && whole[length - 1] == '/';)
		whole[--length] = '\0';

	errno = 0;

	const char *parent = dirname(copy);
	const char *bundle = extracted_bundle(whole, parent, S_ISDIR(status.st_mode));

	if (bundle)
		return perf_bundle_open_folder(file, bundle, err);
	if (errno == EMFILE || errno == ENFILE) /* so it may be one */
		return error_errno(err, "cannot open");
	*folder = S_ISDIR(status.st_mode) ? whole : parent;
	return S_ISDIR(status.st_mode) ? map_folder(file, path, err)
				       : mapped_file_init(mapping, path, err);
}

static bool unwrap(struct perf_file *file, struct error *err)
{
	struct perf_part *part = &file->parts.items[0];

	if (!unpacked_init(&file->unpacked, part->bytes, &perf_recording_goal, err))
		return false;
	part->bytes = file->unpacked.bytes;
	if ((file->wrapper = file->unpacked.wrapper))
		mapped_file_deinit(&part->mapping);
	if (!file->unpacked.index.members.count)
		return true;
	container_init(&file->archive, file->name, &file->unpacked);
	return !perf_bundle_has_manifest(&file->archive.index) || perf_bundle_accept(file, err);
}

/* Makes the header in the archive the first part. `folder` becomes the place of any others. */
static bool find_in_archive(struct perf_file *file, const char **folder, struct error *err)
{
	const struct container *archive = &file->archive;
	const struct container_member *header =
		container_index_find(&archive->index, file->bundle ? BUNDLE_RECORDING : "data");

	*folder = file->bundle ? NULL : archive->name;
	if (!header && (header = container_index_find(&archive->index, BUNDLE_RECORDING "/data")) &&
	    !(*folder = arena_printf(&file->arena, "%s/" BUNDLE_RECORDING, archive->name)))
		return error_no_memory(err);
	if (!header)
		return error_set(err, ERROR_BAD_INPUT,
				 "is not a usable bundle: it holds no " BUNDLE_RECORDING);
	file->form = *folder ? PERF_FORM_DIRECTORY : PERF_FORM_FILE;
	file->parts.items[0].bytes = header->bytes;
	return true;
}

static bool load(struct perf_file *file, const char *folder, struct error *err)
{
	if ((!file->bundle && !unwrap(file, err)) ||
	    (file->archive.name && !find_in_archive(file, &folder, err)))
		return false;
	if (!perf_header_load(file, err) || !perf_records_gather(file, err) ||
	    !perf_features_load(file, err) || !perf_events_finish(file, err))
		return file->unpacked.is_damaged
			       ? error_wrap(err, "the %s file is damaged or cut short",
					    file->wrapper)
			       : false;
	if (file->unpacked.is_damaged)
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
	container_deinit(&file->archive);
	unpacked_deinit(&file->unpacked);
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
	vector_for_each(member, &file->archive.files)
		mapped_file_release(member, consumed);
	mapped_file_release(&file->unpacked.mapping, consumed);
}
