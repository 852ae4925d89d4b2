/* What a recording cannot tell of elapsed time. */
#pragma once

#include "decoder/format/writer.h"
#include "decoder/query/query.h"

/* Says so, and what to record instead, for a result that was asked for with --weight elapsed. */
void warn_of_elapsed_time(struct writer *out, const struct query *query);
