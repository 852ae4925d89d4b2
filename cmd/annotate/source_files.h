/* The text of source lines, from files that are each read once. */
#pragma once

#include "base/map.h"
#include "base/mapped_file.h"

struct source_file {
	struct mapped_file file;
	VECTOR(struct bytes) lines;
};

DEFINE_STRING_MAP(source_file_map, struct source_file);

/* Zero it, and set `folder`. */
struct source_files {
	const char *folder; /* searched first, for ever shorter ends of a path; or NULL */
	struct source_file_map files;
	const char *first_missing; /* NULL while every file was found */
};

/* Without the white space around it; empty if there is no such line. `path` must stay valid. */
struct bytes source_files_line(struct source_files *files, const char *path, uint32_t line);
void source_files_deinit(struct source_files *files);
