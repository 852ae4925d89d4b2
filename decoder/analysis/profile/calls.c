#include "decoder/analysis/profile/calls.h"

#include "decoder/image/symbols/role.h"

static void add_at_entry(struct call_counter *counter, const struct function *function,
			 uint64_t offset, uint64_t times)
{
	if (offset == function->entry && role_takes_calls(function_role(function)))
		counter->add(counter, function, offset, times);
}

static void add_call_past_entry(struct call_counter *counter, const struct block_info *from,
				const struct block_info *to, uint64_t times)
{
	if (to->offset != to->function->entry && to->function != from->function &&
	    role_takes_calls_inside(function_role(to->function)))
		counter->add(counter, to->function, to->offset, times);
}

static void take_back_loop(struct call_counter *counter, const struct block *block,
			   const struct block_info *info, uint64_t times)
{
	const struct function *function = info->function;
	uint64_t target = block_next_offset(info, true);

	if (!block_leads_inside(block, true)) {
		if (!function_part_suffix(function) || function_role(function) != ROLE_PART)
			return;
		function = image_function_at(function->image, target);
		if (!function_is_part_of(info->function, function) ||
		    role_is_stub(function_role(function)))
			return;
	}
	add_at_entry(counter, function, target, -times);
}

void calls_count_block(struct call_counter *counter, const struct block_graph *graph, uint32_t id,
		       const struct block_count *count)
{
	const struct block *block = &graph->blocks[id];
	const struct block_info *info = &graph->infos[id];

	add_at_entry(counter, info->function, info->offset, count->runs[0] + count->runs[1]);
	if (!count->runs[1])
		return;
	if (block->exit == EXIT_JUMP || block->exit == EXIT_CONDITIONAL)
		take_back_loop(counter, block, info, count->runs[1]);
	else if (block->exit == EXIT_CALL && block_next(block, true))
		add_call_past_entry(counter, info, &graph->infos[block_next(block, true)],
				    count->runs[1]);
}

void calls_count_edges(struct call_counter *counter, const struct block_graph *graph,
		       const struct edge_counts *edges)
{
	map_for_each(edge, edges) {
		uint32_t from = edge_from(edge->key);
		const struct block_info *to = &graph->infos[edge_to(edge->key)];

		if (!from)
			add_at_entry(counter, to->function, to->offset, edge->value);
		else if (block_is_call(&graph->blocks[from]))
			add_call_past_entry(counter, &graph->infos[from], to, edge->value);
	}
}
