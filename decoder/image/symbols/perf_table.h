/*
 * Symbols as perf 6.1 finds them.
 *
 * perf lets symbols overlap (a sizeless _init spans the whole PLT) and answers with the first that
 * it meets on the way down its red-black tree. So its answer depends on the shape of that tree, and
 * the only way to give the same one is to grow the same tree. A zeroed table is empty.
 */
#pragma once

#include "base/arena.h"
#include "decoder/image/symbols/function_table.h"
#include "decoder/image/symbols/red_black.h"

struct perf_table {
	struct tree tree;
	struct arena nodes;
};

/* Adds the symbols as they are, in their order. False if memory ran out. */
bool perf_table_add(struct perf_table *table, struct image *image, const struct symbols *symbols);
/* Stretches the symbols that have no size and drops aliases, as perf does after each ELF table. */
void perf_table_settle(struct perf_table *table);
struct perf_answer perf_table_find(const struct perf_table *table, uint64_t offset);
void perf_table_deinit(struct perf_table *table);
