/* What to tell the user about the debug information of an image. */
#include "decoder/image/debug_info.h"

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
	const struct debug_info *info = debug_info_lock(image);

	if (!info)
		return false;

	const char *link = info->has_read_lines ? missing_link(info) : NULL;

	if (info->damaged_path)
		text_printf(out,
			    "the debug sections of %s are damaged or compressed in an unknown way, "
			    "so source lines are missing; pass a good copy with --binary",
			    info->damaged_path);
	else if (link)
		text_printf(out,
			    "no %s, so inlined functions may be missing; pass it with --binary "
			    "(.dwp packages are not read)",
			    link);
	else if (info->has_read_lines && info->jit.damaged_lines)
		text_printf(out,
			    "the line records of %zu function%s are garbled and not used; "
			    "Node.js 20 writes such records, and Node.js 26 does not",
			    info->jit.damaged_lines, info->jit.damaged_lines == 1 ? "" : "s");
	debug_info_unlock(image);
	return out->length;
}
