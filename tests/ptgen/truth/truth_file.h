/* truth.json, which tests/README.md describes. */
#pragma once

#include "tests/ptgen/machine/task.h"
#include "tests/ptgen/perf/events.h"
#include "tests/ptgen/truth/tally.h"

void truth_file_write(const char *folder, const struct tally *tally, const struct tasks *tasks,
		      const struct binaries *binaries, const struct record_mode *mode);
