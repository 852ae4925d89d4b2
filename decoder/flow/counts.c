#include "decoder/flow/counts.h"

#include "base/huge_pages.h"

void counts_deinit(struct counts *counts)
{
	vector_deinit(&counts->blocks);
	vector_deinit(&counts->touched);
	edge_counts_deinit(&counts->edges);
}

void counts_clear(struct counts *counts)
{
	struct edge_counts *edges = &counts->edges;

	vector_for_each(block, &counts->touched)
		counts->blocks.items[*block] = (struct block_count){ 0 };
	counts->touched.count = 0;
	/* A table that one long run has made large would be slow to clear after each short one. */
	if (edges->entries.count < edges->index.mask / 64)
		edge_counts_deinit(edges);
	else
		edge_counts_clear(edges);
}

bool counts_reserve(struct counts *counts, uint32_t block_count)
{
	if (block_count <= counts->blocks.count)
		return true;
	/* Wide code has megabytes of counts, which are reached at random. */
	if (block_count > counts->blocks.capacity) {
		size_t capacity = 4 * (size_t)block_count;
		struct block_count *larger = huge_pages_alloc(capacity, sizeof(*larger));

		if (!larger)
			return false;
		if (counts->blocks.count)
			memcpy(larger, counts->blocks.items,
			       counts->blocks.count * sizeof(*larger));
		free(counts->blocks.items);
		counts->blocks.items = larger;
		counts->blocks.capacity = capacity;
	}
	return vector_reserve(&counts->touched, block_count - counts->touched.count) &&
	       vector_extend_to(&counts->blocks, block_count);
}

bool counts_add_edge(struct counts *counts, uint32_t from, uint32_t to, uint64_t times)
{
	uint64_t *count = edge_counts_insert(&counts->edges, edge_key(from, to));

	if (count)
		*count += times;
	return count;
}
