/* The sections that follow the data of a perf.data file and describe the machine. */
#pragma once

#include <stdio.h>

#include "tests/ptgen/code/binary.h"
#include "tests/ptgen/perf/events.h"

/* `aux_index` holds the offset and size of each AUXTRACE record. Returns the feature bits. */
uint64_t features_write(FILE *file, const struct record_mode *mode, const struct binaries *binaries,
			const char *command, const struct text *aux_index);
