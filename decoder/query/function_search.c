#include "decoder/query/function_search.h"

#include "base/cleanup.h"
#include "base/options/suggest.h"
#include "decoder/image/symbols/label.h"

enum { MOST_NEAR_MISSES = 5, SHORTEST_PART = 3, LONGEST_LISTED = 120 };

#define IF_INLINED "'ptdecode report --inline' lists those that ran, also where they were inlined"

struct searched_binaries query_binaries(const struct query *query, const struct filter *filter)
{
	return (struct searched_binaries){ session_machine(query->session), filter,
					   session_records_kernel(query->session) };
}

bool function_search_init(struct function_search *search, const struct query *query,
			  const char *name, const struct function *meant, struct error *err)
{
	*search = (struct function_search){ 0 };
	if (!name_set_add_function(&search->name, name, meant, err))
		return false;
	search->matcher = name_matcher_create(&search->name, query_binaries(query, NULL));
	return search->matcher || error_no_memory(err);
}

void function_search_deinit(struct function_search *search)
{
	name_matcher_destroy(search->matcher);
	name_set_deinit(&search->name);
}

/* The best first. */
enum closeness { FITS_LOOSELY, HAS_SAME_KEY, HAS_ONE_SLIP, CONTAINS_IT, HAS_TWO_SLIPS, IS_FAR };

struct near_miss {
	const struct function *function;
	enum closeness closeness;
};

struct survey {
	struct function_search search;
	const char *key; /* the typed name without scope, arguments and parameters */
	const struct function *exact, *loose;
	struct image *stripped; /* the first that may be the user's own */
	struct near_miss misses[MOST_NEAR_MISSES];
	size_t miss_count;
	struct arena scratch;
	bool failed;
};

static void survey_deinit(struct survey *survey)
{
	function_search_deinit(&survey->search);
	arena_deinit(&survey->scratch);
}

/* Of two that are as close, the user's own is likelier to be meant, and then the shorter. */
static bool is_nearer(struct near_miss a, struct near_miss b)
{
	bool is_own = image_may_be_own(a.function->image);

	if (a.closeness != b.closeness)
		return a.closeness < b.closeness;
	if (is_own != image_may_be_own(b.function->image))
		return is_own;
	return strlen(function_name(a.function)) < strlen(function_name(b.function));
}

static void note_miss(struct survey *survey, struct near_miss miss)
{
	size_t place = PARTITION_POINT(i, survey->miss_count, !is_nearer(miss, survey->misses[i]));

	if (place == MOST_NEAR_MISSES)
		return;
	survey->miss_count = MIN(survey->miss_count + 1, MOST_NEAR_MISSES);
	memmove(&survey->misses[place + 1], &survey->misses[place],
		(survey->miss_count - 1 - place) * sizeof(miss));
	survey->misses[place] = miss;
}

static enum closeness closeness_of(const char *typed, const char *key)
{
	struct suggestion suggestion = suggestion_for(typed, strlen(typed));

	if (strcasecmp(typed, key) == 0)
		return HAS_SAME_KEY;
	suggestion_consider(&suggestion, key);
	if (suggestion.best && suggestion.distance_to_beat == 1)
		return HAS_ONE_SLIP;
	if (suggestion.length >= SHORTEST_PART && strcasestr(key, typed))
		return CONTAINS_IT;
	return suggestion.best ? HAS_TWO_SLIPS : IS_FAR;
}

static bool is_stripped(struct image *image)
{
	size_t count, named = 0, unnamed = 0;
	const struct function *functions = image_functions(image, &count);

	for (size_t i = 0; i < count; i++) {
		named += functions[i].kind == FUNCTION_SYMBOL;
		unnamed += functions[i].kind == FUNCTION_UNNAMED;
	}
	return unnamed > named;
}

/* Installed programs all are, and seldom have what the user is looking for. */
static struct image *find_stripped(const struct query *query)
{
	size_t count;
	const struct mapping *const *mappings =
		machine_mappings(session_machine(query->session), &count);

	for (size_t i = 0; i < count; i++) {
		struct image *image = mappings[i]->image;

		if (mappings[i]->executable && image_may_be_own(image) &&
		    !image_is_installed_program(image) &&
		    filter_passes_image(query->filter, image) && is_stripped(image))
			return image;
	}
	return NULL;
}

static void survey_function(void *context, const struct function *function)
{
	struct survey *survey = context;
	enum name_fit fit = name_matcher_fit(survey->search.matcher, function);

	if (fit == FIT_EXACT) {
		survey->exact = survey->exact ?: function;
		return;
	}
	if (function->kind != FUNCTION_SYMBOL || function_part_suffix(function))
		return;

	/* A label is dear to make only for a mangled name, which has no other alias to offer. */
	const char *name = function_name(function);
	const char *key = name_key(name == function->linkage_name ? function_label(function) : name,
				   &survey->scratch);
	struct near_miss miss = { function,
				  fit ? FITS_LOOSELY : closeness_of(survey->key, key ?: "") };

	survey->failed |= !key;
	survey->loose = survey->loose ?: fit ? function : NULL;
	if (miss.closeness != IS_FAR)
		note_miss(survey, miss);
	arena_reset(&survey->scratch);
}

/* Adds a label, and in place of a long one the linkage name if that is shorter. */
static void add_quoted(struct text *list, const char *joint, const struct function *function)
{
	AUTO(text_deinit) struct text quoted = { 0 };
	const char *name = function_label(function);

	if (strlen(name) > LONGEST_LISTED && strlen(function_linkage_name(function)) < strlen(name))
		name = function_linkage_name(function);
	text_printf(&quoted, "'%s'", name);
	if (!strstr(text_string(list), text_string(&quoted)) &&
	    (!list->length || list->length + quoted.length < ERROR_TEXT_SIZE - LONGEST_LISTED))
		text_printf(list, "%s%s", list->length ? joint : "", text_string(&quoted));
	list->failed |= quoted.failed;
}

static void explain_survey(const struct survey *survey, const char *name, struct error *why)
{
	AUTO(text_deinit) struct text others = { 0 };
	const struct function *found = survey->exact ?: survey->loose;
	enum closeness nearest = survey->exact ? FITS_LOOSELY : survey->misses[0].closeness;
	const struct function *best = found ?: survey->misses[0].function;
	bool is_own = best && image_may_be_own(best->image);

	for (size_t i = 0; (survey->exact || !found) && i < survey->miss_count; i++)
		if (survey->misses[i].closeness == nearest)
			add_quoted(&others, " or ", survey->misses[i].function);
	if (found)
		error_format(why, ERROR_NO_DATA,
			     "'%s' of %s was not seen to run in what the filters let pass", name,
			     image_short_name(found->image));
	else
		error_format(why, ERROR_NO_DATA, "no function is named '%s'; " IF_INLINED, name);
	if (survey->stripped && !is_own)
		error_format_hint(why, "%s is stripped, so give its symbols with --binary%s%s%s",
				  image_short_name(survey->stripped),
				  others.length ? "; or did you mean " : "", text_string(&others),
				  others.length ? "?" : "");
	else if (others.length)
		error_format_hint(why, "did you mean %s?%s", text_string(&others),
				  is_own ? "" : " If not, " IF_INLINED);
	else if (found && !is_own)
		error_format_hint(why, "if you mean another, " IF_INLINED);
	if (others.failed)
		error_format_no_memory(why);
}

void explain_missing_function(const struct query *query, const char *name, struct error *why)
{
	AUTO(survey_deinit) struct survey survey = { 0 };
	struct name_pattern pattern;

	if (!function_search_init(&survey.search, query, name, NULL, why))
		return;
	survey.stripped = find_stripped(query);
	if (name_pattern_init(&pattern, name, &survey.search.name.storage))
		survey.key = pattern.parts.key;
	if (survey.key && name_matcher_visit_all(survey.search.matcher, survey_function, &survey) &&
	    !survey.failed)
		explain_survey(&survey, name, why);
	else
		error_format_no_memory(why);
}

void explain_several_functions(const struct function *const *functions, size_t count,
			       struct error *why)
{
	AUTO(text_deinit) struct text list = { 0 };

	for (size_t i = 0; i < count; i++)
		add_quoted(&list, ", ", functions[i]);
	error_format(why, ERROR_NO_DATA, "%zu functions match, but one is needed; give one of %s",
		     count, text_string(&list));
	if (list.failed)
		error_format_no_memory(why);
}
