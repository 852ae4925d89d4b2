#include "decoder/image/find/evidence.h"

#include <string.h>

static int compare_memory(const void *a, size_t a_size, const void *b, size_t b_size)
{
	return COMPARE(a_size, b_size) ?: a_size ? memcmp(a, b, a_size) : 0;
}

static int compare_identities(struct file_identity a, struct file_identity b)
{
	return compare_memory(&a, sizeof(a), &b, sizeof(b));
}

static int compare_times(struct wall_time a, struct wall_time b)
{
	return COMPARE(a.earliest, b.earliest) ?: COMPARE(a.latest, b.latest);
}

int evidence_compare(const struct evidence *a, const struct evidence *b)
{
	const int orders[] = {
		COMPARE(a->variant, b->variant),
		compare_memory(a->code.items, a->code.count * sizeof(struct extent), b->code.items,
			       b->code.count * sizeof(struct extent)),
		COMPARE(a->is_one_of_several, b->is_one_of_several),
		COMPARE(a->is_on_this_machine, b->is_on_this_machine),
		compare_identities(a->present, b->present),
		compare_identities(a->mapped, b->mapped),
		COMPARE(a->of_present.status, b->of_present.status),
		COMPARE(a->of_present.mismatch, b->of_present.mismatch),
		COMPARE(a->was_replaced, b->was_replaced),
		COMPARE(a->was_rewritten, b->was_rewritten),
		compare_memory(a->listed_ids.data, a->listed_ids.size, b->listed_ids.data,
			       b->listed_ids.size),
		COMPARE(a->is_running, b->is_running),
		COMPARE(a->is_seen_starting, b->is_seen_starting),
		COMPARE(a->is_seen_to_end, b->is_seen_to_end),
		compare_times(a->born, b->born),
		compare_times(a->died, b->died),
		COMPARE(a->first_time, b->first_time),
		COMPARE(a->last_time, b->last_time),
		COMPARE(a->lacks_chosen_clock, b->lacks_chosen_clock),
		COMPARE(a->lacks_tsc, b->lacks_tsc),
		COMPARE(a->shares_addresses, b->shares_addresses),
	};

	for (size_t i = 0; i < ARRAY_SIZE(orders); i++)
		if (orders[i])
			return orders[i];
	return 0;
}
