#include "decoder/samples/lbr/as_perf.h"

/* Beyond any real stack. It keeps a crafted file from taking quadratic time. */
enum { MOST_STITCHED = 4096 };

void perf_lbr_add(struct stack_builder *stack, const struct perf_branch_stack *lbr, uint64_t leaf)
{
	if (lbr->count || leaf)
		stack_add(stack, FRAME_RECORDED, PERF_CPUMODE_USER,
			  lbr->count ? perf_branch_to(lbr, 0) : leaf);
	for (size_t i = 0; i < lbr->count; i++)
		stack_add(stack, FRAME_RECORDED, PERF_CPUMODE_USER, perf_branch_from(lbr, i));
}

static struct lbr_entry entry_at(const struct perf_branch_stack *lbr, size_t index)
{
	return (struct lbr_entry){ perf_branch_from(lbr, index), perf_branch_to(lbr, index),
				   perf_word(lbr->words, 3 * index + 2) };
}

/*
 * Which of the last sample's entries is this one's oldest, or SIZE_MAX. perf leaves the oldest
 * entry's slot unreduced, between 1 and twice the depth, and so overlooks some overlaps.
 */
static size_t find_overlap(const struct perf_lbr_thread *last, const struct perf_branch_stack *lbr,
			   unsigned depth)
{
	uint64_t oldest_slot = lbr->hw_index + 1 + depth - lbr->count;
	uint64_t index = last->hw_index - oldest_slot + (last->hw_index > oldest_slot ? 0 : depth);

	if (!lbr->count || index >= last->entries.count)
		return SIZE_MAX;

	struct lbr_entry oldest = entry_at(lbr, lbr->count - 1);

	return memcmp(&oldest, &last->entries.items[index], sizeof(oldest)) ? SIZE_MAX : index;
}

bool perf_lbr_stitch(struct perf_lbr_threads *threads, struct stack_builder *stack, int32_t tid,
		     const struct perf_branch_stack *lbr, unsigned depth)
{
	struct perf_lbr_thread *last = perf_lbr_threads_insert(threads, (uint32_t)tid);

	if (!last || !vector_reserve(&last->stitched, last->entries.count) ||
	    !vector_reserve(&last->entries, lbr->count)) {
		stack->failed = true;
		return false;
	}

	size_t overlap =
		last->stitched.count < MOST_STITCHED ? find_overlap(last, lbr, depth) : SIZE_MAX;

	if (overlap == SIZE_MAX)
		last->stitched.count = 0;
	else
		for (size_t i = last->entries.count - 1; i > overlap; i--)
			last->stitched.items[last->stitched.count++] = last->entries.items[i].from;
	for (size_t i = last->stitched.count; i--;)
		stack_add(stack, FRAME_STITCHED, PERF_CPUMODE_USER, last->stitched.items[i]);

	last->hw_index = lbr->hw_index;
	last->entries.count = lbr->count;
	for (size_t i = 0; i < lbr->count; i++)
		last->entries.items[i] = entry_at(lbr, i);
	return last->stitched.count > 0;
}

void perf_lbr_threads_release(struct perf_lbr_threads *threads)
{
	map_for_each(thread, threads) {
		vector_deinit(&thread->value.entries);
		vector_deinit(&thread->value.stitched);
	}
	perf_lbr_threads_deinit(threads);
}
