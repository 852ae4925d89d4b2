/* A comparison for people: on a terminal, or as Markdown. `top` is as in struct format_options. */
#pragma once

#include "cmd/output/output.h"
#include "decoder/format/report/diff/comparison.h"

void diff_print_text(struct output *out, const struct comparison *comparison, uint64_t top);
void diff_print_markdown(struct output *out, const struct comparison *comparison, uint64_t top);
