/*
 * The files that hold what -gsplit-dwarf takes out of a binary: a .dwo file, an object compiled
 * with -gsplit-dwarf=single, or a .dwp package of many units. libdw would look for them by itself,
 * but only on this machine, never under a symfs or in a bundle. So they are opened apart.
 */
#pragma once

#include <elfutils/libdw.h>
#include <elfutils/version.h>

#include "base/map.h"
#include "decoder/image/elf/file.h"
#include "decoder/image/find/search_path.h"

#define LIBDW_READS_PACKAGES _ELFUTILS_PREREQ(0, 191)

DEFINE_U64_MAP(split_dies, Dwarf_Die);

struct split_file {
	struct elf_file elf;
	Dwarf *dwarf;		 /* NULL for a package, unless LIBDW_READS_PACKAGES */
	struct split_dies units; /* by id */
	struct cursor index;	 /* of a package */
	bool is_damaged;
};

DEFINE_MAP(split_file_map, const char *, struct split_file *, hash_string, string_equal);

/* Those opened so far, by path. A zeroed one is empty. */
struct split_files {
	struct split_file_map by_path;
};

/* NULL if there is no such ELF file. `path` must last as long as `files`. */
const struct split_file *split_files_open(struct split_files *files,
					  const struct search_path *search_path, const char *path);
void split_files_deinit(struct split_files *files);

/* Whether it has the unit, even if that cannot be read. */
bool split_file_has_unit(const struct split_file *file, uint64_t id);
/* The unit's share of .debug_rnglists.dwo. */
struct cursor split_file_range_lists(const struct split_file *file, Dwarf_Die *unit);
