/* For the files that implement source.h. All of this needs the image's DWARF lock. */
#pragma once

#include "decoder/image/dwarf/debug_info.h"

enum { MAX_NESTING = 256 };

struct function_die {
	Dwarf_Die unit;			/* in the binary, so perhaps a skeleton */
	const struct split_unit *split; /* that `die` is in, or NULL */
	Dwarf_Die die;
};

/* False if no function covers the address. The unit is set if one of those does. */
bool function_die_at(struct image *image, uint64_t address, struct function_die *found);

/* Appends what image_source_copies() gives, with the names of die_scoped_name() if `has_scopes`. */
void function_add_copies(struct image *image, const struct function_die *function, bool has_scopes,
			 struct source_copies *copies);

/* 0 if neither the DIE nor its origin has the attribute. */
uint32_t die_number(Dwarf_Die *die, unsigned name);
/* Or else its plain name, or NULL. */
const char *die_linkage_name(Dwarf_Die *die);
/* The same, but a plain name has its namespaces and classes in front: "main::{lambda:12}::f". */
const char *die_scoped_name(struct debug_info *info, Dwarf_Die die);
/* Moves `die` to the one that an attribute of it or of its origin refers to, if there is any. */
bool die_follow(Dwarf_Die *die, unsigned name);
/* The path of one of the files in a unit's line table, or NULL. */
const char *unit_file(struct debug_info *info, Dwarf_Die *unit, uint32_t number);
