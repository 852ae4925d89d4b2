#include "perfdata/time_table.h"

enum { BLOCK_SIZE = 1 << 16 };

bool perf_time_table_add(struct perf_time_table *table, const struct perf_record *record)
{
	size_t number = record->offset / BLOCK_SIZE;
	uint16_t start = (uint16_t)(record->offset % BLOCK_SIZE);

	if (!vector_extend_to(&table->parts, (size_t)record->part + 1) ||
	    !vector_extend_to(&table->parts.items[record->part], number + 1))
		return false;

	struct perf_block *block = &table->parts.items[record->part].items[number];

	if (!block->has_records)
		*block = (struct perf_block){ true, start, record->when };
	block->start = MIN(block->start, start);
	block->first = MIN(block->first, record->when);
	block->last = MAX(block->last, record->when);
	return true;
}

void perf_time_table_deinit(struct perf_time_table *table)
{
	vector_for_each(blocks, &table->parts)
		vector_deinit(blocks);
	vector_deinit(&table->parts);
}

size_t perf_time_table_size(const struct perf_time_table *table)
{
	size_t size = vector_bytes(&table->parts);

	vector_for_each(blocks, &table->parts)
		size += vector_bytes(blocks);
	return size;
}

size_t perf_time_range_seek(const struct perf_time_range *range, struct perf_frames *frames)
{
	const struct perf_blocks *blocks = frames->part_index < range->table->parts.count
						   ? &range->table->parts.items[frames->part_index]
						   : NULL;
	size_t offset = perf_frames_offset(frames);

	for (size_t i = offset / BLOCK_SIZE; blocks && i < blocks->count; i++) {
		const struct perf_block *block = &blocks->items[i];

		if (block->has_records && block->first <= range->last &&
		    range->first <= block->last) {
			cursor_skip(&frames->rest,
				    MAX(i * BLOCK_SIZE + block->start, offset) - offset);
			return (i + 1) * BLOCK_SIZE;
		}
	}
	cursor_skip(&frames->rest, cursor_left(&frames->rest));
	return SIZE_MAX;
}
