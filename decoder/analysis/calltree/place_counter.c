#include "decoder/analysis/calltree/place_counter.h"

void place_counter_deinit(struct place_counter *counter)
{
	vector_deinit(&counter->placed);
	if (!counter->site_places)
		source_places_destroy(counter->places);
}

/* What has no place counts for the context itself. */
static uint32_t sample_at(struct place_counter *counter, uint32_t context, uint32_t place)
{
	return place ? contexts_get_sample(counter->contexts, context, place) : context;
}

/* A charged block ends with the instruction that was drawn. */
uint32_t place_counter_sample(struct place_counter *counter, uint32_t context, uint32_t block)
{
	const struct block_info *info = &counter->graph->infos[block];

	return sample_at(
		counter, context,
		source_places_at(counter->places, info->function, block_last_offset(info)));
}

uint64_t place_counter_add(struct place_counter *counter, uint32_t context, uint32_t cpu_task,
			   uint32_t block, uint64_t runs)
{
	const struct block_graph *graph = counter->graph;
	struct contexts *contexts = counter->contexts;

	for (const struct place_run *run = source_places_of_block(counter->places, graph, block);
	     run->count; run++)
		contexts_counts(contexts, sample_at(counter, context, run->place), cpu_task)
			->count += runs * run->count;
	return runs * graph->blocks[block].insn_count;
}

/* Workers know only offsets and blocks: one thread numbers the places. */
uint64_t place_counter_merge(struct place_counter *counter, const struct partial_trees *found,
			     const struct partial_tree *partial, uint32_t cpu_task,
			     uint32_t *merged)
{
	const struct partial_node *nodes = &found->nodes.items[partial->nodes.first];
	size_t count = partial->nodes.end - partial->nodes.first;
	struct contexts *contexts = counter->contexts;
	uint64_t instructions = 0;

	for (size_t i = 0; i < count; i++) {
		struct partial_node *node = &counter->placed.items[i];
		const struct function *caller = nodes[nodes[i].key.parent].key.function;
		uint64_t site = context_site(nodes[i].key, caller);

		*node = nodes[i];
		instructions += node->count;
		if (node->by_block)
			node->count = 0;
		if (site && counter->site_places)
			node->key.way =
				context_way(context_link(node->key),
					    source_places_at(counter->site_places, caller, site));
	}
	contexts_merge(contexts, counter->placed.items, count, cpu_task, merged);
	for (uint32_t i = partial->blocks.first; i < partial->blocks.end && cpu_task != NO_CPU_TASK;
	     i++) {
		const struct partial_block *block = &found->blocks.items[i];
		uint32_t context = merged[block->node];

		if (block->runs)
			place_counter_add(counter, context, cpu_task, block->block, block->runs);
		if (block->ticks)
			contexts_counts(contexts,
					place_counter_sample(counter, context, block->block),
					cpu_task)
				->more += block->ticks;
	}
	return instructions;
}

/* Where the other sites are offsets, the first of its instructions stands for a line. */
bool place_counter_finish(struct place_counter *counter)
{
	if (!counter->places || counter->site_places)
		return true;
	vector_for_each(context, &counter->contexts->all)
		if (context_link(context->key) == LINK_SAMPLE)
			context->key.way = context_way(
				LINK_SAMPLE,
				source_places_get(counter->places, context_site_bits(context->key))
					.offset);
	return !source_places_failed(counter->places);
}
