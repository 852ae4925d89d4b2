#include "decoder/format/quality/source_warnings.h"

#include "base/cleanup.h"

void warn_of_sources(struct writer *out, const struct source_files *sources)
{
	if (sources->first_missing)
		writer_warn(out, "cannot read %s; --source-dir says where the sources are",
			    sources->first_missing);
	if (!sources->newer_count)
		return;

	AUTO(text_deinit) struct text others = { 0 };

	if (sources->newer_count > 1)
		text_printf(&others, " (and %zu more)", sources->newer_count - 1);
	writer_warn(out,
		    "source file %s%s is newer than %s, so its lines may not be those that ran; "
		    "give --source-dir the version that was compiled",
		    sources->first_newer, text_string(&others), image_name(sources->older_image));
}
