/*
 * The part of a compilation unit that -gsplit-dwarf leaves in another file. libdw does not know the
 * two files as a pair, so the addresses, which stay with the binary, are looked up here.
 *
 * All of this needs the image's DWARF lock.
 */
#pragma once

#include "decoder/image/dwarf/split_file.h"

/* From the least to the most useful of what was found. */
enum split_status {
	SPLIT_MISSING,
	SPLIT_DAMAGED,
	SPLIT_DIFFERENT, /* a file of another build */
	SPLIT_PACKAGED,	 /* the right package, but not LIBDW_READS_PACKAGES */
	SPLIT_READ,
};

struct split_unit {
	const char *id, *name; /* as the skeleton gives them */
	enum split_status status;
	const char *path; /* of the file that the status is about, or NULL */
	const struct split_file *file;

	/* The rest is empty unless it was read. */
	Dwarf_Die die;
	uint16_t version;
	uint8_t address_size, offset_size;
	uint64_t base_address;
	struct cursor entries, addresses, range_lists;
};

bool unit_is_skeleton(Dwarf_Die *unit);

/* The strings belong to the image's debug information, as does the file. */
void split_unit_init(struct split_unit *split, Dwarf_Die *skeleton, struct image *image);

/* False if the DIE has no such attribute. `split` is as below. */
bool die_address(const struct split_unit *split, Dwarf_Die *die, unsigned name, uint64_t *address);

/* Gives the ranges of a DIE one by one. */
struct range_walk {
	const struct split_unit *split; /* that the DIE is in; NULL for an ordinary unit */
	Dwarf_Die *die;
	uint64_t start, end;

	ptrdiff_t position;
	uint64_t base;
	struct cursor list;
};

bool range_walk_next(struct range_walk *walk);
