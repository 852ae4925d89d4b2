#include "decoder/analysis/code/ranges.h"
#include "decoder/analysis/code/sources.h"
#include "decoder/analysis/profile/calls.h"

bool code_passes(const struct code_profile *profile, struct image *image, uint64_t offset)
{
	const struct filter *filter = profile->quality.query->filter;

	if (profile->options.keeps_all_functions || name_set_is_empty(&filter->symbols))
		return image ? filter_passes_image(filter, image)
			     : name_set_is_empty(&filter->dsos);
	return image && filter_passes_function(filter, image_function_at(image, offset));
}

struct image_profile *code_profile_of(struct code_profile *profile, struct image *image)
{
	size_t *number = image_index_insert(&profile->index, (uintptr_t)image);

	if (!number ||
	    (!*number && !vector_push(&profile->images, (struct image_profile){ image })))
		return NULL;
	if (!*number)
		*number = profile->images.count;
	return &profile->images.items[*number - 1];
}

bool code_profile_add_branch(struct code_profile *profile, struct image *source,
			     struct code_branch branch)
{
	struct image_profile *code;

	if (source &&
	    (!(code = code_profile_of(profile, source)) || !vector_push(&code->branches, branch)))
		return false;
	if (!branch.other || branch.other == source)
		return true;
	code = code_profile_of(profile, branch.other);
	branch.from = 0;
	branch.other = NULL;
	return code && vector_push(&code->arrivals, branch);
}

static int by_image(const void *left, const void *right)
{
	const struct image_profile *a = left, *b = right;
	int order = image_compare(a->image, b->image);

	/* Those that read the same, such as anonymous code, were numbered as records named them. */
	return order ? order : COMPARE(image_number(a->image), image_number(b->image));
}

static int by_block(const void *left, const void *right)
{
	const struct code_block *a = left, *b = right;

	return COMPARE(a->offset, b->offset);
}

static int by_branch(const void *left, const void *right)
{
	const struct code_branch *a = left, *b = right;

	if (a->from != b->from)
		return COMPARE(a->from, b->from);
	if (a->to != b->to)
		return COMPARE(a->to, b->to);
	return image_compare(a->other, b->other);
}

static int by_hit(const void *left, const void *right)
{
	const struct code_hit *a = left, *b = right;

	return a->offset != b->offset ? COMPARE(a->offset, b->offset) : COMPARE(a->event, b->event);
}

static void merge_branches(struct code_branches *branches)
{
	size_t kept = 0;

	vector_sort_unless_sorted(branches, by_branch);
	vector_for_each(branch, branches) {
		if (kept && by_branch(branch, &branches->items[kept - 1]) == 0) {
			branches->items[kept - 1].count += branch->count;
			branches->items[kept - 1].mispredicted += branch->mispredicted;
		} else {
			branches->items[kept++] = *branch;
		}
	}
	branches->count = kept;
}

static void finish(struct code_profile *profile)
{
	vector_sort(&profile->images, by_image);
	vector_for_each(code, &profile->images) {
		size_t *number = image_index_find(&profile->index, (uintptr_t)code->image);

		if (number)
			*number = (size_t)(code - profile->images.items) + 1;
		vector_sort(&code->blocks, by_block);
		vector_sort(&code->ranges, code_range_compare);
		vector_sort(&code->hits, by_hit);
		merge_branches(&code->branches);
		merge_branches(&code->arrivals);
	}
}

bool code_profile_init(struct code_profile *profile, struct query *query,
		       struct code_options options, struct error *err)
{
	*profile = (struct code_profile){ .options = options, .quality.query = query };
	if (query_wanted_trace(query) && !code_profile_add_trace(profile, query, err))
		return false;
	if (!code_profile_add_samples(profile, query, err))
		return false;
	finish(profile);
	return true;
}

void code_profile_deinit(struct code_profile *profile)
{
	vector_for_each(code, &profile->images) {
		vector_deinit(&code->blocks);
		vector_deinit(&code->ranges);
		vector_deinit(&code->branches);
		vector_deinit(&code->arrivals);
		vector_deinit(&code->hits);
	}
	vector_deinit(&profile->images);
	vector_deinit(&profile->events);
	image_index_deinit(&profile->index);
	call_counts_deinit(&profile->calls);
	quality_deinit(&profile->quality);
}

void code_profile_keep_event(struct code_profile *profile, size_t event)
{
	vector_for_each(code, &profile->images) {
		size_t kept = 0;

		vector_for_each(hit, &code->hits)
			if (hit->event == event)
				code->hits.items[kept++] = *hit;
		code->hits.count = kept;
	}
}

uint64_t code_profile_calls(const struct code_profile *profile, const struct function *function)
{
	const uint64_t *sum = call_counts_find(&profile->calls, (uintptr_t)function);

	return sum ? calls_in_sum(*sum) : 0;
}

uint64_t code_profile_weight(const struct code_profile *profile, const struct image_profile *code,
			     uint64_t start, uint64_t end)
{
	uint64_t weight = 0;

	if (profile->instructions) {
		for (size_t i = FIRST_AT(&code->blocks, offset, start);
		     i < code->blocks.count && code->blocks.items[i].offset < end; i++)
			weight += code->blocks.items[i].count *
				  code->blocks.items[i].block->insn_count;
		return weight;
	}
	for (size_t i = FIRST_AT(&code->hits, offset, start);
	     i < code->hits.count && code->hits.items[i].offset < end; i++)
		weight += code->hits.items[i].samples;
	return weight;
}
