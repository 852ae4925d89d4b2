/* What to tell the user about the debug information of an image. */
#include "decoder/image/debug_info.h"

/* libelf 0.188 knows zlib alone. */
static bool has_unreadable_dwarf(const struct elf_file *file)
{
	Elf_Scn *section = file->elf ? elf_section_named(file, ".debug_info").handle : NULL;
	GElf_Chdr header;

	return section && gelf_getchdr(section, &header) && header.ch_type != ELFCOMPRESS_ZLIB;
}

/* The first by name of the files that the DWARF in use refers to in vain, or NULL. */
static const char *missing_link(const struct debug_info *info)
{
	const char *first = info->supplement_path ? NULL : info->supplement_link;

	map_for_each(entry, &info->split_units) {
		const struct split_unit *unit = entry->value;

		if (unit && !unit->path && (!first || strcmp(unit->name, first) < 0))
			first = unit->name;
	}
	return first;
}

bool image_explain_source(struct image *image, struct text *out)
{
	const struct contents *contents = image_contents(image);
	const struct debug_info *info = debug_info_lock(image);

	if (!info)
		return false;

	const char *link = info->has_units ? missing_link(info) : NULL;

	pthread_mutex_lock(&image->lock);
	if (link)
		text_printf(out,
			    "no %s, so inlined functions may be missing; pass it with --binary "
			    "(.dwp packages are not read)",
			    link);
	else if (info->has_units && !info->units.count &&
		 (has_unreadable_dwarf(&contents->elf) || has_unreadable_dwarf(&contents->debug)))
		text_add(out, "this libdw cannot read its compressed debug sections; "
			      "convert them with objcopy --compress-debug-sections=zlib");
	pthread_mutex_unlock(&image->lock);
	debug_info_unlock(image);
	return out->length;
}
