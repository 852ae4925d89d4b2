#include "decoder/analysis/code/source_files.h"

#include <ctype.h>
#include <errno.h>
#include <sys/stat.h>

#include "base/cleanup.h"
#include "base/lines.h"
#include "base/text.h"
#include "decoder/image/dwarf/source_md5.h"

/* 0 if it is not known. */
static double time_of_change(const char *path)
{
	struct stat status;

	if (!path || stat(path, &status) != 0)
		return 0;
	return (double)status.st_mtim.tv_sec + (double)status.st_mtim.tv_nsec / 1e9;
}

static bool try_to_map(struct source_files *files, struct source_file *source, const char *path)
{
	struct error ignored;

	if (mapped_file_init(&source->file, path, &ignored)) {
		source->changed = time_of_change(path);
		return true;
	}
	if (errno == ENOMEM || errno == EMFILE || errno == ENFILE)
		files->shortage = errno;
	if (files->on_shortage)
		files->on_shortage(errno);
	return false;
}

static bool map_source(struct source_files *files, struct source_file *source, const char *path)
{
	AUTO(text_deinit) struct text place = { 0 };

	for (const char *end = path; files->folder && end;
	     end = *end ? strchr(end + 1, '/') : NULL) {
		text_clear(&place);
		text_printf(&place, "%s/%s", files->folder, end);
		if (place.failed)
			files->shortage = ENOMEM;
		if (try_to_map(files, source, text_string(&place)))
			return true;
	}
	return try_to_map(files, source, path);
}

static bool read_source(struct source_files *files, struct source_file *source, const char *path)
{
	if (!map_source(files, source, path))
		return false;

	struct lines lines = lines_over(source->file.bytes);
	struct bytes line;

	while (lines_next(&lines, &line))
		if (vector_extend_to(&source->lines, lines.number + 1))
			source->lines.items[lines.number] = line;
		else
			files->shortage = ENOMEM;
	return true;
}

static bool is_newer(const struct source_file *source, struct image *image, const char *recording)
{
	/* Files that are copied together differ by a moment. Nix dates its own to 1970. */
	enum { SLACK = 1, FIRST_DAY = 24 * 60 * 60 };
	double built = time_of_change(image_origin(image)->file);

	if (built <= 0)
		built = time_of_change(recording);
	return built > FIRST_DAY && source->changed > built + SLACK &&
	       !image_has_md5_of_source(image, source->file.bytes);
}

static void compare_times(struct source_files *files, struct source_file *source,
			  struct image *image, const char *path)
{
	if (source->is_newer || source->compared_with == image)
		return;
	source->compared_with = image;
	source->is_newer = is_newer(source, image, files->recording);
	if (source->is_newer && !files->newer_count++) {
		files->first_newer = path;
		files->older_image = image;
	}
}

struct bytes source_files_line(struct source_files *files, struct image *image, const char *path,
			       uint32_t line)
{
	struct source_file *source = source_file_map_find(&files->files, path);

	if (!source && (source = source_file_map_insert(&files->files, path)) &&
	    !read_source(files, source, path) && !files->first_missing)
		files->first_missing = path;
	if (source)
		compare_times(files, source, image, path);
	else
		files->shortage = ENOMEM;
	return source && line < source->lines.count ? source->lines.items[line]
						    : (struct bytes){ 0 };
}

struct bytes source_files_indented_line(struct source_files *files, struct image *image,
					const char *path, uint32_t line)
{
	struct bytes text = source_files_line(files, image, path, line);
	const struct source_file *source = source_file_map_find(&files->files, path);

	while (text.size && text.data > source->file.bytes.data && isblank(text.data[-1]))
		text = (struct bytes){ text.data - 1, text.size + 1 };
	return text;
}

void source_files_deinit(struct source_files *files)
{
	map_for_each(entry, &files->files) {
		mapped_file_deinit(&entry->value.file);
		vector_deinit(&entry->value.lines);
	}
	source_file_map_deinit(&files->files);
}
