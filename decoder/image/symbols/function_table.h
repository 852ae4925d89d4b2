/* Turns overlapping symbols into functions that tile all offsets. Read-only once built. */
#pragma once

#include "decoder/image/symbols/function.h"
#include "decoder/image/symbols/symbol.h"

enum table_subject { TABLE_OF_CODE, TABLE_OF_VARIABLES };

struct function_table {
	VECTOR(struct function) functions;
	/* The function at each multiple of 2^shift above `base`, to start a search close by. */
	VECTOR(uint32_t) guide;
	uint64_t base;
	unsigned shift;
};

/* False, and an empty table, if memory ran out. */
bool function_table_init(struct function_table *table, struct image *image,
			 const struct symbols *symbols, enum table_subject subject);
void function_table_deinit(struct function_table *table);

/* NULL only if the table is empty. */
const struct function *function_table_find(const struct function_table *table, uint64_t offset);

/* Sets `function` to all of `symbol`. */
void function_init(struct function *function, struct image *image, const struct symbol *symbol);
