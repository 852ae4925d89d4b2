/* The lines above a result: what was recorded, and how much of it was decoded. */
#pragma once

#include "decoder/format/writer.h"
#include "decoder/query/quality.h"

void quality_print_summary(struct writer *out, const struct quality *quality);
