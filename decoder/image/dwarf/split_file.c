#include "decoder/image/dwarf/split_file.h"

#include <dwarf.h>

#include "decoder/image/dwarf/debug_info.h"
#include "decoder/image/dwarf/debug_sections.h"
#include "decoder/image/find/files.h"

static void destroy(struct split_file *file)
{
	split_dies_deinit(&file->units);
	dwarf_end(file->dwarf);
	elf_file_deinit(&file->elf);
	free(file);
}

static void read_units(struct split_file *file)
{
	Dwarf_CU *unit = NULL;
	Dwarf_Die die, *known;
	uint8_t type, address_size;
	uint64_t id;

	file->is_damaged = !debug_sections_prepare(&file->elf, DEBUG_SPLIT);
	file->index = debug_section_cursor(&file->elf, "cu_index");
	if (file->is_damaged || (cursor_left(&file->index) && !LIBDW_READS_PACKAGES))
		return;
	file->dwarf = debug_info_begin_dwarf(&file->elf);
	while (debug_info_next_unit(file->dwarf, &unit, &type, &die)) {
		if (type != DW_UT_split_compile ||
		    dwarf_cu_info(unit, NULL, NULL, NULL, NULL, &id, &address_size, NULL) != 0 ||
		    !address_size)
			continue;
		if ((known = split_dies_insert(&file->units, id)))
			*known = die;
	}
	file->is_damaged = !file->units.entries.count;
}

const struct split_file *split_files_open(struct split_files *files,
					  const struct search_path *search_path, const char *path)
{
	struct split_file **known = split_file_map_find(&files->by_path, path);
	struct elf_file elf;
	struct error ignored;

	if (known)
		return *known;
	if (!files_open_elf(search_path, path, &elf, &ignored))
		return NULL;

	struct split_file *file = calloc(1, sizeof(*file));

	if (!file || !(known = split_file_map_insert(&files->by_path, path))) {
		elf_file_deinit(&elf);
		free(file);
		return NULL;
	}
	file->elf = elf;
	*known = file;
	read_units(file);
	return file;
}

void split_files_deinit(struct split_files *files)
{
	map_for_each(entry, &files->by_path)
		destroy(entry->value);
	split_file_map_deinit(&files->by_path);
}

bool split_file_has_unit(const struct split_file *file, uint64_t id)
{
	uint64_t stored = file->index.swapped ? __builtin_bswap64(id) : id;

	if (file->dwarf)
		return split_dies_find(&file->units, id);
	return file->index.left &&
	       memmem(file->index.at, file->index.left, &stored, sizeof(stored));
}

struct cursor split_file_range_lists(const struct split_file *file, Dwarf_Die *unit)
{
	struct cursor lists = debug_section_cursor(&file->elf, "rnglists.dwo");
	Dwarf_Off start = 0;

#if LIBDW_READS_PACKAGES
	dwarf_cu_dwp_section_info(unit->cu, DW_SECT_RNGLISTS, &start, NULL);
#endif
	cursor_skip(&lists, start);
	return lists;
}
