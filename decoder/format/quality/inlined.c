#include "decoder/format/quality/inlined.h"

#include "base/cleanup.h"
#include "decoder/image/dwarf/source.h"

/* Those that were installed come last. */
static bool is_likelier_own(struct image *a, struct image *b)
{
	return (COMPARE(image_is_installed_program(a), image_is_installed_program(b))
			?: image_compare(a, b)) < 0;
}

/* NULL if there is none, or it is only a program of the system beside one that has DWARF. */
static struct image *first_without_dwarf(const struct binary_uses *binaries)
{
	AUTO(sentence_deinit) struct sentence other_warning = { 0 };
	struct image *first = NULL;
	bool has_any = false;

	map_for_each(use, &binaries->by_image) {
		struct image *image = use->value.image;

		if ((!use->value.runs && !use->value.samples) || image_kind(image) != IMAGE_ELF ||
		    !image_may_be_own(image) || !image_origin(image)->file)
			continue;
		if (image_has_lines(image))
			has_any = true;
		else if (!first || is_likelier_own(image, first))
			first = image;
	}
	if (!first || (has_any && image_is_installed_program(first)) ||
	    image_explain_source(first, &other_warning))
		return NULL;
	return first;
}

void warn_of_missing_sources(struct writer *out, const struct quality *quality)
{
	const char *file = session_name(quality->query->session);
	struct image *first =
		quality->wants_inlined ? first_without_dwarf(&quality->binaries) : NULL;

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
