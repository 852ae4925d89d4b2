#pragma once

#include "cmd/output/output.h"
#include "decoder/format/info.h"

/* Lists of tasks and of binaries are cut after `top` rows. */
void info_print_text(struct output *out, const struct info *info, uint64_t top);
