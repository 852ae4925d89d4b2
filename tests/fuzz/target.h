/* What libFuzzer, or replay.c, calls with each input. A target aborts if it finds a fault. */
#pragma once

#include <stdlib.h>

#include "base/compiler.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Unlike assert(), it may have effects. */
#define require(condition) ((condition) ? (void)0 : abort())
