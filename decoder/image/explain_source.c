/* What to tell the user about the debug information of an image. */
#include "decoder/image/dwarf/debug_info.h"

/* Of the units that could not be read, the first by name, or NULL. */
static const struct split_unit *first_unread_unit(const struct debug_info *info)
{
	const struct split_unit *first = NULL;

	map_for_each(entry, &info->split_units) {
		const struct split_unit *unit = entry->value;

		if (unit && unit->status != SPLIT_READ &&
		    (!first || strcmp(unit->name, first->name) < 0))
			first = unit;
	}
	return first;
}

#define NO_INLINES ", so inlined functions may be missing; "

static void explain_unit(const struct split_unit *unit, struct sentence *out)
{
	if (unit->status == SPLIT_PACKAGED) {
		sentence_printf(out,
				"elfutils 0.%d cannot read %s" NO_INLINES
				"pass the .dwo files with "
				"--binary, or build ptdecode with elfutils 0.191 or later",
				_ELFUTILS_VERSION, unit->path);
		return;
	}
	sentence_printf(out, "no %s", unit->name);
	if (unit->path)
		sentence_printf(out, " (%s is %s)", unit->path,
				unit->status == SPLIT_DAMAGED ? "damaged" : "of another build");
	sentence_printf(out, NO_INLINES "pass it%s with --binary",
			LIBDW_READS_PACKAGES ? ", or the .dwp package," : "");
}

static void explain(struct image *image, void *out)
{
	const struct debug_info *info = image->debug_info;
	const struct split_unit *unit = first_unread_unit(info);
	size_t garbled = info->jit.damaged_lines;

	if (!info->has_read_lines)
		return;
	if (info->damaged_path && !info->dwarf)
		sentence_printf(
			out,
			"the debug sections of %s are damaged or compressed in an unknown way, "
			"so source lines are missing; copy it again",
			info->damaged_path);
	else if (info->supplement_link && !info->supplement_path)
		sentence_printf(out, "no %s" NO_INLINES "pass it with --binary",
				info->supplement_link);
	else if (info->has_lines_alone)
		sentence_add(out, "elfutils cannot read what dwz -5 writes" NO_INLINES
				  "leave out the -5");
	else if (unit)
		explain_unit(unit, out);
	else if (garbled)
		sentence_printf(out,
				"the line records of %zu function%s are garbled and not used; "
				"Node.js 20 writes such records, and Node.js 26 does not",
				garbled, garbled == 1 ? "" : "s");
}

bool image_explain_source(struct image *image, struct sentence *out)
{
	debug_info_use(image, explain, out);
	return out->text.length;
}
