/* The strings, mappings, functions and locations of a pprof profile, each written on first use. */
#pragma once

#include "decoder/format/export/labels.h"
#include "decoder/image/dwarf/inlined.h"

struct pprof_key {
	uint64_t parts[3];
};

static inline uint64_t pprof_key_hash(struct pprof_key key)
{
	return hash_combine(hash_combine(key.parts[0], key.parts[1]), key.parts[2]);
}

static inline bool pprof_key_equal(struct pprof_key a, struct pprof_key b)
{
	return memcmp(&a, &b, sizeof(a)) == 0;
}

DEFINE_MAP(pprof_ids, struct pprof_key, uint64_t, pprof_key_hash, pprof_key_equal);
DEFINE_STRING_MAP(pprof_strings, uint64_t);

/* Zero it and set `text`, which also remembers if memory ran out. */
struct pprof_tables {
	struct text *text;
	struct pprof_strings strings;
	struct pprof_ids mappings, functions, locations;
	struct labels labels;
	struct text message;
};

void pprof_tables_deinit(struct pprof_tables *tables);

/* These add to the text, so none may be called in the middle of a message. */

/* The first must be "". NULL is "" too. */
uint64_t pprof_string(struct pprof_tables *tables, const char *string);
uint64_t pprof_mapping(struct pprof_tables *tables, struct image *image);
/* `function` may be NULL. Offset 0 stands for the function as a whole. */
uint64_t pprof_location(struct pprof_tables *tables, const struct function *function,
			uint64_t offset);
/* One without an address, for a function that may be an inlined one. `line` may be NULL too. */
uint64_t pprof_line_location(struct pprof_tables *tables, const struct function *function,
			     const struct source_frame *line);
