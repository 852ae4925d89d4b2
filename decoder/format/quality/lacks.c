#include "decoder/format/quality/lacks.h"

#include "decoder/format/quality/problems.h"

bool conclude_decoding(struct writer *out, const struct quality *quality, struct error *err)
{
	quality_warn(out, quality);
	if (!quality_trace_failed(quality))
		return true;
	quality_explain_failure(quality, err);
	if (quality->samples.samples)
		writer_warn(out, "%s", error_text(err).text);
	return quality->samples.samples;
}
