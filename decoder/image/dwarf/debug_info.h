/* The libdw handles of an image, and what has been worked out with them. */
#pragma once

#include <elfutils/libdw.h>

#include "base/map.h"
#include "decoder/image/dwarf/inlined.h"
#include "decoder/image/dwarf/split_unit.h"
#include "decoder/image/find/companions.h"
#include "decoder/image/image_private.h"
#include "decoder/image/jit/index.h"
#include "decoder/image/symbols/go_table.h"

/* Addresses that a compilation unit or a function covers. */
struct die_range {
	uint64_t start, end;
	Dwarf_Die die;
};

struct die_ranges {
	VECTOR_OF(struct die_range);
};

struct inlined_node {
	struct inlined_call call;
	uint64_t entry; /* as in its source_copy */
	bool has_code;
	struct inlined_call *last_callee;
};

/* Code that belongs to one inlined call or to none, up to the start of the next. */
struct call_stretch {
	uint64_t start;
	struct inlined_node *node;
};

struct call_stretches {
	VECTOR_OF(struct call_stretch);
};

static inline uint64_t inlined_function_hash(const struct function *function)
{
	return hash_combine(hash_string(function->linkage_name),
			    ((const struct inlined_function *)function)->line);
}

static inline bool inlined_function_equal(const struct function *a, const struct function *b)
{
	return inlined_function_compare(a, b) == 0;
}

DEFINE_MAP(inlined_functions, const struct function *, const struct function *,
	   inlined_function_hash, inlined_function_equal);
DEFINE_U64_MAP(function_stretches, struct call_stretches);
DEFINE_U64_MAP(location_map, struct source_location);
DEFINE_U64_MAP(unit_functions, struct die_ranges);
DEFINE_U64_MAP(split_units, struct split_unit *);
DEFINE_U64_MAP(derived_names, const char *);

struct debug_info {
	/* After a shortage another takes its place. It stays for the strings that it handed out. */
	bool is_suspect;
	bool was_interrupted; /* by libdw's handler for failed allocations */
	struct debug_info *older;

	struct arena arena;

	bool has_tried_dwarf;
	const char *path;
	const char *damaged_path; /* of a file whose sections could not be unpacked, or NULL */
	struct elf_file file;
	Dwarf *dwarf;
	bool has_lines_alone; /* after dwz -5, whose references libdw follows into the wrong file */
	struct search split_search;
	struct split_files split_files;
	struct split_units split_units; /* by the offset of their skeleton */

	/* From dwz. The link is NULL if there is none, and the path if it was not found. */
	const char *supplement_link, *supplement_path;
	struct hex_id supplement_id;
	struct elf_file supplement_file;
	Dwarf *supplement;

	bool has_tried_eh_frame;
	Dwarf_CFI *eh_frame;

	bool has_jit, has_go;
	struct jit_index jit;
	struct go_table go;

	bool has_read_lines, has_units;
	struct die_ranges units;
	struct unit_functions functions;       /* by the offset of their unit */
	struct derived_names paths, demangled; /* by the address of the name that libdw gives */
	struct location_map locations;	       /* by image offset */

	struct inlined_functions inlined;
	struct function_stretches stretches; /* by the address of the function's DIE */
	struct derived_names scoped;	     /* likewise */
	struct source_copies copies;	     /* of the function at hand */

	bool has_rows, has_other_rows;
	struct source_rows rows;
	struct source_rows other_rows; /* from a jitdump or Go's table */
};

/*
 * Runs `work` with the image's DWARF lock held and `image->debug_info` in place. False if there is
 * a shortage: `work` was then skipped, or may have been left by a longjmp() from within libdw. So
 * what it allocates must be reachable from the debug_info or from `context`.
 */
bool debug_info_use(struct image *image, void (*work)(struct image *, void *context),
		    void *context);
/* NULL if `file` has no DWARF. For use within debug_info_use() alone. */
Dwarf *debug_info_begin_dwarf(const struct elf_file *file);

/* Steps on from `*unit`, or from NULL. It stops where libdw would crash for lack of a table. */
static inline bool debug_info_next_unit(Dwarf *dwarf, Dwarf_CU **unit, uint8_t *type,
					Dwarf_Die *die)
{
	return dwarf_get_units(dwarf, *unit, unit, NULL, type, die, NULL) == 0 && errno != ENOMEM;
}

/* Once the DWARF is open. */
static inline struct dwarf_owner debug_info_owner(const struct image *image)
{
	return (struct dwarf_owner){ image->spec.path, image->contents.elf_path,
				     image->debug_info->path };
}

/* With the lock held: opens the DWARF on first use. NULL if there is none. */
Dwarf *debug_info_dwarf(struct image *image);
/* With the lock held: looks for the rest of `unit` on first use. NULL unless it is a skeleton. */
const struct split_unit *debug_info_split_unit(struct image *image, Dwarf_Die *unit);
/* With the lock held: indexes the image, which is a jitdump, on first use. */
const struct jit_index *debug_info_jit(struct image *image);
/* With the lock held: looks for Go's table on first use. */
const struct go_table *debug_info_go(struct image *image);
