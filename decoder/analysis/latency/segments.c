#include "decoder/analysis/latency/segments.h"

#include "base/cleanup.h"

struct site_numbers {
	VECTOR_OF(uint32_t);
};

static void site_numbers_deinit(struct site_numbers *numbers)
{
	vector_deinit(numbers);
}

void segments_deinit(struct segments *segments)
{
	vector_deinit(&segments->reached);
	node_functions_deinit(&segments->functions);
	vector_deinit(&segments->nodes);
	vector_deinit(&segments->by_site);
}

/* The order of functions shows in no result. */
static int by_place(const void *left, const void *right, void *sites)
{
	uint32_t number_a = *(const uint32_t *)left, number_b = *(const uint32_t *)right;
	const struct site *a = sites_get(sites, number_a), *b = sites_get(sites, number_b);

	if (a->function != b->function)
		return COMPARE((uintptr_t)a->function, (uintptr_t)b->function);
	if (a->offset != b->offset)
		return COMPARE(a->offset, b->offset);
	return a->kind != b->kind ? COMPARE(a->kind, b->kind) : COMPARE(number_a, number_b);
}

static struct node *add_node(struct segments *segments, uint32_t number)
{
	const struct site *site = sites_get(segments->sites, number);
	struct node *node = vector_append(&segments->nodes);

	*node = (struct node){ site, number, segments_function(segments, site->function) };
	node->function->first = node->function->first ?: node;
	node->function->last = node;
	return node;
}

/* Sites come in the order of their places. A block that does not branch joins what follows it. */
static struct node *add_to_segment(struct segments *segments, struct node *segment, uint32_t number)
{
	const struct block_graph *graph = segments->sites->graph;
	const struct site *site = sites_get(segments->sites, number);
	uint32_t block = sites_facts(segments->sites, number)->block;

	if (!segment || segment->site->function != site->function ||
	    (segment->exit != EXIT_FALL && segment->site->offset != site->offset)) {
		segment = add_node(segments, number);
		segment->segment = segment;
		segment->start = graph->infos[block].offset;
	}
	segment->site = site;
	segment->number = number;
	segment->exit = graph->blocks[block].exit;
	if (segment->exit != EXIT_FALL)
		segment->exits[site->kind == SITE_TAKEN].site = number;
	return segment;
}

static struct node *segment_at(const struct segments *segments, const struct site_numbers *sorted,
			       const struct function *function, uint64_t offset)
{
	size_t at = PARTITION_POINT(
		i, sorted->count, ({
			const struct site *site = sites_get(segments->sites, sorted->items[i]);

			site->function != function ? (uintptr_t)site->function < (uintptr_t)function
						   : site->offset < offset;
		}));

	for (; at < sorted->count; at++) {
		struct node *node = segments->by_site.items[sorted->items[at]];

		if (node_is_segment(node))
			return node->site->function == function ? node : NULL;
	}
	return NULL;
}

static void link_exits(struct segments *segments, const struct site_numbers *sorted,
		       struct node *segment)
{
	uint32_t id = sites_facts(segments->sites, segment->number)->block;
	const struct block *block = &segments->sites->graph->blocks[id];
	const struct block_info *info = &segments->sites->graph->infos[id];
	bool comes_back = block_is_call(block) || block->exit == EXIT_FAR;

	for (unsigned taken = 0; taken < 2; taken++)
		if (segment->exits[taken].site &&
		    (comes_back || block_stays_in_function(block, taken)))
			segment->exits[taken].to =
				segment_at(segments, sorted, info->function,
					   block_next_offset(info, taken && !comes_back));
}

static void add_nodes(struct segments *segments, const struct site_numbers *sorted)
{
	struct node *segment = NULL;

	vector_for_each(number, sorted) {
		const struct site *site = sites_get(segments->sites, *number);
		struct node **node = &segments->by_site.items[*number];

		if (site->kind <= SITE_TAKEN) {
			*node = segment = add_to_segment(segments, segment, *number);
			continue;
		}
		*node = add_node(segments, *number);
		if (site->kind != SITE_CALL)
			continue;
		if (segment && segment->site->function == site->function &&
		    segment->site->offset == site->offset)
			(*node)->segment = segment;
		segments_function(segments, site->callee)->is_recursive |=
			sites_facts(segments->sites, *number)->is_recursive;
	}
	vector_for_each(node, &segments->nodes)
		if (node_is_segment(node))
			link_exits(segments, sorted, node);
}

bool segments_init(struct segments *segments, const struct sites *sites,
		   const struct examples *examples)
{
	AUTO(site_numbers_deinit) struct site_numbers sorted = { 0 };

	*segments = (struct segments){ sites, examples };
	for (uint32_t number = 1; number < examples->calls_by_site.count; number++) {
		const struct site *site = sites_get(sites, number);

		if (examples_calls_at(examples, number) &&
		    (!vector_push(&sorted, number) ||
		     !node_functions_insert(&segments->functions, (uintptr_t)site->function) ||
		     !node_functions_insert(&segments->functions, (uintptr_t)site->callee)))
			return false;
	}
	if (!vector_reserve(&segments->nodes, sorted.count) ||
	    !vector_reserve(&segments->reached, sorted.count) ||
	    !vector_extend_to(&segments->by_site, examples->calls_by_site.count))
		return false;
	if (sorted.count)
		qsort_r(sorted.items, sorted.count, sizeof(*sorted.items), by_place, (void *)sites);
	add_nodes(segments, &sorted);
	return true;
}

static void forget_call(struct segments *segments)
{
	vector_for_each(each, &segments->reached) {
		struct node *node = *each;

		node->now = (struct amount){ 0 };
		node->exits[0].count = node->exits[1].count = 0;
		node->function->latest = node->function->latest_jump = NULL;
		if (node->site->kind == SITE_CALL)
			segments_function(segments, node->site->callee)->entries = 0;
		for (unsigned taken = 0; taken < 2; taken++)
			if (node->exits[taken].to)
				node->exits[taken].to->from = NULL;
		node->from = NULL;
	}
	segments->reached.count = 0;
}

static double cost_of(const struct segments *segments, const struct site *site,
		      const struct site_cost *cost)
{
	enum latency_measure measure = segments->examples->measure;

	if (measure == MEASURE_INSTRUCTIONS)
		return (double)cost->instructions;
	if (measure == MEASURE_CPU && (site->kind == SITE_WAIT || site->kind == SITE_PREEMPTION))
		return 0;
	return (double)cost->ns;
}

/*
 * An indirect jump has no known targets, but what no other branch leads to is likely to be one. An
 * interpreter reaches them long after its first jump.
 */
static void reach_segment(struct node *segment)
{
	struct node *jump = segment->function->latest_jump;

	if (!segment->from && jump) {
		segment->from = jump;
		segment->arrival = &jump->exits[1];
	}
	if (segment->exit == EXIT_INDIRECT_JUMP)
		segment->function->latest_jump = segment;
	segment->function->latest = segment;
}

static void take_exit(struct node *segment, struct node_exit *exit, uint64_t count)
{
	segment->now.count += exit->count = (double)count;
	if (exit->to && !exit->to->from && exit->to->now.instructions == 0) {
		exit->to->from = segment;
		exit->to->arrival = exit;
	}
}

void segments_set_call(struct segments *segments, const struct example *example)
{
	forget_call(segments);
	vector_for_each(cost, &example->costs) {
		const struct site *site = sites_get(segments->sites, cost->site);
		struct node *node = segments->by_site.items[cost->site];
		struct node_exit *exit = &node->exits[site->kind == SITE_TAKEN];

		if (node->now.instructions == 0) {
			segments->reached.items[segments->reached.count++] = node;
			if (node_is_segment(node))
				reach_segment(node);
		}
		node->now.cost += cost_of(segments, site, cost);
		node->now.instructions += (double)cost->instructions;
		if (!node_is_segment(node))
			node->now.count = (double)cost->count;
		else if (exit->site == cost->site)
			take_exit(node, exit, cost->count);
		if (site->kind == SITE_CALL)
			segments_function(segments, site->callee)->entries += node->now.count;
	}
}

void segments_add_typical(struct segments *segments, const struct example *example)
{
	segments_set_call(segments, example);
	segments->typical_calls++;
	vector_for_each(each, &segments->reached) {
		struct node *node = *each;
		struct node_function *function = node->function;

		amount_add(&node->usual, node->now, 1);
		amount_add(&segments->usual_total[node->site->kind], node->now, 1);
		node->usual_calls++;
		for (struct node_exit *exit = node->exits; exit < node->exits + 2; exit++) {
			exit->usual_count += exit->count;
			exit->usual_calls += exit->count > 0;
		}
		if (node->site->kind <= SITE_CALL)
			function->usual_cost += node->now.cost;
		function->usual_calls += node == function->latest;
		if (node->site->kind == SITE_CALL)
			segments_function(segments, node->site->callee)->usual_entries +=
				node->now.count;
	}
}
