/*
 * Builds and owns the address spaces of a machine. Changes must come in the order of their times.
 * Every function here fails only if memory ran out.
 */
#pragma once

#include "base/arena.h"
#include "decoder/machine/address_space.h"
#include "decoder/machine/map_tree.h"

/* A zeroed one is ready for use. It must not move. */
struct spaces {
	struct arena arena;
	struct map_forest forest;
	VECTOR(struct address_space *) all;
	VECTOR(const struct mapping *) mappings; /* by their numbers */
	const struct address_space *last_changed;
};

void spaces_deinit(struct spaces *spaces);

/* A space that starts with what `inherited` holds now. That and `before_exec` may be NULL. */
struct address_space *spaces_add(struct spaces *spaces, int32_t pid,
				 const struct address_space *inherited,
				 const struct address_space *before_exec);

/* Maps a copy of `mapping` from its `born` on, and fills in `space`, `died` and `number`. */
bool address_space_map(struct address_space *space, struct mapping mapping);
/* Puts `image` behind all its anonymous code. */
bool address_space_remap_generated(struct address_space *space, struct image *image, uint64_t time);
bool address_space_unmap(struct address_space *space, uint64_t start, uint64_t end, uint64_t time);
void address_space_note_timeout(struct address_space *space);
/* Notes that code changed within a mapping. */
bool address_space_touch(struct address_space *space, uint64_t time);
