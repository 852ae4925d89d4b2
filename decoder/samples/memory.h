/* The load or store that a sample describes, as far as the kernel's own fields tell. */
#pragma once

#include "decoder/samples/sample.h"

enum {
	MEMORY_FIELDS = PERF_SAMPLE_ADDR | PERF_SAMPLE_PHYS_ADDR | PERF_SAMPLE_DATA_SRC |
			PERF_SAMPLE_WEIGHT | PERF_SAMPLE_WEIGHT_STRUCT,
};

/* False if the sample says nothing about memory. */
bool memory_from_fields(const struct perf_sample *fields, struct sample_memory *memory);
