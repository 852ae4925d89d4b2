#include "decoder/query/function_search.h"

#include "base/cleanup.h"
#include "base/options/suggest.h"

enum { MOST_NEAR_MISSES = 5, SHORTEST_PART = 3 };

DEFINE_U64_MAP(image_visits, size_t);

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

		if (function_has_name(&functions[i], search->name))
			search->same = &functions[i];
		if (functions[i].kind != FUNCTION_SYMBOL)
			continue;
		suggestion_consider(&search->nearest, name);
		if (search->nearest.length >= SHORTEST_PART && strcasestr(name, search->name))
			note_longer(search, name);
	}
}

static void search_recording(struct name_search *search, const struct query *query)
{
	size_t count;
	const struct mapping *const *mappings =
		machine_mappings(session_machine(query->session), &count);
	struct image_visits searched = { 0 };

	for (size_t i = 0; i < count && !search->same; i++) {
		size_t *visits = image_visits_insert(&searched, (uintptr_t)mappings[i]->image);

		if (mappings[i]->executable && (!visits || !(*visits)++))
			search_image(search, mappings[i]->image);
	}
	image_visits_deinit(&searched);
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
	if (names.failed)
		error_format_no_memory(why);
	else if (names.length)
		error_format(why, ERROR_NO_DATA, "no function is named '%s'; did you mean %s?",
			     search->name, text_string(&names));
	else
		error_format(why, ERROR_NO_DATA,
			     "no function is named '%s'; 'ptdecode report' lists those that ran, "
			     "and one that was inlined is part of its callers",
			     search->name);
}

void explain_missing_function(const struct query *query, const char *name, struct error *why)
{
	struct name_search search = { name, .nearest = suggestion_for(name, strlen(name)) };

	search_recording(&search, query);
	if (!search.same)
		explain_miss(&search, why);
	else if (!function_has_name(search.same, name))
		error_format(why, ERROR_NO_DATA, "'%s' is an alias; ask for '%s'", name,
			     function_name(search.same));
	else
		error_format(why, ERROR_NO_DATA,
			     "'%s' of %s was not seen to run in what the filters let pass", name,
			     image_short_name(search.same->image));
}
