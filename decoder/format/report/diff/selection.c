#include "decoder/format/report/diff/selection.h"

#include "base/cleanup.h"
#include "decoder/analysis/diff/names.h"
#include "decoder/format/quality/missing_names.h"
#include "decoder/samples/name_matcher.h"

/* NULL if memory ran out. */
static const char *key_of(const struct cost_function *function, struct arena *strings)
{
	const char *binary = stable_binary_name(strings, function->dso);

	return binary ? arena_printf(strings, "%s/%s", binary, function->symbol) : NULL;
}

/* Overloads share their symbol, so it must be the linkage name too. */
static bool copy_selection(const struct diff_side *from, struct diff_side *to)
{
	AUTO(name_set_deinit) struct name_set selected = { 0 };
	const char *key;

	vector_for_each(costs, &from->events)
		vector_for_each(function, &costs->functions)
			if (function->is_selected && !function->is_mangled &&
			    (!(key = key_of(function, &selected.storage)) ||
			     !name_map_insert(&selected.names, key)))
				return false;
	vector_for_each(costs, &to->events)
		vector_for_each(function, &costs->functions) {
			if (function->is_selected || function->is_mangled)
				continue;
			if (!(key = key_of(function, &selected.storage)))
				return false;
			function->is_selected = name_map_find(&selected.names, key);
		}
	return true;
}

static bool is_used(const void *context, size_t index)
{
	const struct diff_side *sides = context;

	for (const struct diff_side *side = sides; side < sides + SIDE_COUNT; side++)
		vector_for_each(costs, &side->events) {
			const struct name_matcher *matcher =
				costs->matcher ?: side->filter->matcher;

			if (matcher && name_matcher_has_selected(matcher, index))
				return true;
		}
	return false;
}

bool diff_sides_share_selection(struct diff_side sides[SIDE_COUNT], struct writer *out,
				struct error *err)
{
	struct missing_names missing = { &sides[NEW].filter->symbols, sides[NEW].report->name,
					 .is_used = is_used, .context = sides };

	if (name_set_is_empty(missing.names))
		return true;
	for (unsigned side = 0; side < SIDE_COUNT; side++) {
		if (sides[side].is_saved && !copy_selection(&sides[!side], &sides[side]))
			return error_no_memory(err);
		vector_for_each(costs, &sides[side].events)
			missing.query = costs->query ?: missing.query;
	}
	warn_of_missing_names(out, &missing);
	return true;
}
