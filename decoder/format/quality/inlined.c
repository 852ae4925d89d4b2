#include "decoder/format/quality/inlined.h"

#include "base/cleanup.h"
#include "decoder/image/dwarf/source.h"

/* Unless another warning says that it is missing or damaged. */
static bool lacks_dwarf(struct image *image)
{
	AUTO(sentence_deinit) struct sentence why = { 0 };

	return image_kind(image) == IMAGE_ELF && image_may_be_own(image) &&
	       image_origin(image)->file && !image_has_dwarf(image) &&
	       !image_explain_source(image, &why);
}

void warn_of_missing_sources(struct writer *out, const struct quality *quality)
{
	const char *file = session_name(quality->query->session);
	struct image *first = NULL;

	if (!quality->wants_inlined)
		return;
	map_for_each(use, &quality->binaries.by_image)
		if ((use->value.runs || use->value.samples) && lacks_dwarf(use->value.image) &&
		    (!first || image_compare(use->value.image, first) < 0))
			first = use->value.image;
	if (first)
		writer_warn(
			out,
			"%s: %s has no debug information, so nothing is known to be inlined in it; "
			"build it with -g, or supply its debug file with --binary",
			file, image_name(first));
	if (quality->lacks_own_code)
		writer_warn(out,
			    "%s: no function is known to be your own; "
			    "name the folders of your sources with --own-sources",
			    file);
}
