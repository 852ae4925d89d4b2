#include "decoder/analysis/code/subjects.h"

#include "decoder/image/dwarf/inlined.h"

static int hottest_first(const void *left, const void *right)
{
	const struct subject *a = left, *b = right;

	if (a->weight != b->weight)
		return COMPARE(b->weight, a->weight);
	if (a->code != b->code)
		return COMPARE(a->code, b->code);
	if (function_is_inlined(a->function) && function_is_inlined(b->function))
		return inlined_function_compare(a->function, b->function);
	return COMPARE(a->function->end, b->function->end);
}

/* Where the next block, range or sample lies from `offset` on, or UINT64_MAX. */
static uint64_t next_counted(const struct image_profile *code, uint64_t offset)
{
	size_t block = FIRST_AT(&code->blocks, offset, offset);
	size_t range = FIRST_AT(&code->ranges, first, offset);
	size_t hit = FIRST_AT(&code->hits, offset, offset);
	uint64_t next = UINT64_MAX;

	if (block < code->blocks.count)
		next = code->blocks.items[block].offset;
	if (range < code->ranges.count)
		next = MIN(next, code->ranges.items[range].first);
	if (hit < code->hits.count)
		next = MIN(next, code->hits.items[hit].offset);
	return next;
}

bool subjects_find(struct subjects *subjects, const struct code_profile *profile)
{
	vector_for_each(code, &profile->images) {
		for (uint64_t at = next_counted(code, 0); at != UINT64_MAX;) {
			const struct function *function = image_function_at(code->image, at);
			uint64_t weight =
				code_profile_weight(profile, code, function->start, function->end);

			if (!vector_push(subjects, (struct subject){ code, function, weight }))
				return false;
			at = next_counted(code, function->end);
		}
	}
	subjects_sort(subjects);
	return true;
}

void subjects_sort(struct subjects *subjects)
{
	vector_sort(subjects, hottest_first);
}

void subjects_choose(struct subjects *subjects, const struct filter *filter, uint64_t top,
		     double percent_limit)
{
	double total = 0;

	vector_for_each(subject, subjects)
		total += (double)subject->weight;
	subjects->count = PARTITION_POINT(i, subjects->count,
					  !i || (double)subjects->items[i].weight >=
							  percent_limit / 100 * total);
	if (top)
		subjects->count = MIN(subjects->count, top);
	else if (percent_limit <= 0 && name_set_is_empty(&filter->symbols))
		subjects->count = 1;
}

void subjects_deinit(struct subjects *subjects)
{
	vector_deinit(subjects);
}
