/* What is wrong with the source files whose text has been shown. */
#pragma once

#include "decoder/analysis/code/source_files.h"
#include "decoder/format/writer.h"

void warn_of_sources(struct writer *out, const struct source_files *sources);
