#pragma once

#include "cmd/output/output.h"
#include "decoder/format/check/verdict.h"

void verdict_print_text(struct output *out, const struct verdict *verdict);
