/* A function that has both a body and inlined copies gives them one abstract origin. */
#include <dwarf.h>

#include "decoder/image/dwarf/dies.h"

/* NULL if it has none. That of a clone can have another in turn. */
static const void *origin_of(Dwarf_Die die)
{
	const void *origin = NULL;

	for (unsigned i = 0; i < MAX_NESTING && dwarf_hasattr(&die, DW_AT_abstract_origin) &&
			     die_follow(&die, DW_AT_abstract_origin);
	     i++)
		origin = die.addr;
	return origin;
}

/* Copies within the function's own body, or within a clone of that, do not count. */
static bool has_copy(Dwarf_Die *parent, const void *origin, unsigned nesting)
{
	Dwarf_Die die;

	if (nesting == MAX_NESTING || dwarf_child(parent, &die) != 0)
		return false;
	do {
		int tag = dwarf_tag(&die);
		bool is_it = (tag == DW_TAG_inlined_subroutine || tag == DW_TAG_subprogram) &&
			     origin_of(die) == origin;

		if (is_it ? tag == DW_TAG_inlined_subroutine : has_copy(&die, origin, nesting + 1))
			return true;
	} while (dwarf_siblingof(&die, &die) == 0);
	return false;
}

struct request {
	uint64_t offset;
	bool is_inlined;
};

static void find_copy(struct image *image, void *context)
{
	struct request *request = context;
	struct function_die function;
	uint64_t address;
	Dwarf_Die unit;

	if (!image_offset_to_address(image, request->offset, &address) ||
	    !function_die_at(image, address, &function))
		return;

	const void *origin = origin_of(function.die);

	request->is_inlined = origin && dwarf_diecu(&function.die, &unit, NULL, NULL) &&
			      has_copy(&unit, origin, 0);
}

bool function_is_also_inlined(const struct function *function)
{
	struct request request = { function->entry };

	return debug_info_use(function->image, find_copy, &request) && request.is_inlined;
}
