#include "decoder/image/debug_info.h"

#include <elfutils/libdwelf.h>

#include "base/cleanup.h"
#include "decoder/image/cfi.h"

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
	dwarf_end(info->dwarf);
	dwarf_end(info->supplement);
	elf_file_deinit(&info->supplement_file);
	arena_deinit(&info->arena);
	free(info);
}

/*
 * Opens the file a second time. libdw then has a libelf handle to itself, and learns from the
 * descriptor in which folder to look for .dwo files.
 */
static Dwarf *reopen_as_dwarf(const char *path, const struct elf_file *file)
{
	struct error ignored;
	AUTO_CLOSE int fd = open_regular_file(path, &ignored);
	Dwarf *dwarf = fd < 0 ? NULL : dwarf_begin(fd, DWARF_C_READ);
	const void *id = NULL;

	if (!dwarf)
		return NULL;
	elf_cntl(dwarf_getelf(dwarf), ELF_C_FDREAD);

	ssize_t size = dwelf_elf_gnu_build_id(dwarf_getelf(dwarf), &id);
	struct hex_id now = hex_id_of((struct bytes){ id, (size_t)MAX(size, 0) });

	if (strcmp(now.digits, file->id.digits) == 0)
		return dwarf;
	dwarf_end(dwarf);
	return NULL;
}

static void attach_supplement(struct image *image, const char *path)
{
	struct debug_info *info = image->debug_info;
	struct search search = { image->search.locator, &info->arena };
	const char *link;
	const void *id;
	ssize_t size = dwelf_dwarf_gnu_debugaltlink(info->dwarf, &link, &id);

	if (size <= 0)
		return;
	if (search_open_supplement(&search, hex_id_of((struct bytes){ id, (size_t)size }).digits,
				   link, path, &info->supplement_file))
		info->supplement = dwarf_begin_elf(info->supplement_file.elf, DWARF_C_READ, NULL);
	if (info->supplement) {
		dwarf_setalt(info->dwarf, info->supplement);
	} else if (dwarf_getalt(info->dwarf)) {
		/* libdw has taken a file that we refused, and would read another build's names. */
		dwarf_end(info->dwarf);
		info->dwarf = NULL;
	}
}

Dwarf *debug_info_dwarf(struct image *image)
{
	const struct contents *contents = &image->contents;
	struct debug_info *info = image->debug_info;
	const char *path = contents->debug_path;

	if (info->has_tried_dwarf)
		return info->dwarf;
	info->has_tried_dwarf = true;
	if (path)
		info->dwarf = reopen_as_dwarf(path, &contents->debug);
	if (!info->dwarf && (path = contents->elf_path))
		info->dwarf = reopen_as_dwarf(path, &contents->elf);
	if (info->dwarf)
		attach_supplement(image, path);
	return info->dwarf;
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
