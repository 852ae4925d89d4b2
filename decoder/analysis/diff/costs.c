#include "decoder/analysis/diff/costs.h"

#include "decoder/samples/name_matcher.h"

void event_costs_link(struct event_costs *costs)
{
	struct cost_node *nodes = costs->nodes.items;
	uint32_t open = NO_NODE, count = (uint32_t)costs->nodes.count;

	for (uint32_t i = 0; i < count; open = i++) {
		for (; open != NO_NODE && nodes[open].depth >= nodes[i].depth;
		     open = nodes[open].parent)
			nodes[open].end = i;
		nodes[i].parent = open;
		nodes[i].end = count;
	}
}

void event_costs_deinit(struct event_costs *costs)
{
	name_matcher_destroy(costs->matcher);
	vector_deinit(&costs->functions);
	vector_deinit(&costs->nodes);
}
