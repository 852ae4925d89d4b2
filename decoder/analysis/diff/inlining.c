#include "decoder/analysis/diff/inlining.h"

#include "base/cleanup.h"
#include "decoder/analysis/diff/names.h"
#include "decoder/image/dwarf/source.h"
#include "decoder/image/symbols/symbol.h"

void inlining_deinit(struct inlining *inlining)
{
	map_for_each(entry, &inlining->known)
		copy_counts_deinit(&entry->value);
	copies_by_function_deinit(&inlining->known);
	arena_deinit(&inlining->strings);
}

static void source_copies_deinit(struct source_copies *copies)
{
	vector_deinit(copies);
}

/* The function itself has an entry too, so that the map is empty only without DWARF. */
static bool count_copies(struct copy_counts *counts, const struct function *function,
			 struct arena *strings)
{
	AUTO(source_copies_deinit) struct source_copies copies = { 0 };

	if (!image_source_copies(function->image, function->entry, &copies))
		return false;
	vector_for_each(copy, &copies) {
		if (!copy->linkage_name || (copy > copies.items && copy[-1].number == copy->number))
			continue;

		AUTO_FREE char *plain = symbol_demangle(copy->linkage_name);
		const char *name = unqualified_name(strings, plain ?: copy->linkage_name);
		unsigned *count = name ? copy_counts_insert(counts, name) : NULL;

		if (!count)
			return false;
		*count += copy->number && !copy->is_own_part;
	}
	return true;
}

int inlining_count(struct inlining *inlining, const struct function *caller, const char *callee)
{
	if (!caller)
		return COPIES_UNKNOWN;

	size_t before = inlining->known.entries.count;
	struct copy_counts *counts = copies_by_function_insert(&inlining->known, (uintptr_t)caller);
	const char *name = unqualified_name(&inlining->strings, callee);

	inlining->failed |= !counts || !name ||
			    (inlining->known.entries.count > before &&
			     !count_copies(counts, caller, &inlining->strings));
	if (inlining->failed || !counts->entries.count)
		return COPIES_UNKNOWN;

	const unsigned *count = copy_counts_find(counts, name);

	return count ? (int)*count : 0;
}
