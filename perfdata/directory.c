/* The data.N files of a recording in the directory form. */
#include <dirent.h>
#include <inttypes.h>

#include "base/cleanup.h"
#include "base/lines.h"
#include "base/string.h"
#include "perfdata/bundle.h"
#include "perfdata/limits.h"
#include "perfdata/load.h"

static void close_listing(DIR **listing)
{
	if (*listing)
		closedir(*listing);
}

/* Raises `count` to one more than N if `name` is data.N. */
static bool count_data_file(const char *name, size_t *count, struct error *err)
{
	static const char prefix[] = "data.";
	uint64_t number;

	if (strncmp(name, prefix, strlen(prefix)) != 0 ||
	    !word_to_decimal(bytes_of_string(name + strlen(prefix)), &number))
		return true;
	if (number >= MOST_DATA_FILES)
		return error_set(err, ERROR_UNSUPPORTED, "holds %s, and the limit is %d data files",
				 name, MOST_DATA_FILES);
	*count = MAX(*count, number + 1);
	return true;
}

/* The name in the archive of a file in the recording's folder. */
static const char *member_name(const struct perf_file *file, const char *path)
{
	return path + strlen(file->archive.name) + 1;
}

static bool count_members(const struct perf_file *file, size_t *count, struct error *err)
{
	const char *folder = file->bundle ? BUNDLE_RECORDING "/" : "";

	vector_for_each(member, &file->archive.index.members)
		if (starts_with(member->name, folder) &&
		    !count_data_file(member->name + strlen(folder), count, err))
			return false;
	return true;
}

static bool count_data_files(const struct perf_file *file, size_t *count, struct error *err)
{
	if (file->archive.name)
		return count_members(file, count, err);

	AUTO(close_listing) DIR *listing = opendir(file->directory);

	if (!listing)
		return error_errno(err, "cannot list the folder");
	for (struct dirent *entry; (entry = readdir(listing));)
		if (!count_data_file(entry->d_name, count, err))
			return false;
	return true;
}

static bool add_data_file(struct perf_file *file, size_t number, struct error *err)
{
	const char *name = arena_printf(&file->arena, "data.%zu", number);
	const char *path = arena_printf(&file->arena, "%s/data.%zu", file->directory, number);
	struct perf_part part = { .name = name };

	if (!name || !path || !vector_reserve(&file->parts, 1))
		return error_no_memory(err);

	const struct container_member *member =
		file->archive.name
			? container_index_find(&file->archive.index, member_name(file, path))
			: NULL;

	if (file->archive.name ? !member : access(path, F_OK) != 0) {
		perf_damage_note(&file->damage, PERF_CUT_SHORT, name, 0,
				 "that file is missing; copy the whole folder");
		return true;
	}
	if (!member && !mapped_file_init(&part.mapping, path, err))
		return error_wrap(err, "%s", name);
	part.bytes = member ? member->bytes : part.mapping.bytes;
	part.records_end = part.bytes.size;
	return vector_push(&file->parts, part);
}

static bool find_kcore_dir(struct perf_file *file, struct error *err)
{
	char *path = arena_printf(&file->arena, "%s/kcore_dir/", file->directory);

	if (!path)
		return error_no_memory(err);
	if (file->archive.name
		    ? container_index_has_prefix(&file->archive.index, member_name(file, path))
		    : access(path, F_OK) == 0) {
		path[strlen(path) - 1] = '\0';
		file->kcore_dir = path;
	}
	return true;
}

bool perf_directory_load(struct perf_file *file, const char *folder, struct error *err)
{
	const struct perf_features *features = &file->features;
	bool has_data_files = features->directory_version == 1;
	/* A recorder that was killed has not written the version. */
	bool may_have_them =
		has_data_files || !perf_features_have(features, PERF_FEATURE_DIR_FORMAT);
	size_t count = 0;

	if (features->directory_version > 1)
		return error_set(err, ERROR_UNSUPPORTED,
				 "is a directory of version %" PRIu64 ", and 1 is the latest known",
				 features->directory_version);
	file->directory = folder;
	if (folder && may_have_them && !count_data_files(file, &count, err))
		return false;
	if (has_data_files && !count)
		perf_damage_note(&file->damage, PERF_CUT_SHORT, "data.0", 0,
				 "the files with the samples are missing; give the whole folder");
	for (size_t number = 0; number < count; number++) {
		if (!add_data_file(file, number, err))
			return false;
	}
	return !folder || find_kcore_dir(file, err);
}
