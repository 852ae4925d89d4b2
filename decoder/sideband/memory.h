/* The load or store that a sample describes, as far as the kernel's own fields tell. */
#pragma once

#include "decoder/sample.h"

/* False if the sample says nothing about memory. */
bool memory_from_fields(const struct perf_sample *fields, struct sample_memory *memory);
