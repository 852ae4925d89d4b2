/*
 * The part of a compilation unit that -gsplit-dwarf leaves in a .dwo file. libdw would look for
 * that by itself, but only on this machine, never under a symfs or in a bundle. So it is opened
 * apart, and its addresses, which stay with the binary, are looked up here.
 *
 * All of this needs the image's DWARF lock.
 */
#pragma once

#include <elfutils/libdw.h>

#include "decoder/image/search.h"

struct split_unit {
	const char *id, *name; /* as the skeleton gives them */
	const char *path;      /* NULL if it was not found; the rest is then empty */
	struct elf_file file;
	Dwarf *dwarf;
	Dwarf_Die die;

	uint16_t version;
	uint8_t address_size, offset_size;
	uint64_t base_address;
	struct cursor entries, addresses, range_lists;
};

bool unit_is_skeleton(Dwarf_Die *unit);

/* `owner` is the path of the file with the skeleton. The strings belong to `search`. */
void split_unit_init(struct split_unit *split, Dwarf_Die *skeleton, struct search *search,
		     const char *owner);
void split_unit_deinit(struct split_unit *split);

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
