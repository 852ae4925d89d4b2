/*
 * Units and functions are indexed here, since libdw 0.188 finds a unit only through .debug_aranges,
 * which clang does not write, and walks a whole unit for each address.
 */
#include <dwarf.h>

#include "base/cleanup.h"
#include "decoder/image/dwarf/dies.h"

enum { ATTRIBUTE_GNU_DISCRIMINATOR = 0x2136 }; /* which dwarf.h lacks */

static int compare_ranges(const void *a, const void *b)
{
	return COMPARE(((const struct die_range *)a)->start, ((const struct die_range *)b)->start);
}

static struct die_range *find_range(const struct die_ranges *ranges, uint64_t address)
{
	size_t after = PARTITION_POINT(i, ranges->count, ranges->items[i].start <= address);

	return after && address < ranges->items[after - 1].end ? &ranges->items[after - 1] : NULL;
}

/* Linkers leave the DWARF of code that they discard at address 0 or 1. */
static bool is_discarded(uint64_t address)
{
	return address <= 1;
}

/* Here and below, `split` is the split unit that the DIE is in, or NULL. */
static void add_ranges(const struct split_unit *split, Dwarf_Die *die, struct die_ranges *out)
{
	for (struct range_walk walk = { split, die }; range_walk_next(&walk);)
		if (!is_discarded(walk.start) && walk.start < walk.end &&
		    !vector_push(out, (struct die_range){ walk.start, walk.end, *die }))
			return;
}

static bool covers(const struct split_unit *split, Dwarf_Die *die, uint64_t address)
{
	for (struct range_walk walk = { split, die }; range_walk_next(&walk);)
		if (address >= walk.start && address < walk.end)
			return true;
	return false;
}

static const struct die_ranges *units_of(struct image *image)
{
	struct debug_info *info = image->debug_info;
	Dwarf *dwarf = debug_info_dwarf(image);
	Dwarf_CU *unit = NULL;
	Dwarf_Die die;

	if (info->has_units)
		return &info->units;
	info->has_units = true;
	while (debug_info_next_unit(dwarf, &unit, NULL, &die))
		add_ranges(NULL, &die, &info->units);
	vector_sort(&info->units, compare_ranges);
	return &info->units;
}

static void add_functions(const struct split_unit *split, Dwarf_Die *parent, unsigned depth,
			  struct die_ranges *out)
{
	Dwarf_Die die;

	if (depth == MAX_NESTING || dwarf_child(parent, &die) != 0)
		return;
	do {
		if (dwarf_tag(&die) == DW_TAG_subprogram)
			add_ranges(split, &die, out);
		add_functions(split, &die, depth + 1, out);
	} while (dwarf_siblingof(&die, &die) == 0);
}

static struct die_range *find_function(struct image *image, const struct split_unit *split,
				       Dwarf_Die *unit, uint64_t address)
{
	struct unit_functions *all = &image->debug_info->functions;
	struct die_ranges *functions = unit_functions_find(all, dwarf_dieoffset(unit));

	if (functions)
		return find_range(functions, address);
	functions = unit_functions_insert(all, dwarf_dieoffset(unit));
	if (!functions)
		return NULL;

	Dwarf_Die root = split ? split->die : *unit;

	if (!image->debug_info->has_lines_alone)
		add_functions(split, &root, 0, functions);
	vector_sort(functions, compare_ranges);
	return find_range(functions, address);
}

static const char *string_attribute(Dwarf_Die *die, unsigned name)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

uint32_t die_number(Dwarf_Die *die, unsigned name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word value;

	return dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &value) == 0
		       ? (uint32_t)value
		       : 0;
}

/* `name` comes from the line table of `unit`. */
static const char *full_path(struct debug_info *info, Dwarf_Die *unit, const char *name)
{
	if (!name || *name == '/')
		return name;

	const char **path = derived_names_insert(&info->paths, (uintptr_t)name);

	if (path && !*path) {
		const char *folder = string_attribute(unit, DW_AT_comp_dir);
		size_t length = folder ? strlen(folder) : 0;

		/* libdw has put a relative folder in front of the files that lie in it. */
		if (length && (strncmp(name, folder, length) != 0 || name[length] != '/'))
			*path = arena_printf(&info->arena, "%s/%s", folder, name);
		else
			*path = name;
	}
	return path && *path ? *path : name;
}

/* Moves `die` to the call inlined in it, through any blocks, that covers `address`. */
static bool enter_inlined(const struct split_unit *split, Dwarf_Die *die, uint64_t address,
			  unsigned depth)
{
	Dwarf_Die child;

	if (depth == MAX_NESTING || dwarf_child(die, &child) != 0)
		return false;
	do {
		int tag = dwarf_tag(&child);
		Dwarf_Die inner = child;

		if (tag == DW_TAG_inlined_subroutine
			    ? covers(split, &child, address)
			    : tag != DW_TAG_subprogram &&
				      enter_inlined(split, &inner, address, depth + 1)) {
			*die = inner;
			return true;
		}
	} while (dwarf_siblingof(&child, &child) == 0);
	return false;
}

const char *die_linkage_name(Dwarf_Die *die)
{
	const char *name = string_attribute(die, DW_AT_linkage_name);

	if (!name)
		name = string_attribute(die, DW_AT_MIPS_linkage_name);
	return name ? name : string_attribute(die, DW_AT_name);
}

static const char *demangled(struct debug_info *info, const char *name)
{
	const char **known = derived_names_insert(&info->demangled, (uintptr_t)name);

	if (known && !*known) {
		AUTO_FREE char *plain = symbol_demangle(name);

		*known = plain ? arena_strdup(&info->arena, plain) : name;
	}
	return known && *known ? *known : name;
}

static void name_frame(struct debug_info *info, Dwarf_Die *die, struct source_frame *frame)
{
	frame->linkage_name = die_linkage_name(die);
	frame->function = frame->linkage_name ? demangled(info, frame->linkage_name) : NULL;
	frame->function_line = die_number(die, DW_AT_decl_line);
}

/* A unit's line table, which libdw has sorted by address. */
struct line_table {
	Dwarf_Lines *lines;
	size_t count;
};

static struct line_table line_table_of(Dwarf_Die *unit)
{
	struct line_table table;
	Dwarf_CU *owner = unit->cu;
	Dwarf_Off next;

	/* The first fails for a skeleton that libdw overlooks: see unit_is_skeleton(). */
	if (dwarf_getsrclines(unit, &table.lines, &table.count) != 0 &&
	    (!dwarf_hasattr(unit, DW_AT_stmt_list) ||
	     dwarf_next_lines(dwarf_cu_getdwarf(owner), die_number(unit, DW_AT_stmt_list), &next,
			      &owner, NULL, NULL, &table.lines, &table.count) != 0))
		table.count = 0;
	return table;
}

static size_t lines_before(struct line_table table, uint64_t address)
{
	Dwarf_Addr start;

	return PARTITION_POINT(i, table.count,
			       dwarf_lineaddr(dwarf_onesrcline(table.lines, i), &start) == 0 &&
				       start < address);
}

static Dwarf_Line *find_line(Dwarf_Die *unit, uint64_t address)
{
	struct line_table table = line_table_of(unit);
	size_t after = lines_before(table, address + 1);
	Dwarf_Line *line = after ? dwarf_onesrcline(table.lines, after - 1) : NULL;
	bool ends_sequence;

	return line && dwarf_lineendsequence(line, &ends_sequence) == 0 && !ends_sequence ? line
											  : NULL;
}

static void place_at_line(struct debug_info *info, Dwarf_Die *unit, Dwarf_Line *line,
			  struct source_frame *frame)
{
	int number = 0, column = 0;

	if (!line)
		return;
	dwarf_lineno(line, &number);
	dwarf_linecol(line, &column);
	dwarf_linediscriminator(line, &frame->discriminator);
	frame->file = full_path(info, unit, dwarf_linesrc(line, NULL, NULL));
	frame->line = (uint32_t)number;
	frame->column = (uint32_t)column;
}

const char *unit_file(struct debug_info *info, Dwarf_Die *unit, uint32_t number)
{
	Dwarf_Files *files;

	if (dwarf_getsrcfiles(unit, &files, NULL) != 0)
		return NULL;
	return full_path(info, unit, dwarf_filesrc(files, number, NULL, NULL));
}

static void place_at_call(struct debug_info *info, Dwarf_Die *unit, Dwarf_Die *call,
			  struct source_frame *frame)
{
	frame->file = unit_file(info, unit, die_number(call, DW_AT_call_file));
	frame->line = die_number(call, DW_AT_call_line);
	frame->column = die_number(call, DW_AT_call_column);
	frame->discriminator = die_number(call, ATTRIBUTE_GNU_DISCRIMINATOR);
}

bool function_die_at(struct image *image, uint64_t address, struct function_die *found)
{
	struct die_range *unit = find_range(units_of(image), address);

	if (!unit)
		return false;

	const struct split_unit *split = debug_info_split_unit(image, &unit->die);

	if (split && split->status != SPLIT_READ)
		split = NULL;
	*found = (struct function_die){ unit->die, split };

	struct die_range *function = find_function(image, split, &unit->die, address);

	if (function)
		found->die = function->die;
	return function;
}

static struct source_location locate_in_dwarf(struct image *image, uint64_t address)
{
	struct debug_info *info = image->debug_info;
	struct function_die at = { 0 };
	Dwarf_Die chain[MAX_NESTING]; /* the outermost first */
	size_t depth = 0;

	if (function_die_at(image, address, &at))
		do
			chain[depth++] = at.die;
		while (depth < MAX_NESTING && enter_inlined(at.split, &at.die, address, 0));

	Dwarf_Line *line = at.unit.cu ? find_line(&at.unit, address) : NULL;
	size_t count = depth ? depth : line != NULL;
	struct source_frame *frames =
		count ? arena_alloc(&info->arena, count, sizeof(*frames)) : NULL;

	if (!frames)
		return (struct source_location){ 0 };
	place_at_line(info, &at.unit, line, &frames[0]);
	for (size_t i = 0; i < depth; i++) {
		name_frame(info, &chain[depth - 1 - i], &frames[i]);
		if (i)
			place_at_call(info, &at.unit, &chain[depth - i], &frames[i]);
	}
	return (struct source_location){ frames, count };
}

/* The rows from another source than DWARF. */
static const struct source_rows *other_rows_of(struct image *image)
{
	struct debug_info *info = image->debug_info;

	if (info->has_other_rows)
		return &info->other_rows;
	if (image_kind(image) == IMAGE_JITDUMP)
		jit_index_add_rows(debug_info_jit(image), &info->other_rows);
	else
		go_table_add_rows(debug_info_go(image), &info->other_rows);
	info->has_other_rows = true;
	return &info->other_rows;
}

static struct source_location locate_elsewhere(struct image *image, uint64_t offset)
{
	const struct source_rows *rows = other_rows_of(image);
	size_t i = PARTITION_POINT(k, rows->count, rows->items[k].end <= offset);
	struct source_frame *frame = NULL;

	if (i < rows->count && rows->items[i].start <= offset &&
	    (frame = ARENA_NEW(&image->debug_info->arena, struct source_frame)))
		*frame = (struct source_frame){ .file = rows->items[i].file,
						.line = rows->items[i].line };
	return (struct source_location){ frame, frame != NULL };
}

static struct source_location locate(struct image *image, uint64_t offset)
{
	struct source_location location = { 0 };
	uint64_t address;

	image->debug_info->has_read_lines = true;
	if (image_offset_to_address(image, offset, &address))
		location = locate_in_dwarf(image, address);
	return location.count ? location : locate_elsewhere(image, offset);
}

static void find_any(struct image *image, void *has_any)
{
	image->debug_info->has_read_lines = true;
	*(bool *)has_any = units_of(image)->count || other_rows_of(image)->count;
}

bool image_has_lines(struct image *image)
{
	bool has_any = false;

	debug_info_use(image, find_any, &has_any);
	return has_any;
}

struct location_request {
	uint64_t offset;
	struct source_location location;
};

static void find_location(struct image *image, void *context)
{
	struct location_request *request = context;
	struct location_map *locations = &image->debug_info->locations;
	struct source_location *known = location_map_find(locations, request->offset);

	request->location = known ? *known : locate(image, request->offset);
	if (!known && request->location.count &&
	    (known = location_map_insert(locations, request->offset)))
		*known = request->location;
}

struct source_location image_source_at(struct image *image, uint64_t offset)
{
	struct location_request request = { offset };

	debug_info_use(image, find_location, &request);
	return request.location;
}

/* The rows that lie in one range of a unit. */
static bool add_rows(struct image *image, struct die_range *range)
{
	struct debug_info *info = image->debug_info;
	struct line_table table = line_table_of(&range->die);
	Dwarf_Addr start, end;

	for (size_t i = lines_before(table, range->start); i + 1 < table.count; i++) {
		Dwarf_Line *line = dwarf_onesrcline(table.lines, i);
		struct source_frame place = { 0 };
		struct source_row row;
		bool ends_sequence;

		dwarf_lineaddr(line, &start);
		dwarf_lineaddr(dwarf_onesrcline(table.lines, i + 1), &end);
		dwarf_lineendsequence(line, &ends_sequence);
		dwarf_linebeginstatement(line, &row.is_statement);
		if (start >= range->end)
			break;
		place_at_line(info, &range->die, line, &place);
		if (ends_sequence || !place.file ||
		    !image_address_to_offset(image, start, &row.start))
			continue;
		row.end = row.start + (MIN(end, range->end) - start);
		row.file = place.file;
		row.line = place.line;
		if (!vector_push(&info->rows, row))
			return false;
	}
	return true;
}

static void read_rows(struct image *image)
{
	uint64_t done = 0;

	/* Several units can claim the one copy of an inline function that the linker kept. */
	vector_for_each(range, units_of(image)) {
		struct die_range rest = { MAX(range->start, done), range->end, range->die };

		if (rest.start < rest.end && !add_rows(image, &rest))
			return;
		done = MAX(done, range->end);
	}
}

static void find_rows(struct image *image, void *rows)
{
	struct debug_info *info = image->debug_info;

	if (!info->has_rows)
		read_rows(image);
	info->has_rows = info->has_read_lines = true;
	*(struct source_rows *)rows = units_of(image)->count ? info->rows : *other_rows_of(image);
}

const struct source_row *image_source_rows(struct image *image, size_t *count)
{
	struct source_rows rows = { 0 };

	debug_info_use(image, find_rows, &rows);
	*count = rows.count;
	return rows.items;
}
