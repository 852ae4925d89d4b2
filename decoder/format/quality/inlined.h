/* Warnings about a result with --inline or --own-code, or one that needs the first. */
#pragma once

#include "decoder/format/writer.h"
#include "decoder/query/quality.h"

/* If a program has no debug information, or none of the code is the user's own. */
void warn_of_missing_sources(struct writer *out, const struct quality *quality);
/*
 * For a result without inlined functions: of each name of --symbols, and of `name` unless that is
 * NULL, if it has such copies. `hint` says how to get them.
 */
void warn_of_inlined_copies(struct writer *out, const struct quality *quality, const char *name,
			    const char *hint);
