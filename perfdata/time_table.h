/*
 * The times of the records in each block of a recording's files, so that a reader can pass over
 * the blocks that are of no interest. A zeroed table is empty.
 */
#pragma once

#include "perfdata/frame.h"

/* The records that start in one block. A zeroed one has none. */
struct perf_block {
	bool has_records;
	uint16_t start; /* of the first */
	uint64_t first, last;
};

struct perf_blocks {
	VECTOR_OF(struct perf_block);
};

struct perf_time_table {
	VECTOR(struct perf_blocks) parts;
};

/* Wants all that a reader delivers, of a file that is not compressed. False if memory ran out. */
bool perf_time_table_add(struct perf_time_table *table, const struct perf_record *record);
void perf_time_table_deinit(struct perf_time_table *table);
/* In bytes. */
size_t perf_time_table_size(const struct perf_time_table *table);

/* Both ends are included. */
struct perf_time_range {
	const struct perf_time_table *table;
	uint64_t first, last;
};

/* For the reader: moves `frames` on to a block that the range meets, and returns where that ends.
 */
size_t perf_time_range_seek(const struct perf_time_range *range, struct perf_frames *frames);
