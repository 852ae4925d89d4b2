/* A range of addresses, and the image that lay behind it for a time. Any thread may read one. */
#pragma once

#include "decoder/image/image.h"

#define END_OF_TIME UINT64_MAX

struct mapping {
	uint64_t start, end; /* `end` is excluded */
	uint64_t pgoff;	     /* the image's offset at `start`: not always the recorded number */
	struct image *image;
	const char *name; /* the path as recorded, but "[kernel.kallsyms]" for the kernel */

	/*
	 * The space that made it, and its life there; `died` is excluded, or END_OF_TIME. Forked
	 * children share the struct and may keep it for more or less time, so to cache a lookup ask
	 * address_space_next_change() instead.
	 */
	const struct address_space *space;
	uint64_t born, died;

	/* Its index in machine_mappings(). The pieces that remain of a mapping keep its number. */
	uint32_t number;
	bool executable;

	struct patches *patches; /* private */
};

static inline bool mapping_holds(const struct mapping *mapping, uint64_t address)
{
	return mapping->start <= address && address < mapping->end;
}

static inline uint64_t mapping_offset_of(const struct mapping *mapping, uint64_t address)
{
	return address - mapping->start + mapping->pgoff;
}

/*
 * 0 until the kernel first rewrites some of the mapping's code. Within a machine, an image and a
 * version together determine the code.
 */
uint32_t mapping_code_version(const struct mapping *mapping, uint64_t time);

/*
 * Copies up to `size` bytes of code as they were in that version, and returns how many there are
 * without a break. Like the image, it does not stop at the mapping's end.
 */
size_t mapping_read_code(const struct mapping *mapping, uint64_t offset, uint32_t version,
			 void *buffer, size_t size);
