#include "decoder/analysis/latency/examples.h"

enum { MOST_SLOWEST = 1000, MOST_SAMPLED = 250 };

/* A set has fewer calls if they are large, but never fewer than the second. */
enum { COSTS_PER_CALL = 1000, FEWEST_CALLS = 16 };

static void example_set_deinit(struct example_set *set)
{
	vector_for_each(example, set)
		vector_deinit(&example->costs);
	vector_deinit(set);
	vector_deinit(&set->lowest);
}

void examples_deinit(struct examples *examples)
{
	vector_deinit(&examples->calls_by_site);
	example_set_deinit(&examples->slowest);
	example_set_deinit(&examples->sample);
}

static struct example *drop_lowest(struct example_set *set)
{
	struct example *dropped = &set->items[set->lowest.items[0].value];

	heap_pop(&set->lowest);
	set->costs -= dropped->costs.count;
	vector_deinit(&dropped->costs);
	dropped->is_dropped = true;
	return dropped;
}

static bool keep(struct example_set *set, uint64_t rank, struct example example,
		 struct site_costs costs, size_t most_calls, size_t most_costs)
{
	if (set->is_full && rank <= set->lowest.items[0].key)
		return true;

	struct example *slot = set->is_full ? drop_lowest(set) : vector_append(set);

	if (!slot)
		return false;
	*slot = example;
	if (!vector_reserve(&slot->costs, costs.count) ||
	    !heap_push(&set->lowest, (struct heap_item){ rank, (size_t)(slot - set->items) }))
		return false;
	if (costs.count)
		memcpy(slot->costs.items, costs.items, costs.count * sizeof(*costs.items));
	set->costs += slot->costs.count = costs.count;
	while (set->costs > most_costs && set->lowest.count > FEWEST_CALLS)
		drop_lowest(set);
	set->is_full = set->lowest.count == most_calls || set->lowest.count < set->count;
	return true;
}

bool examples_add(struct examples *examples, const struct measured_call *call,
		  struct site_costs costs, size_t sharers)
{
	struct example example = { *call, examples->calls++ };

	for (const struct site_cost *cost = costs.items; cost < costs.items + costs.count; cost++) {
		if (!vector_extend_to(&examples->calls_by_site, (size_t)cost->site + 1))
			return false;
		examples->calls_by_site.items[cost->site]++;
	}
	/* Every so many calls would do for a sample only if no program had a period. */
	return keep(&examples->slowest, call_measure(call, examples->measure), example, costs,
		    MOST_SLOWEST, MOST_SLOWEST * COSTS_PER_CALL / sharers) &&
	       keep(&examples->sample, hash_combine(example.number, 0), example, costs,
		    MOST_SAMPLED, MOST_SAMPLED * COSTS_PER_CALL / sharers);
}

static int slowest_first(const void *left, const void *right, void *measure)
{
	const struct example *a = left, *b = right;
	uint64_t of_a = call_measure(&a->call, *(enum latency_measure *)measure),
		 of_b = call_measure(&b->call, *(enum latency_measure *)measure);

	if (a->is_dropped != b->is_dropped)
		return COMPARE(a->is_dropped, b->is_dropped);
	return of_a != of_b ? COMPARE(of_b, of_a) : COMPARE(a->number, b->number);
}

static void finish_set(struct example_set *set, enum latency_measure measure)
{
	if (set->count)
		qsort_r(set->items, set->count, sizeof(*set->items), slowest_first, &measure);
	set->count = set->lowest.count;
}

void examples_finish(struct examples *examples)
{
	finish_set(&examples->slowest, examples->measure);
	finish_set(&examples->sample, examples->measure);
}
