#include "decoder/image/dwarf/split_unit.h"

#include <dwarf.h>
#include <inttypes.h>

#include "base/leb128.h"
#include "decoder/image/dwarf/debug_info.h"
#include "decoder/image/dwarf/debug_sections.h"

bool unit_is_skeleton(Dwarf_Die *unit)
{
	uint8_t type;

	/* In DWARF 4, libdw overlooks a skeleton with children, as from -fsplit-dwarf-inlining. */
	return dwarf_hasattr(unit, DW_AT_GNU_dwo_id) ||
	       (dwarf_cu_info(unit->cu, NULL, &type, NULL, NULL, NULL, NULL, NULL) == 0 &&
		type == DW_UT_skeleton);
}

/* An attribute by its name in DWARF 5, or in the GNU extension that came before. */
static Dwarf_Attribute *either(Dwarf_Die *die, unsigned name, unsigned gnu_name,
			       Dwarf_Attribute *attribute)
{
	return dwarf_attr(die, name, attribute) ? attribute : dwarf_attr(die, gnu_name, attribute);
}

/* The skeleton's share of a section, which starts where the attribute says. */
static struct cursor share_of(const struct elf_file *file, const char *section,
			      Dwarf_Attribute *base)
{
	struct cursor c = debug_section_cursor(file, section);
	Dwarf_Word offset;

	if (dwarf_formudata(base, &offset) == 0)
		cursor_skip(&c, offset);
	return c;
}

static enum split_status status_of(const struct split_file *file, uint64_t id)
{
	if (!file)
		return SPLIT_MISSING;
	if (file->is_damaged)
		return SPLIT_DAMAGED;
	if (!split_file_has_unit(file, id))
		return SPLIT_DIFFERENT;
	return file->dwarf ? SPLIT_READ : SPLIT_PACKAGED;
}

/* `owner` has the skeleton. */
static void find_tables(struct split_unit *split, Dwarf_Die *skeleton, const struct elf_file *owner)
{
	Dwarf_Attribute base;

	dwarf_cu_info(split->die.cu, &split->version, NULL, NULL, NULL, NULL, &split->address_size,
		      &split->offset_size);
	split->entries = debug_section_cursor(&split->file->elf, "info.dwo");
	split->addresses = share_of(owner, "addr",
				    either(skeleton, DW_AT_addr_base, DW_AT_GNU_addr_base, &base));
	split->range_lists = split->version < 5
				     ? share_of(owner, "ranges",
						dwarf_attr(skeleton, DW_AT_GNU_ranges_base, &base))
				     : split_file_range_lists(split->file, &split->die);
	dwarf_formaddr(dwarf_attr(skeleton, DW_AT_low_pc, &base), &split->base_address);
}

void split_unit_init(struct split_unit *split, Dwarf_Die *skeleton, struct image *image)
{
	struct debug_info *info = image->debug_info;
	struct search *search = &info->split_search;
	Dwarf_Attribute attribute;
	const char *folder = dwarf_formstring(dwarf_attr(skeleton, DW_AT_comp_dir, &attribute));
	const char *name =
		dwarf_formstring(either(skeleton, DW_AT_dwo_name, DW_AT_GNU_dwo_name, &attribute));
	uint64_t id = 0;

	if (dwarf_formudata(dwarf_attr(skeleton, DW_AT_GNU_dwo_id, &attribute), &id) != 0)
		dwarf_cu_info(skeleton->cu, NULL, NULL, NULL, NULL, &id, NULL, NULL);
	search_deinit(search);
	*search = (struct search){ image->search.search_path, &info->arena, "" };
	*split = (struct split_unit){ search_printf(search, "%016" PRIx64, id), name ? name : "" };
	search_add_split(search, split->id, split->name, folder, debug_info_owner(image));
	for (size_t i = 0; i < search->candidates.count && split->status != SPLIT_READ; i++) {
		const char *path = search->candidates.items[i];
		const struct split_file *file =
			split_files_open(&info->split_files, search->search_path, path);
		enum split_status status = status_of(file, id);

		if (status > split->status)
			*split = (struct split_unit){ split->id, split->name, status, path, file };
	}
	if (split->status == SPLIT_READ) {
		split->die = *split_dies_find(&split->file->units, id);
		find_tables(split, skeleton, &info->file);
	}
}

/* 0, which stands for discarded code, if there is none. */
static uint64_t address_at(const struct split_unit *split, uint64_t index)
{
	struct cursor c = split->addresses;

	cursor_array(&c, index, split->address_size);
	return cursor_word(&c, split->address_size);
}

/* The offset or index as it is stored: libdw would check it against sections that it lacks. */
static uint64_t stored_value(const struct split_unit *split, const Dwarf_Attribute *attribute)
{
	struct cursor c = split->entries;

	cursor_skip(&c, (uintptr_t)attribute->valp - (uintptr_t)c.at);
	switch (attribute->form) {
	case DW_FORM_sec_offset:
		return cursor_word(&c, split->offset_size);
	case DW_FORM_addrx1:
		return cursor_u8(&c);
	case DW_FORM_addrx2:
		return cursor_u16(&c);
	case DW_FORM_addrx4:
		return cursor_u32(&c);
	default:
		return cursor_uleb128(&c);
	}
}

static struct cursor list_of(const struct split_unit *split, const Dwarf_Attribute *ranges)
{
	uint64_t value = stored_value(split, ranges);
	struct cursor list = split->range_lists;

	if (ranges->form == DW_FORM_rnglistx) {
		cursor_skip(&list, split->offset_size == 8 ? 20 : 12); /* the table's header */

		struct cursor offsets = list;

		cursor_array(&offsets, value, split->offset_size);
		value = cursor_word(&offsets, split->offset_size);
	}
	cursor_skip(&list, value);
	return list;
}

static bool next_in_dwarf_4(struct range_walk *walk)
{
	unsigned size = walk->split->address_size;

	for (;;) {
		uint64_t start = cursor_word(&walk->list, size),
			 end = cursor_word(&walk->list, size);

		if (start != (size == 8 ? UINT64_MAX : UINT32_MAX)) {
			walk->start = walk->base + start;
			walk->end = walk->base + end;
			return start || end;
		}
		walk->base = end;
	}
}

/* A .dwo has no relocations, so only the kinds without an address in them occur. */
static bool next_in_dwarf_5(struct range_walk *walk)
{
	struct cursor *c = &walk->list;
	uint8_t kind;

	while ((kind = cursor_u8(c)) == DW_RLE_base_addressx)
		walk->base = address_at(walk->split, cursor_uleb128(c));

	uint64_t first = cursor_uleb128(c), second = cursor_uleb128(c);

	walk->start =
		kind == DW_RLE_offset_pair ? walk->base + first : address_at(walk->split, first);
	walk->end = kind == DW_RLE_offset_pair	 ? walk->base + second
		    : kind == DW_RLE_startx_endx ? address_at(walk->split, second)
						 : walk->start + second;
	return !cursor_overran(c) && (kind == DW_RLE_offset_pair || kind == DW_RLE_startx_endx ||
				      kind == DW_RLE_startx_length);
}

bool die_address(const struct split_unit *split, Dwarf_Die *die, unsigned name, uint64_t *address)
{
	Dwarf_Attribute attribute;

	if (!dwarf_attr(die, name, &attribute))
		return false;
	if (!split)
		return dwarf_formaddr(&attribute, address) == 0;
	*address = address_at(split, stored_value(split, &attribute));
	return true;
}

static bool only_range(struct range_walk *walk)
{
	Dwarf_Attribute high;
	Dwarf_Word size;

	if (!die_address(walk->split, walk->die, DW_AT_low_pc, &walk->start) ||
	    dwarf_formudata(dwarf_attr(walk->die, DW_AT_high_pc, &high), &size) != 0)
		return false;
	walk->end = walk->start + size;
	return true;
}

bool range_walk_next(struct range_walk *walk)
{
	const struct split_unit *split = walk->split;
	Dwarf_Attribute ranges;

	if (!split) {
		walk->position = dwarf_ranges(walk->die, walk->position, &walk->base, &walk->start,
					      &walk->end);
		return walk->position > 0;
	}
	if (!walk->position++) {
		if (!dwarf_attr(walk->die, DW_AT_ranges, &ranges))
			return only_range(walk);
		walk->list = list_of(split, &ranges);
		walk->base = split->base_address;
	}
	return split->version < 5 ? next_in_dwarf_4(walk) : next_in_dwarf_5(walk);
}
