#include "decoder/analysis/code/inlined_subjects.h"

#include "base/cleanup.h"
#include "decoder/samples/name_matcher.h"

bool code_profile_init_for_subjects(struct code_profile *profile, struct query *query, bool inlines,
				    struct error *err)
{
	const struct filter *filter = query->filter;
	struct code_options all = { .keeps_all_functions = !name_set_is_empty(&filter->symbols) };

	if (!inlines) {
		if (!code_profile_init(profile, query, (struct code_options){ 0 }, err))
			return false;
		if (name_matcher_has_used_all(filter->matcher))
			return true;
		code_profile_deinit(profile);
	}
	return code_profile_init(profile, query, all, err);
}

const struct inlined_call *inlined_copy_at(const struct function *function, uint64_t offset)
{
	const struct inlined_call *copy = NULL;

	for (const struct inlined_call *call = image_inlined_call_at(function->image, offset); call;
	     call = call->caller)
		if (call->function == function)
			copy = call;
	return copy;
}

struct finder {
	struct inlined_subjects *inlined;
	const struct code_profile *profile;
	struct subjects found;
	struct listing listing;
};

static void finder_deinit(struct finder *finder)
{
	subjects_deinit(&finder->found);
	listing_deinit(&finder->listing);
}

static int by_start(const void *a, const void *b)
{
	return COMPARE((*(const struct function *const *)a)->start,
		       (*(const struct function *const *)b)->start);
}

static bool add_instruction(struct finder *finder, const struct subject *host,
			    const struct listed_insn *listed, const struct function *function)
{
	const struct code_profile *profile = finder->profile;
	struct inlined_hosts *hosts = inlined_subjects_insert(finder->inlined, (uintptr_t)function);

	if (!hosts || (!hosts->functions.count &&
		       !vector_push(&finder->found, (struct subject){ host->code, function })))
		return false;
	hosts->weight += profile->instructions
				 ? listed->count
				 : code_profile_weight(profile, host->code, listed->offset,
						       listed->offset + 1);
	return (hosts->functions.count && *vector_last(&hosts->functions) == host->function) ||
	       vector_push(&hosts->functions, host->function);
}

static bool search_host(struct finder *finder, const struct subject *host)
{
	const struct filter *filter = finder->profile->quality.query->filter;

	if (!listing_of_whole(&finder->listing, host->code, host->function))
		return false;
	vector_for_each(listed, &finder->listing)
		for (const struct inlined_call *call =
			     image_inlined_call_at(host->code->image, listed->offset);
		     call; call = call->caller)
			if (filter_passes_function(filter, call->function) &&
			    call == inlined_copy_at(call->function, listed->offset) &&
			    !add_instruction(finder, host, listed, call->function))
				return false;
	return !filter_passes_function(filter, host->function) ||
	       vector_push(&finder->found, *host);
}

bool subjects_add_inlined(struct inlined_subjects *inlined, struct subjects *subjects,
			  const struct code_profile *profile)
{
	AUTO(finder_deinit) struct finder finder = { inlined, profile };

	vector_for_each(host, subjects)
		if (!search_host(&finder, host))
			return false;
	subjects->count = 0;
	vector_for_each(subject, &finder.found) {
		struct inlined_hosts *hosts =
			inlined_subjects_find(inlined, (uintptr_t)subject->function);

		if (hosts) {
			subject->weight = hosts->weight;
			vector_sort(&hosts->functions, by_start);
		}
		if (!vector_push(subjects, *subject))
			return false;
	}
	subjects_sort(subjects);
	return true;
}

void inlined_subjects_free(struct inlined_subjects *inlined)
{
	map_for_each(entry, inlined)
		vector_deinit(&entry->value.functions);
	inlined_subjects_deinit(inlined);
}

bool listing_of_inlined(struct listing *listing, const struct inlined_subjects *inlined,
			const struct subject *subject)
{
	const struct inlined_hosts *hosts =
		inlined_subjects_find(inlined, (uintptr_t)subject->function);
	AUTO(listing_deinit) struct listing whole = { 0 };

	listing->count = 0;
	vector_for_each(host, &hosts->functions) {
		if (!listing_of_whole(&whole, subject->code, *host))
			return false;
		vector_for_each(listed, &whole)
			if (inlined_copy_at(subject->function, listed->offset) &&
			    !vector_push(listing, *listed))
				return false;
	}
	return true;
}
