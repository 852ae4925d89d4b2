#include "decoder/image/debug_info.h"

#include <elfutils/libdwelf.h>

#include "base/cleanup.h"
#include "decoder/image/cfi.h"
#include "decoder/image/companions.h"
#include "decoder/image/files.h"

struct debug_info *debug_info_lock(struct image *image)
{
	image_contents(image);
	pthread_mutex_lock(&image->dwarf_lock);
	if (!image->debug_info)
		image->debug_info = calloc(1, sizeof(*image->debug_info));
	if (image->debug_info)
		return image->debug_info;
	image->lacked_memory = true;
	debug_info_unlock(image);
	return NULL;
}

void debug_info_unlock(struct image *image)
{
	pthread_mutex_unlock(&image->dwarf_lock);
}

void debug_info_destroy(struct debug_info *info)
{
	if (!info)
		return;
	map_for_each(unit, &info->functions)
		vector_deinit(&unit->value);
	unit_functions_deinit(&info->functions);
	source_paths_deinit(&info->paths);
	location_map_deinit(&info->locations);
	vector_deinit(&info->units);
	vector_deinit(&info->rows);
	dwarf_cfi_end(info->eh_frame);
	map_for_each(unit, &info->split_units)
		if (unit->value)
			split_unit_deinit(unit->value);
	split_units_deinit(&info->split_units);
	dwarf_end(info->dwarf);
	elf_file_deinit(&info->file);
	dwarf_end(info->supplement);
	elf_file_deinit(&info->supplement_file);
	arena_deinit(&info->arena);
	free(info);
}

/* Opens the file a second time, so that libdw has a libelf handle to itself. */
static void reopen_as_dwarf(struct image *image, const char *path, const struct elf_file *first)
{
	struct debug_info *info = image->debug_info;
	struct error ignored;

	if (info->dwarf || !path ||
	    !files_open_elf(image->search.locator, path, &info->file, &ignored))
		return;
	if (strcmp(info->file.id.digits, first->id.digits) == 0)
		info->dwarf = dwarf_begin_elf(info->file.elf, DWARF_C_READ, NULL);
	if (info->dwarf)
		info->path = path;
	else
		elf_file_deinit(&info->file);
}

/* The least that libdw takes for DWARF. */
static bool open_empty_supplement(struct elf_file *file)
{
	struct empty {
		Elf64_Ehdr header;
		Elf64_Shdr sections[3];
		char names[16];
	};
	static const struct empty empty = {
		.header = {
			.e_ident = { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64,
				     HOST_IS_BIG_ENDIAN ? ELFDATA2MSB : ELFDATA2LSB, EV_CURRENT },
			.e_version = EV_CURRENT,
			.e_shoff = offsetof(struct empty, sections),
			.e_shentsize = sizeof(Elf64_Shdr),
			.e_shnum = 3,
			.e_shstrndx = 1,
		},
		.sections[1] = { .sh_type = SHT_STRTAB, .sh_offset = offsetof(struct empty, names), .sh_size = 16 },
		.sections[2] = { .sh_name = 1, .sh_type = SHT_PROGBITS, .sh_size = 1 },
		.names = "\0.debug_line",
	};
	void *copy = malloc(sizeof(empty));
	struct error ignored;

	return copy && elf_file_init_memory(file, memcpy(copy, &empty, sizeof(empty)),
					    sizeof(empty), &ignored);
}

static void attach_supplement(struct image *image)
{
	struct debug_info *info = image->debug_info;
	struct search search = { image->search.locator, &info->arena };
	const char *link;
	const void *id;
	ssize_t size = dwelf_dwarf_gnu_debugaltlink(info->dwarf, &link, &id);

	if (size <= 0)
		return;
	info->supplement_link = link;
	info->supplement_id = hex_id_of((struct bytes){ id, (size_t)size });
	info->supplement_path = search_open_supplement(&search, info->supplement_id.digits, link,
						       info->path, &info->supplement_file);
	/* Given none, libdw would take whatever this machine has at the link, unchecked. */
	if (info->supplement_path || open_empty_supplement(&info->supplement_file))
		info->supplement = dwarf_begin_elf(info->supplement_file.elf, DWARF_C_READ, NULL);
	if (info->supplement) {
		dwarf_setalt(info->dwarf, info->supplement);
	} else {
		info->supplement_link = NULL;
		dwarf_end(info->dwarf);
		info->dwarf = NULL;
	}
}

Dwarf *debug_info_dwarf(struct image *image)
{
	const struct contents *contents = &image->contents;
	struct debug_info *info = image->debug_info;

	if (info->has_tried_dwarf)
		return info->dwarf;
	info->has_tried_dwarf = true;
	reopen_as_dwarf(image, contents->debug_path, &contents->debug);
	reopen_as_dwarf(image, contents->elf_path, &contents->elf);
	if (info->dwarf)
		attach_supplement(image);
	return info->dwarf;
}

const struct split_unit *debug_info_split_unit(struct image *image, Dwarf_Die *unit)
{
	struct debug_info *info = image->debug_info;

	if (!unit_is_skeleton(unit))
		return NULL;

	AUTO(search_deinit) struct search search = { image->search.locator, &info->arena, "" };
	struct split_unit **split = split_units_insert(&info->split_units, dwarf_dieoffset(unit));

	if (split && !*split && (*split = ARENA_NEW(&info->arena, struct split_unit)))
		split_unit_init(*split, unit, &search, info->path);
	if (!split || !*split || search.failed)
		image->lacked_memory = true;
	return split ? *split : NULL;
}

static Dwarf_Frame *find_frame(struct image *image, uint64_t address)
{
	struct debug_info *info = image->debug_info;
	Dwarf_Frame *frame;

	if (!info->has_tried_eh_frame) {
		info->has_tried_eh_frame = true;
		pthread_mutex_lock(&image->lock);
		info->eh_frame = dwarf_getcfi_elf(image->contents.elf.elf);
		pthread_mutex_unlock(&image->lock);
	}
	if (dwarf_cfi_addrframe(info->eh_frame, address, &frame) == 0 ||
	    dwarf_cfi_addrframe(dwarf_getcfi(debug_info_dwarf(image)), address, &frame) == 0)
		return frame;
	return NULL;
}

bool image_with_frame(struct image *image, uint64_t offset,
		      bool (*use)(Dwarf_Frame *frame, void *context), void *context)
{
	uint64_t address;

	if (!image_offset_to_address(image, offset, &address) || !debug_info_lock(image))
		return false;

	AUTO_FREE Dwarf_Frame *frame = find_frame(image, address);
	bool result = frame && use(frame, context);

	debug_info_unlock(image);
	return result;
}
