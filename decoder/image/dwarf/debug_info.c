#include "decoder/image/dwarf/debug_info.h"

#include <elfutils/libdwelf.h>
#include <setjmp.h>

#include "decoder/image/dwarf/debug_sections.h"
#include "decoder/image/find/files.h"

/* libdw's handler gets no argument and may not return. This is set during debug_info_use() only. */
static _Thread_local jmp_buf *way_out;

static __attribute__((noreturn)) void leave_libdw(void)
{
	longjmp(*way_out, 1);
}

Dwarf *debug_info_begin_dwarf(const struct elf_file *file)
{
	Dwarf *dwarf = dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);

	if (dwarf)
		dwarf_new_oom_handler(dwarf, leave_libdw);
	return dwarf;
}

static bool has_sound_info(struct image *image)
{
	struct debug_info *info = image->debug_info;

	if (info && !info->is_suspect)
		return true;
	if (!(info = calloc(1, sizeof(*info))))
		return false;
	info->older = image->debug_info;
	image->debug_info = info;
	return true;
}

bool debug_info_use(struct image *image, void (*work)(struct image *, void *context), void *context)
{
	struct shortage *shortage = image_shortage(image);
	jmp_buf here, *outer_way = way_out;
	int outer = shortage_watch();

	image_contents(image);
	pthread_mutex_lock(&image->dwarf_lock);
	if (!shortage->error_number && has_sound_info(image)) {
		way_out = &here;
		if (setjmp(here)) {
			errno = ENOMEM;
			image->debug_info->was_interrupted = true;
		} else {
			work(image, context);
		}
		way_out = outer_way;
		image->debug_info->is_suspect = shortage_check(shortage);
	}
	pthread_mutex_unlock(&image->dwarf_lock);
	return !shortage_end_watch(shortage, outer);
}

/* libdw can lose its own list of blocks before it calls the handler, and dwarf_end() would crash.
 */
static void abandon_handles(struct debug_info *info)
{
	info->dwarf = info->supplement = NULL;
	map_for_each(entry, &info->split_files.by_path)
		entry->value->dwarf = NULL;
}

void debug_info_destroy(struct debug_info *info)
{
	if (!info)
		return;
	debug_info_destroy(info->older);
	if (info->was_interrupted)
		abandon_handles(info);
	map_for_each(unit, &info->functions)
		vector_deinit(&unit->value);
	unit_functions_deinit(&info->functions);
	map_for_each(function, &info->stretches)
		vector_deinit(&function->value);
	function_stretches_deinit(&info->stretches);
	inlined_functions_deinit(&info->inlined);
	vector_deinit(&info->copies);
	derived_names_deinit(&info->scoped);
	derived_names_deinit(&info->paths);
	derived_names_deinit(&info->demangled);
	location_map_deinit(&info->locations);
	vector_deinit(&info->units);
	vector_deinit(&info->rows);
	vector_deinit(&info->other_rows);
	go_table_deinit(&info->go);
	jit_index_deinit(&info->jit);
	dwarf_cfi_end(info->eh_frame);
	search_deinit(&info->split_search);
	split_files_deinit(&info->split_files);
	split_units_deinit(&info->split_units);
	dwarf_end(info->dwarf);
	elf_file_deinit(&info->file);
	dwarf_end(info->supplement);
	elf_file_deinit(&info->supplement_file);
	arena_deinit(&info->arena);
	free(info);
}

static Dwarf *open_dwarf(struct debug_info *info, struct elf_file *file, const char *path)
{
	if (debug_sections_prepare(file, DEBUG_MAIN))
		return debug_info_begin_dwarf(file);
	info->damaged_path = path;
	return NULL;
}

/* Opens the file a second time, so that libdw has a libelf handle to itself. */
static void reopen_as_dwarf(struct image *image, const char *path, const struct elf_file *first)
{
	struct debug_info *info = image->debug_info;
	struct error ignored;

	if (info->dwarf || !path ||
	    !files_open_elf(image->search.search_path, path, &info->file, &ignored))
		return;
	if (strcmp(info->file.id.digits, first->id.digits) == 0)
		info->dwarf = open_dwarf(info, &info->file, path);
	if (info->dwarf)
		info->path = path;
	else
		elf_file_deinit(&info->file);
}

/* The least that libdw takes for DWARF. */
static bool open_empty_supplement(struct elf_file *file)
{
	return elf_file_init_section(file, EM_NONE, ".debug_line", 0,
				     (struct bytes){ (const uint8_t *)"", 1 });
}

static void attach_supplement(struct image *image)
{
	struct debug_info *info = image->debug_info;
	struct search search = { image->search.search_path, &info->arena };
	const char *link;
	const void *id;
	ssize_t size = dwelf_dwarf_gnu_debugaltlink(info->dwarf, &link, &id);

	if (size <= 0)
		return;
	info->supplement_link = link;
	info->supplement_id = hex_id_of((struct bytes){ id, (size_t)size });
	info->supplement_path =
		search_open_supplement(&search, info->supplement_id.digits, link,
				       debug_info_owner(image), &info->supplement_file);
	/* Given none, libdw would take whatever this machine has at the link, unchecked. */
	if (info->supplement_path || open_empty_supplement(&info->supplement_file))
		info->supplement = open_dwarf(info, &info->supplement_file, info->supplement_path);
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
	info->has_lines_alone = debug_section_named(&info->file, "sup").handle;
	if (info->dwarf)
		attach_supplement(image);
	return info->dwarf;
}

const struct split_unit *debug_info_split_unit(struct image *image, Dwarf_Die *unit)
{
	struct debug_info *info = image->debug_info;

	if (!unit_is_skeleton(unit))
		return NULL;

	struct split_unit **split = split_units_insert(&info->split_units, dwarf_dieoffset(unit));

	if (split && !*split && (*split = ARENA_NEW(&info->arena, struct split_unit)))
		split_unit_init(*split, unit, image);
	return split ? *split : NULL;
}

const struct jit_index *debug_info_jit(struct image *image)
{
	struct debug_info *info = image->debug_info;

	if (!info->has_jit)
		jit_index_init(&info->jit, image->contents.flat);
	info->has_jit = true;
	return &info->jit;
}

const struct go_table *debug_info_go(struct image *image)
{
	struct debug_info *info = image->debug_info;

	if (info->has_go)
		return &info->go;
	info->has_go = true;
	pthread_mutex_lock(&image->lock);
	go_table_init(&info->go, &image->contents.elf);
	pthread_mutex_unlock(&image->lock);
	return &info->go;
}
