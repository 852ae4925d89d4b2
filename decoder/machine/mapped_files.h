/*
 * The files that a recording's processes mapped, and the evidence about each. A path can stand for
 * several: one may replace another, and containers each have their own. perf's table of build-ids
 * goes by path, and is made at the end.
 */
#pragma once

#include "decoder/machine/journal.h"
#include "decoder/machine/wall_clock.h"

struct extent_list {
	VECTOR_OF(struct extent);
};

/* Sorts them, and drops those that repeat. */
void extent_list_settle(struct extent_list *list);

struct recorded_file;

struct file_key {
	const char *path; /* interned */
	uint64_t inode;
	const struct perf_build_id *build_id; /* of the map itself, or NULL */
};

uint64_t file_key_hash(struct file_key key);
bool file_keys_equal(struct file_key a, struct file_key b);

DEFINE_MAP(file_map, struct file_key, struct recorded_file *, file_key_hash, file_keys_equal);
DEFINE_STRING_MAP(path_map, struct recorded_path *);

/* A zeroed one is ready for use. Functions fail only if memory ran out. */
struct mapped_files {
	struct path_map paths;
	struct file_map latest; /* an inode's number may be given to another file */
	VECTOR(struct recorded_file *) all;
	struct arena arena;
};

void mapped_files_deinit(struct mapped_files *files);

/* These two may come in any order, but maps in that of their times. */
bool mapped_files_list_id(struct mapped_files *files, const char *name,
			  const struct perf_build_id *id);
struct recorded_file *mapped_files_add(struct mapped_files *files, const struct change *change);

/* The last id that the table has under that name, or none. */
struct bytes mapped_files_listed_id(const struct mapped_files *files, const char *name);

/* After the last map. On the machine that recorded, it looks at the file that has the path now. */
struct image *recorded_file_image(struct recorded_file *file, const struct wall_clock *clock,
				  struct image_store *store);
