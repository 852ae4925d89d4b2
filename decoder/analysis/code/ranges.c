#include "decoder/analysis/code/ranges.h"

#include "base/cleanup.h"
#include "decoder/analysis/code/listing.h"

/* The ranges that have begun and not yet ended, as a stack. */
struct open_ranges {
	struct code_ranges stack;
	uint64_t count; /* the sum of their counts */
};

int code_range_compare(const void *left, const void *right)
{
	const struct code_range *a = left, *b = right;

	return a->first != b->first ? COMPARE(a->first, b->first) : COMPARE(a->last, b->last);
}

/* Ends the newest ranges at the instruction at `last`, until `count` runs remain open. */
static bool close_down_to(struct open_ranges *open, uint64_t count, uint64_t last,
			  struct code_ranges *ranges)
{
	while (open->count > count) {
		struct code_range *top = vector_last(&open->stack);
		struct code_range ended = { top->first, last,
					    MIN(top->count, open->count - count) };

		ended.from_outside = MIN(top->from_outside, ended.count);
		top->from_outside -= ended.from_outside;
		top->count -= ended.count;
		open->count -= ended.count;
		open->stack.count -= !top->count;
		if (!vector_push(ranges, ended))
			return false;
	}
	return true;
}

/* How many runs of an instruction went on with `next`, which may be NULL. */
static uint64_t falls_into(const struct listed_insn *listed, const struct listed_insn *next)
{
	/* To an optimiser, a system call is like any other instruction. */
	bool comes_back =
		listed->insn.kind == X86_INSN_SYSCALL || listed->insn.kind == X86_INSN_INTERRUPT;

	if (!next || next->offset != listed_insn_end(listed))
		return 0;
	return MIN(listed->count - (comes_back ? 0 : listed->taken), next->count);
}

static bool add_listing(struct code_ranges *ranges, const struct listing *listing,
			struct open_ranges *open)
{
	vector_for_each(listed, listing) {
		const struct listed_insn *next = listed < vector_last(listing) ? listed + 1 : NULL;
		uint64_t entries = listed->count - open->count;
		struct code_range begun = { .first = listed->offset,
					    .count = entries,
					    .from_outside =
						    entries - MIN(entries, listed->jumps_in) };

		if (entries && !vector_push(&open->stack, begun))
			return false;
		open->count += entries;
		if (!close_down_to(open, falls_into(listed, next), listed->offset, ranges))
			return false;
	}
	return true;
}

bool code_ranges_init(struct code_ranges *ranges, const struct image_profile *code)
{
	AUTO(listing_deinit) struct listing listing = { 0 };
	struct open_ranges open = { 0 };
	bool succeeded = true;

	*ranges = (struct code_ranges){ 0 };
	vector_for_each(range, &code->ranges)
		if (!vector_push(ranges, *range))
			return false;
	for (size_t at = 0; succeeded && at < code->blocks.count;) {
		const struct function *function = code->blocks.items[at].info->function;
		size_t first = ranges->count;

		succeeded = listing_of_traced(&listing, code, function) &&
			    add_listing(ranges, &listing, &open);
		if (ranges->count > first)
			qsort(ranges->items + first, ranges->count - first, sizeof(*ranges->items),
			      code_range_compare);
		while (at < code->blocks.count && code->blocks.items[at].info->function == function)
			at++;
	}
	code_ranges_deinit(&open.stack);
	return succeeded;
}

void code_ranges_deinit(struct code_ranges *ranges)
{
	vector_deinit(ranges);
}
