#include "decoder/image/dwarf/own_functions.h"

#include "base/string.h"
#include "decoder/image/dwarf/inlined.h"

void own_functions_deinit(struct own_functions *own)
{
	own_answers_deinit(&own->known);
}

bool name_is_reserved(const char *name)
{
	static const char *const prefixes[] = { "_", "std::", "core::", "alloc::", "hashbrown::" };

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
		if (starts_with(name + (*name == '<'), prefixes[i]))
			return true;
	return false;
}

static bool is_own(const struct own_sources *sources, const struct function *function)
{
	if (function->kind == FUNCTION_PLT || function->kind == FUNCTION_UNKNOWN)
		return false;

	const char *file = function_declaration(function).file;

	if (file)
		return source_is_own(sources, function->image, file);
	if (sources->folders.count || !image_may_be_own(function->image) ||
	    image_is_installed_program(function->image) ||
	    name_is_reserved(function_name(function)))
		return false;

	/* In a program that has debug information, what has none is from a static library. */
	const struct function *main = image_find_function(function->image, "main");

	if (function == main && image_find_function(function->image, "rust_eh_personality"))
		return false; /* rustc wrote it, to start its runtime */
	return !main || !function_declaration(main).file;
}

bool own_functions_judge(struct own_functions *own, const struct function *function)
{
	if (!function)
		return false;

	bool *known = own_answers_find(&own->known, (uintptr_t)function);

	if (!known && (known = own_answers_insert(&own->known, (uintptr_t)function)))
		*known = is_own(own->sources, function);
	if (!known)
		image_note_no_memory(function->image);
	return known && *known;
}
