/* Warnings about the names of --symbols that are not in a result. */
#pragma once

#include "decoder/format/writer.h"
#include "decoder/query/query.h"

/* Of those that have selected nothing, if another has. */
void warn_of_unused_names(struct writer *out, const struct query *query);
/* Of the rest, for a result that is empty. */
void warn_of_all_names(struct writer *out, const struct query *query);
