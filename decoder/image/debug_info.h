/* The libdw handles of an image, and what has been worked out with them. */
#pragma once

#include <elfutils/libdw.h>

#include "base/map.h"
#include "decoder/image/image_private.h"
#include "decoder/image/source.h"

/* Addresses that a compilation unit or a function covers. */
struct die_range {
	uint64_t start, end;
	Dwarf_Die die;
};

struct die_ranges {
	VECTOR_OF(struct die_range);
};

DEFINE_U64_MAP(location_map, struct source_location);
DEFINE_U64_MAP(unit_functions, struct die_ranges);
DEFINE_U64_MAP(source_paths, const char *);

struct debug_info {
	struct arena arena;

	bool has_tried_dwarf;
	Dwarf *dwarf;
	struct elf_file supplement_file; /* from dwz */
	Dwarf *supplement;

	bool has_tried_eh_frame;
	Dwarf_CFI *eh_frame;

	bool has_units;
	struct die_ranges units;
	struct unit_functions functions; /* by the offset of their unit */
	struct source_paths paths;	 /* by the address of libdw's relative name */
	struct location_map locations;	 /* by image offset */

	bool has_rows;
	VECTOR(struct source_row) rows;
};

/* Takes the image's DWARF lock, unless memory ran out: then it returns NULL. */
struct debug_info *debug_info_lock(struct image *image);
void debug_info_unlock(struct image *image);

/* With the lock held: opens the DWARF on first use. NULL if there is none. */
Dwarf *debug_info_dwarf(struct image *image);
