/* Whether a result answers the question that was asked, and if not, why. */
#pragma once

#include "decoder/format/writer.h"
#include "decoder/query/quality.h"

/* Warns of all problems. Fails if a trace could not be followed and there are no samples either. */
bool conclude_decoding(struct writer *out, const struct quality *quality, struct error *err);
