/* The files of the page, which are part of the program. None is ever read from a disk. */
#pragma once

struct page_file {
	const char *text; /* NULL if there is no such file */
	const char *type; /* for Content-Type */
};

/* `name` is the file's path in the source tree, so that the modules' imports hold in both. */
struct page_file page_file_find(const char *name);
