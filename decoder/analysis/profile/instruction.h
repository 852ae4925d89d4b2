/* A place as one instruction: the same in every process that maps its binary, at any address. */
#pragma once

#include "base/map.h"
#include "decoder/image/dwarf/own_sources.h"
#include "decoder/image/dwarf/source.h"
#include "decoder/image/symbols/label.h"
#include "decoder/samples/sample.h"

static inline uint64_t instruction_hash(struct place place)
{
	return hash_u64((uintptr_t)place.image + place.offset);
}

static inline bool instruction_equal(struct place a, struct place b)
{
	return a.image == b.image && a.offset == b.offset;
}

/* NULL if no image holds it. */
static inline const struct function *instruction_function(struct place place)
{
	return place.image ? image_function_at(place.image, place.offset) : NULL;
}

/* What people know it by. Where it was inlined, that is the innermost of the user's own code. */
struct instruction_names {
	uint64_t address;     /* as annotate shows it */
	const char *function; /* NULL if it is not known, as is `line` */
	const struct source_frame *line;
};

struct instruction_names instruction_names_of(const struct own_sources *own, struct place place);
