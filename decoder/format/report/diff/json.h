/* A comparison as JSON. */
#pragma once

#include "decoder/format/report/diff/comparison.h"

/* `top` is as in struct format_options. */
void diff_print_json(struct writer *out, const struct comparison *comparison, uint64_t top);
