/* Lists a function and all that was inlined into it, in one walk over its DIEs. */
#include <dwarf.h>

#include "decoder/image/dwarf/dies.h"

struct walk {
	struct image *image;
	struct function_die function;
	struct source_copies *out;
	bool has_scopes; /* in the names of copies */
	uint32_t count;	 /* of the copies so far */
};

/* gcc gives a lambda no place in the source, but it does give one to the type of its `this`. */
static Dwarf_Die declaration_of(Dwarf_Die die)
{
	if (dwarf_hasattr_integrate(&die, DW_AT_decl_line) ||
	    !die_follow(&die, DW_AT_object_pointer))
		return die;
	for (unsigned i = 0; i < MAX_NESTING && !dwarf_hasattr_integrate(&die, DW_AT_decl_line);
	     i++)
		if (!die_follow(&die, DW_AT_type))
			break;
	return die;
}

/* The number is an index into the files of its own unit, which after LTO is another. */
static const char *file_of(struct walk *walk, Dwarf_Die *declaration)
{
	Dwarf_Die unit = walk->function.unit;
	Dwarf_Attribute number;

	if (!dwarf_attr_integrate(declaration, DW_AT_decl_file, &number) ||
	    (!walk->function.split &&
	     !dwarf_cu_die(number.cu, &unit, NULL, NULL, NULL, NULL, NULL, NULL)))
		return NULL;
	return unit_file(walk->image->debug_info, &unit, die_number(declaration, DW_AT_decl_file));
}

static void add_range(struct walk *walk, struct source_copy copy, uint64_t start, uint64_t end)
{
	if (start > end || !image_address_to_offset(walk->image, start, &copy.start))
		return;
	copy.end = copy.start + (end - start);
	(void)vector_push(walk->out, copy);
}

/* False if it has no place in the code. */
static bool add_copy(struct walk *walk, Dwarf_Die *die, const char *caller, uint32_t depth)
{
	Dwarf_Die declaration = declaration_of(*die);
	struct source_copy copy = { die_linkage_name(die),
				    file_of(walk, &declaration),
				    die_number(&declaration, DW_AT_decl_line),
				    walk->count++,
				    depth,
				    die_number(die, DW_AT_call_line) };
	size_t before = walk->out->count;
	struct range_walk ranges = { walk->function.split, die };
	bool has_range = range_walk_next(&ranges);
	uint64_t entry = ranges.start;

	copy.is_own_part = copy.linkage_name == caller && copy.call_line == copy.line;
	if (walk->has_scopes)
		copy.linkage_name = die_scoped_name(walk->image->debug_info, *die);
	if (depth)
		copy.call_file = unit_file(walk->image->debug_info, &walk->function.unit,
					   die_number(die, DW_AT_call_file));
	if ((!die_address(walk->function.split, die, DW_AT_entry_pc, &entry) && !has_range) ||
	    !image_address_to_offset(walk->image, entry, &copy.entry))
		return false;
	if (!has_range)
		add_range(walk, copy, entry, entry);
	for (; has_range; has_range = range_walk_next(&ranges))
		add_range(walk, copy, ranges.start, ranges.end);
	return walk->out->count > before;
}

/* `depth` counts copies, and `nesting` the blocks between them too. */
static void add_inlined(struct walk *walk, Dwarf_Die *parent, const char *caller, uint32_t depth,
			unsigned nesting)
{
	Dwarf_Die die;

	if (nesting == MAX_NESTING || dwarf_child(parent, &die) != 0)
		return;
	do {
		int tag = dwarf_tag(&die);

		if (tag == DW_TAG_inlined_subroutine && add_copy(walk, &die, caller, depth))
			add_inlined(walk, &die, die_linkage_name(&die), depth + 1, nesting + 1);
		else if (tag != DW_TAG_subprogram)
			add_inlined(walk, &die, caller, depth, nesting + 1);
	} while (dwarf_siblingof(&die, &die) == 0);
}

void function_add_copies(struct image *image, const struct function_die *function, bool has_scopes,
			 struct source_copies *copies)
{
	struct walk walk = { image, *function, copies, has_scopes };
	Dwarf_Die *die = &walk.function.die;

	add_copy(&walk, die, NULL, 0);
	add_inlined(&walk, die, die_linkage_name(die), 1, 0);
}

struct copies_request {
	uint64_t offset;
	struct source_copies *copies;
};

static void find_copies(struct image *image, void *context)
{
	const struct copies_request *request = context;
	struct function_die function;
	uint64_t address;

	if (image_offset_to_address(image, request->offset, &address) &&
	    function_die_at(image, address, &function))
		function_add_copies(image, &function, false, request->copies);
}

bool image_source_copies(struct image *image, uint64_t offset, struct source_copies *copies)
{
	copies->count = 0;
	return debug_info_use(image, find_copies, &(struct copies_request){ offset, copies });
}
