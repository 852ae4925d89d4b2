#include "decoder/analysis/diff/libraries.h"

#include "base/string.h"
#include "decoder/image/dwarf/source.h"

bool libraries_init(struct libraries *libraries, const struct call_paths *paths)
{
	*libraries = (struct libraries){ paths };
	vector_for_each(function, &paths->costs[NEW]->functions)
		libraries->has_selection |= !function->is_selected;
	if (!vector_extend_to(&libraries->owners, paths->nodes.count))
		return false;
	libraries->owners.items[ROOT_PATH].is_known = true;
	return true;
}

void libraries_deinit(struct libraries *libraries)
{
	vector_deinit(&libraries->owners);
}

static bool starts_with_any(const char *name, const char *const *prefixes)
{
	while (*prefixes && !starts_with(name, *prefixes))
		prefixes++;
	return *prefixes;
}

static bool is_in_system(const struct cost_function *function)
{
	return starts_with_any(function->dso, (const char *[]){ "[", "/lib", "/usr/lib", NULL });
}

static bool has_reserved_name(const struct cost_function *function)
{
	return starts_with_any(
		function->symbol + (*function->symbol == '<'),
		(const char *[]){ "_", "std::", "core::", "alloc::", "runtime.", NULL });
}

/* It recurses no deeper than the tree is. */
static struct path_owner owner_of(struct libraries *libraries, uint32_t index)
{
	const struct call_path *path = &libraries->paths->nodes.items[index];
	struct path_owner *owner = &libraries->owners.items[index];

	if (owner->is_known)
		return *owner;

	const struct cost_function *function = call_path_function(path);
	const struct function *code = is_in_system(function) ? NULL : function->code;
	struct source_location source =
		code ? image_source_at(code->image, code->entry) : (struct source_location){ 0 };
	struct path_owner caller = owner_of(libraries, path->parent);

	*owner = caller;
	if (source.count)
		owner->is_own =
			source_is_own(&libraries->paths->costs[path->function[NEW] ? NEW : OLD]
					       ->query->filter->own,
				      code->image, source.frames[source.count - 1].file);
	else /* Beside code with lines, what has none came from an archive such as libc.a. */
		owner->is_own = !is_in_system(function) && !has_reserved_name(function) &&
				!(code && caller.is_under_lines);
	owner->is_own |= libraries->has_selection && function->is_selected;
	owner->is_under_lines |= owner->is_own && source.count;
	owner->entry = owner->is_own ? ROOT_PATH : caller.is_own ? index : caller.entry;
	return *owner;
}

uint32_t libraries_entry(struct libraries *libraries, uint32_t path)
{
	return owner_of(libraries, path).entry;
}
