#include "cmd/annotate/source_files.h"

#include <errno.h>

#include "base/cleanup.h"
#include "base/lines.h"
#include "base/text.h"
#include "cmd/emergency.h"

static bool try_to_map(struct mapped_file *file, const char *path)
{
	struct error ignored;

	if (mapped_file_init(file, path, &ignored))
		return true;
	emergency_exit_if_exhausted(errno);
	return false;
}

static bool map_source(struct mapped_file *file, const char *folder, const char *path)
{
	AUTO(text_deinit) struct text place = { 0 };

	for (const char *end = path; folder && end; end = *end ? strchr(end + 1, '/') : NULL) {
		text_clear(&place);
		text_printf(&place, "%s/%s", folder, end);
		if (try_to_map(file, text_string(&place)))
			return true;
	}
	return try_to_map(file, path);
}

static bool read_source(struct source_file *source, const char *folder, const char *path)
{
	if (!map_source(&source->file, folder, path))
		return false;

	struct lines lines = lines_over(source->file.bytes);
	struct bytes line;

	while (lines_next(&lines, &line) && vector_extend_to(&source->lines, lines.number + 1))
		source->lines.items[lines.number] = line;
	return true;
}

struct bytes source_files_line(struct source_files *files, const char *path, uint32_t line)
{
	struct source_file *source = source_file_map_find(&files->files, path);

	if (!source && (source = source_file_map_insert(&files->files, path)) &&
	    !read_source(source, files->folder, path) && !files->first_missing)
		files->first_missing = path;
	return source && line < source->lines.count ? source->lines.items[line]
						    : (struct bytes){ 0 };
}

void source_files_deinit(struct source_files *files)
{
	map_for_each(entry, &files->files) {
		mapped_file_deinit(&entry->value.file);
		vector_deinit(&entry->value.lines);
	}
	source_file_map_deinit(&files->files);
}
