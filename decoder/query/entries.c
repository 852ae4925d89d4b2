#include "decoder/query/entries.h"

#include "base/cleanup.h"
#include "decoder/query/function_search.h"

enum { MOST_NAMED = 16 };

struct found_entries {
	const struct function *functions[MOST_NAMED];
	uint64_t addresses[MOST_NAMED];
	size_t count;
};

static void search_mapping(struct found_entries *found, struct name_matcher *matcher,
			   const struct mapping *mapping)
{
	size_t count;
	const struct function *functions = image_functions(mapping->image, &count);

	for (const struct function *each = functions; each < functions + count; each++) {
		uint64_t address = mapping->start + each->entry - mapping->pgoff;

		if (each->kind != FUNCTION_SYMBOL || each->start != each->entry ||
		    !mapping_holds(mapping, address) || !name_matcher_selects(matcher, each) ||
		    function_part_suffix(each) || found->count == MOST_NAMED)
			continue;
		found->functions[found->count] = each;
		found->addresses[found->count++] = address;
	}
}

bool query_find_entries(const struct query *query, const char *name, uint64_t *addresses,
			size_t most, size_t *count, struct error *err)
{
	AUTO(function_search_deinit) struct function_search search;
	struct found_entries found = { 0 };
	size_t mapping_count;
	const struct mapping *const *mappings =
		machine_mappings(session_machine(query->session), &mapping_count);

	if (!function_search_init(&search, query, name, NULL, err))
		return false;
	for (size_t i = 0; i < mapping_count; i++)
		if (mappings[i]->executable && image_kind(mappings[i]->image) == IMAGE_ELF)
			search_mapping(&found, search.matcher, mappings[i]);
	if (!found.count) {
		explain_missing_function(query, name, err);
		return false;
	}
	if (found.count > most) {
		explain_several_functions(found.functions, found.count, err);
		return false;
	}
	*count = found.count;
	memcpy(addresses, found.addresses, found.count * sizeof(*addresses));
	return true;
}
