/*
 * Places in the source, numbered. Two instructions of a function share a place if a sort order
 * cannot tell them apart: by their lines, by the inlined calls that they lie in, or by both. The
 * numbers depend on how a trace is cut, so they must not decide any order. For one thread.
 */
#pragma once

#include "decoder/analysis/profile/row.h"
#include "decoder/flow/block.h"

/* In a function's own code, on no line that is known or wanted. */
enum { NO_PLACE = 0 };

struct source_place {
	const struct function *function; /* the innermost, which may be an inlined one */
	const struct source_frame *line; /* as in a row_key */
	uint32_t caller;		 /* the place at which `function` was inlined */
	uint32_t alone;			 /* that of the same line, whatever its callers */
	uint64_t offset;		 /* the lowest that has been asked for, or 0 */
};

/* Consecutive instructions of a block. */
struct place_run {
	uint32_t place;
	uint32_t count; /* 0 ends a list */
};

struct source_places;

/* NULL if memory ran out. */
struct source_places *source_places_create(bool by_inlined, bool by_line);
/* Accepts NULL. */
void source_places_destroy(struct source_places *places);
/* Memory ran out, and NO_PLACE has stood in for a place. */
bool source_places_failed(const struct source_places *places);

/* `function` may be NULL. */
uint32_t source_places_at(struct source_places *places, const struct function *function,
			  uint64_t offset);
/* The list lasts until the next call. */
const struct place_run *source_places_of_block(struct source_places *places,
					       const struct block_graph *graph, uint32_t block);
/* That of NO_PLACE is all zero. */
struct source_place source_places_get(const struct source_places *places, uint32_t place);
