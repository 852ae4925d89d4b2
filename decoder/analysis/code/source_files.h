/* The text of source lines, from files that are each read once. */
#pragma once

#include "base/map.h"
#include "base/mapped_file.h"
#include "decoder/image/image.h"

struct source_file {
	struct mapped_file file;
	VECTOR(struct bytes) lines;
	double changed;		     /* in seconds since 1970 */
	struct image *compared_with; /* most recently */
	bool is_newer;
};

DEFINE_STRING_MAP(source_file_map, struct source_file);

/* Zero it, and set the first three members. */
struct source_files {
	const char *folder;    /* searched first, for ever shorter ends of a path; or NULL */
	const char *recording; /* its time stands in for those of the binaries in a bundle */
	void (*on_shortage)(int error_number); /* as in an image_search; or NULL */
	struct source_file_map files;
	const char *first_missing; /* NULL while every file was found */
	/* Of the files that may have changed since they were compiled. */
	const char *first_newer;
	struct image *older_image;
	size_t newer_count;
	int shortage; /* the errno, if text is missing as memory or descriptors ran out; or 0 */
};

/*
 * A line that `image` refers to, without the white space around it; empty if there is no such line.
 * `path` must stay valid.
 */
struct bytes source_files_line(struct source_files *files, struct image *image, const char *path,
			       uint32_t line);
/* The same with the white space before it. */
struct bytes source_files_indented_line(struct source_files *files, struct image *image,
					const char *path, uint32_t line);
void source_files_deinit(struct source_files *files);
