#include "decoder/image/split_unit.h"

#include <dwarf.h>
#include <inttypes.h>

#include "base/leb128.h"
#include "decoder/image/companions.h"
#include "decoder/image/files.h"

bool unit_is_skeleton(Dwarf_Die *unit)
{
	uint8_t type;

	return dwarf_cu_info(unit->cu, NULL, &type, NULL, NULL, NULL, NULL, NULL) == 0 &&
	       type == DW_UT_skeleton;
}

/* libdw has decompressed it by now. */
static struct cursor section_of(Dwarf *dwarf, const char *name)
{
	struct elf_file file = { .elf = dwarf_getelf(dwarf) };
	Elf_Data *data = elf_getdata(elf_section_named(&file, name).handle, NULL);
	bool big_endian = elf_getident(file.elf, NULL)[EI_DATA] == ELFDATA2MSB;
	struct bytes bytes = { 0 };

	if (data && data->d_buf)
		bytes = (struct bytes){ data->d_buf, data->d_size };
	return cursor_over(bytes, big_endian != HOST_IS_BIG_ENDIAN);
}

/* An attribute by its name in DWARF 5, or in the GNU extension that came before. */
static Dwarf_Attribute *either(Dwarf_Die *die, unsigned name, unsigned gnu_name,
			       Dwarf_Attribute *attribute)
{
	return dwarf_attr(die, name, attribute) ? attribute : dwarf_attr(die, gnu_name, attribute);
}

/* The skeleton's share of a section, which starts where the attribute says. */
static struct cursor share_of(Dwarf_Die *skeleton, const char *section, Dwarf_Attribute *base)
{
	struct cursor c = section_of(dwarf_cu_getdwarf(skeleton->cu), section);
	Dwarf_Word offset;

	if (dwarf_formudata(base, &offset) == 0)
		cursor_skip(&c, offset);
	return c;
}

static bool open_candidate(struct split_unit *split, const struct locator *locator,
			   const char *path, uint64_t wanted)
{
	struct error ignored;
	Dwarf_CU *unit = NULL;
	uint8_t type;
	uint64_t id;

	/* No real one has such a link, which libdw would follow to anywhere on this machine. */
	if (files_open_elf(locator, path, &split->file, &ignored) &&
	    !elf_section_named(&split->file, ".gnu_debugaltlink").handle)
		split->dwarf = dwarf_begin_elf(split->file.elf, DWARF_C_READ, NULL);
	while (split->dwarf &&
	       dwarf_get_units(split->dwarf, unit, &unit, NULL, &type, &split->die, NULL) == 0)
		if (type == DW_UT_split_compile &&
		    dwarf_cu_info(unit, &split->version, NULL, NULL, NULL, &id,
				  &split->address_size, &split->offset_size) == 0 &&
		    id == wanted && split->address_size)
			return true;
	split_unit_deinit(split);
	return false;
}

static void find_tables(struct split_unit *split, Dwarf_Die *skeleton)
{
	Dwarf_Attribute base;

	split->entries = section_of(split->dwarf, ".debug_info.dwo");
	split->addresses = share_of(skeleton, ".debug_addr",
				    either(skeleton, DW_AT_addr_base, DW_AT_GNU_addr_base, &base));
	split->range_lists = split->version < 5
				     ? share_of(skeleton, ".debug_ranges",
						dwarf_attr(skeleton, DW_AT_GNU_ranges_base, &base))
				     : section_of(split->dwarf, ".debug_rnglists.dwo");
	dwarf_formaddr(dwarf_attr(skeleton, DW_AT_low_pc, &base), &split->base_address);
}

void split_unit_init(struct split_unit *split, Dwarf_Die *skeleton, struct search *search,
		     const char *owner)
{
	Dwarf_Attribute attribute;
	const char *folder = dwarf_formstring(dwarf_attr(skeleton, DW_AT_comp_dir, &attribute));
	const char *name =
		dwarf_formstring(either(skeleton, DW_AT_dwo_name, DW_AT_GNU_dwo_name, &attribute));
	uint64_t id = 0;

	dwarf_cu_info(skeleton->cu, NULL, NULL, NULL, NULL, &id, NULL, NULL);
	*split = (struct split_unit){ search_printf(search, "%016" PRIx64, id), name ? name : "" };
	search_add_split(search, split->id, split->name, folder, owner);
	vector_for_each(path, &search->candidates)
		if (!split->path && open_candidate(split, search->locator, *path, id))
			split->path = *path;
	search->candidates.count = 0;
	if (split->path)
		find_tables(split, skeleton);
}

void split_unit_deinit(struct split_unit *split)
{
	dwarf_end(split->dwarf);
	split->dwarf = NULL;
	elf_file_deinit(&split->file);
}

static uint64_t read_sized(struct cursor *c, unsigned size)
{
	return size == 8 ? cursor_u64(c) : cursor_u32(c);
}

/* 0, which stands for discarded code, if there is none. */
static uint64_t address_at(const struct split_unit *split, uint64_t index)
{
	struct cursor c = split->addresses;

	cursor_array(&c, index, split->address_size);
	return read_sized(&c, split->address_size);
}

/* The offset or index as it is stored: libdw would check it against sections that it lacks. */
static uint64_t stored_value(const struct split_unit *split, const Dwarf_Attribute *attribute)
{
	struct cursor c = split->entries;

	cursor_skip(&c, (uintptr_t)attribute->valp - (uintptr_t)c.at);
	switch (attribute->form) {
	case DW_FORM_sec_offset:
		return read_sized(&c, split->offset_size);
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
		value = read_sized(&offsets, split->offset_size);
	}
	cursor_skip(&list, value);
	return list;
}

static bool next_in_dwarf_4(struct range_walk *walk)
{
	unsigned size = walk->split->address_size;

	for (;;) {
		uint64_t start = read_sized(&walk->list, size), end = read_sized(&walk->list, size);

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

static bool only_range(struct range_walk *walk)
{
	Dwarf_Attribute low, high;
	Dwarf_Word size;

	if (!dwarf_attr(walk->die, DW_AT_low_pc, &low) ||
	    dwarf_formudata(dwarf_attr(walk->die, DW_AT_high_pc, &high), &size) != 0)
		return false;
	walk->start = address_at(walk->split, stored_value(walk->split, &low));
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
