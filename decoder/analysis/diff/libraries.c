#include "decoder/analysis/diff/libraries.h"

#include "base/string.h"

bool libraries_init(struct libraries *libraries, const struct call_paths *paths)
{
	const struct query *query = paths->costs[NEW]->query ?: paths->costs[OLD]->query;

	*libraries = (struct libraries){ paths, .own.sources = query ? &query->filter->own : NULL };
	vector_for_each(function, &paths->costs[NEW]->functions)
		libraries->has_selection |= !function->is_selected;
	if (!vector_extend_to(&libraries->owners, paths->nodes.count))
		return false;
	libraries->owners.items[ROOT_PATH].is_known = true;
	return true;
}

void libraries_deinit(struct libraries *libraries)
{
	own_functions_deinit(&libraries->own);
	vector_deinit(&libraries->owners);
}

static bool is_own(struct libraries *libraries, const struct cost_function *function)
{
	const char *dso = function->dso;

	if (libraries->has_selection && function->is_selected)
		return true;
	if (function->code && libraries->own.sources->folders.count)
		return own_functions_has(&libraries->own, function->code);
	/* This spares reading the DWARF of libc. */
	if (*dso == '[' || starts_with(dso, "/lib") || starts_with(dso, "/usr/lib"))
		return false;
	return function->code ? own_functions_has(&libraries->own, function->code)
			      : !name_is_reserved(function->symbol);
}

/* It recurses no deeper than the tree is. */
static struct path_owner owner_of(struct libraries *libraries, uint32_t index)
{
	const struct call_path *path = &libraries->paths->nodes.items[index];
	struct path_owner *owner = &libraries->owners.items[index];

	if (owner->is_known)
		return *owner;

	struct path_owner caller = owner_of(libraries, path->parent);

	owner->is_known = true;
	owner->is_own = is_own(libraries, call_path_function(path));
	owner->entry = owner->is_own ? ROOT_PATH : caller.is_own ? index : caller.entry;
	return *owner;
}

uint32_t libraries_entry(struct libraries *libraries, uint32_t path)
{
	return owner_of(libraries, path).entry;
}
