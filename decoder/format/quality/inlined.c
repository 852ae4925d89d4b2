#include "decoder/format/quality/inlined.h"

#include "base/cleanup.h"
#include "decoder/image/dwarf/inlined.h"
#include "decoder/query/function_search.h"

/* Each name takes a look at all symbols, and each function one at all the DWARF of its unit. */
enum { MOST_NAMES = 10, MOST_FUNCTIONS = 16 };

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

static bool selects_inlined(struct name_matcher *matcher, struct image *image)
{
	size_t count, tried = 0;
	const struct function *functions = image_functions(image, &count);

	for (size_t i = 0; i < count && tried < MOST_FUNCTIONS; i++) {
		if (functions[i].kind != FUNCTION_SYMBOL ||
		    !name_matcher_selects(matcher, &functions[i]))
			continue;
		if (function_is_also_inlined(&functions[i]))
			return true;
		tried++;
	}
	return false;
}

static void warn_of_copies_of(struct writer *out, const struct quality *quality, const char *name,
			      const char *hint)
{
	AUTO(function_search_deinit) struct function_search search;
	struct error err;

	if (!function_search_init(&search, quality->query, name, NULL, &err)) {
		out->text.failed = true;
		return;
	}
	map_for_each(use, &quality->binaries.by_image) {
		struct image *image = use->value.image;

		if ((!use->value.runs && !use->value.samples) || !image_may_be_own(image) ||
		    !selects_inlined(search.matcher, image))
			continue;
		writer_warn(out, "%s: '%s' was also inlined, and those copies are left out; %s",
			    session_name(quality->query->session), name, hint);
		return;
	}
}

void warn_of_inlined_copies(struct writer *out, const struct quality *quality, const char *name,
			    const char *hint)
{
	const struct name_set *names = &quality->query->filter->symbols;

	if (name)
		warn_of_copies_of(out, quality, name, hint);
	for (size_t i = 0; !names->meant && i < MIN(names->names.entries.count, MOST_NAMES); i++)
		warn_of_copies_of(out, quality, names->names.entries.items[i].key, hint);
}
