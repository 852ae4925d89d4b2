/* What is wrong with the source files whose text has been shown. */
#pragma once

#include "cmd/output/output.h"
#include "decoder/analysis/code/source_files.h"

void warn_of_sources(struct output *out, const struct source_files *sources);
