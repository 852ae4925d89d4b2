#include "base/cleanup.h"
#include "cmd/annotate/annotate.h"
#include "cmd/options/suggest.h"

enum { MOST_NEAR_MISSES = 5, SHORTEST_PART = 3 };

static int hottest_first(const void *left, const void *right)
{
	const struct subject *a = left, *b = right;

	if (a->weight != b->weight)
		return COMPARE(b->weight, a->weight);
	return a->code != b->code ? COMPARE(a->code, b->code)
				  : COMPARE(a->function->start, b->function->start);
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
	vector_sort(subjects, hottest_first);
	return true;
}

static bool is_named(const struct function *function, const char *name)
{
	return string_equal(name, function_linkage_name(function)) ||
	       string_equal(name, function_name(function));
}

/* A search for a name among all functions of the recording's binaries. */
struct name_search {
	const char *name;
	const struct function *same; /* it has the name, perhaps as an alias */
	struct suggestion nearest;
	const char *longer[MOST_NEAR_MISSES]; /* names that contain it */
	size_t longer_count;
};

static void note_longer(struct name_search *search, const char *name)
{
	for (size_t i = 0; i < search->longer_count; i++)
		if (string_equal(search->longer[i], name))
			return;
	if (search->longer_count < MOST_NEAR_MISSES)
		search->longer[search->longer_count++] = name;
}

static void search_image(struct name_search *search, struct image *image)
{
	size_t count;
	const struct function *functions = image_functions(image, &count);

	search->same = image_find_function(image, search->name);
	for (size_t i = 0; i < count && !search->same; i++) {
		const char *name = function_name(&functions[i]);

		if (is_named(&functions[i], search->name))
			search->same = &functions[i];
		if (functions[i].kind != FUNCTION_SYMBOL)
			continue;
		suggestion_consider(&search->nearest, name);
		if (search->nearest.length >= SHORTEST_PART && strcasestr(name, search->name))
			note_longer(search, name);
	}
}

static void search_recording(struct name_search *search, const struct session *session)
{
	size_t count;
	const struct mapping *const *mappings = machine_mappings(session_machine(session), &count);
	struct image_index searched = { 0 };

	for (size_t i = 0; i < count && !search->same; i++) {
		size_t *visits = image_index_insert(&searched, (uintptr_t)mappings[i]->image);

		if (visits && mappings[i]->executable && !(*visits)++)
			search_image(search, mappings[i]->image);
	}
	image_index_deinit(&searched);
}

static void explain_miss(const struct name_search *search, struct error *why)
{
	AUTO(text_deinit) struct text names = { 0 };
	const char *nearest = search->nearest.best;

	if (nearest)
		text_printf(&names, "'%s'", nearest);
	for (size_t i = 0; i < search->longer_count; i++)
		if (!nearest || !string_equal(nearest, search->longer[i]))
			text_printf(&names, "%s'%s'", names.length ? " or " : "",
				    search->longer[i]);
	if (names.length)
		error_format(why, "no function is named '%s'; did you mean %s?", search->name,
			     text_string(&names));
	else
		error_format(why,
			     "no function is named '%s'; 'ptdecode report' lists those that ran, "
			     "and one that was inlined is part of its callers",
			     search->name);
}

bool subjects_have(const struct subjects *subjects, const struct session *session, const char *name,
		   struct error *why)
{
	struct name_search search = { name, .nearest = suggestion_for(name, strlen(name)) };

	vector_for_each(subject, subjects)
		if (is_named(subject->function, name))
			return true;
	search_recording(&search, session);
	if (!search.same)
		explain_miss(&search, why);
	else if (!is_named(search.same, name))
		error_format(why, "'%s' is an alias; ask for '%s'", name,
			     function_name(search.same));
	else
		error_format(why, "'%s' of %s was not seen to run in what the filters let pass",
			     name, image_short_name(search.same->image));
	return false;
}
