#include "decoder/format/export/export.h"

#include <fnmatch.h>

#include "base/cleanup.h"
#include "base/options/suggest.h"
#include "decoder/format/export/job.h"

/* ROW(lcov) stands for `lcov_format`, which lcov.c defines. */
/* clang-format off */
#define FORMATS(ROW) \
	ROW(flamegraph) ROW(folded) ROW(pprof) ROW(callgrind) \
	ROW(perfetto) ROW(chrome) \
	ROW(lcov) ROW(bolt) ROW(llvm) ROW(autofdo)
/* clang-format on */

#define DECLARE(name) extern const struct export_format name##_format;
#define ADDRESS(name) &name##_format,

FORMATS(DECLARE)

static const struct export_format *const formats[] = { FORMATS(ADDRESS) NULL };

static const char *list_names(struct text *text)
{
	for (size_t i = 0; formats[i]; i++)
		text_printf(text, "%s%s",
			    !i		     ? ""
			    : formats[i + 1] ? ", "
					     : " or ",
			    formats[i]->name);
	return text_string(text);
}

const struct export_format *export_format_named(const char *name, struct error *err)
{
	struct suggestion suggestion = suggestion_for(name, strlen(name));
	AUTO(text_deinit) struct text names = { 0 };

	for (size_t i = 0; formats[i]; i++) {
		if (strcmp(name, formats[i]->name) == 0)
			return formats[i];
		suggestion_consider(&suggestion, formats[i]->name);
	}
	if (suggestion.best)
		error_format(err, ERROR_ARGUMENT, "unknown format '%s'; did you mean '%s'?", name,
			     suggestion.best);
	else
		error_format(err, ERROR_ARGUMENT, "unknown format '%s'; use %s", name,
			     list_names(&names));
	return NULL;
}

static bool is_file_of(const char *path, const struct export_format *format)
{
	for (size_t i = 0; i < ARRAY_SIZE(format->file_names) && format->file_names[i]; i++)
		if (fnmatch(format->file_names[i], path, FNM_CASEFOLD) == 0)
			return true;
	return false;
}

const struct export_format *export_format_of_file(const char *path, struct error *err)
{
	AUTO(text_deinit) struct text names = { 0 };

	for (size_t i = 0; path && formats[i]; i++)
		if (is_file_of(path, formats[i]))
			return formats[i];
	if (path)
		error_format(err, ERROR_ARGUMENT,
			     "the name %s does not tell the format; give --format %s", path,
			     list_names(&names));
	else
		error_format(err, ERROR_ARGUMENT, "no format given; give --format %s",
			     list_names(&names));
	return NULL;
}

static const char *excess_option(const struct export_options *options, unsigned takes)
{
	if (options->weight && !(takes & TAKES_WEIGHT))
		return "weight";
	if ((options->inlines || options->own_code) && !(takes & TAKES_INLINE))
		return options->own_code ? "own-code" : "inline";
	if (options->per_thread && !(takes & TAKES_PER_THREAD))
		return "per-thread";
	if (options->min_duration && !(takes & TAKES_MIN_DURATION))
		return "min-duration";
	return options->max_size && !(takes & TAKES_MAX_SIZE) ? "max-size" : NULL;
}

bool export_check(const struct export_format *format, const struct export_options *options,
		  struct error *err)
{
	const char *excess = excess_option(options, format->takes);

	return !excess || error_set(err, ERROR_ARGUMENT, "--%s does not apply to the format %s",
				    excess, format->name);
}

bool export_write(const struct export_format *format, struct query *query,
		  const struct export_options *options, struct writer *out, struct error *err)
{
	return export_check(format, options, err) &&
	       format->write(&(struct export_job){ query, out, options }, err);
}
