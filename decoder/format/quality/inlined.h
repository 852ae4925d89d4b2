/* Warnings about a result with --inline or --own-code. */
#pragma once

#include "decoder/format/writer.h"
#include "decoder/query/quality.h"

/* If a program has no debug information, or none of the code is the user's own. */
void warn_of_missing_sources(struct writer *out, const struct quality *quality);
