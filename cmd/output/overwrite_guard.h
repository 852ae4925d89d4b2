/* A recording may be the only one of its kind, and a slip on the command line must not cost it. */
#pragma once

#include "base/error.h"

/* Fails if the name for a result is that of a file that starts like a perf.data. `path` may be
 * NULL. */
bool spare_recording(const char *path, struct error *err);
/* Fails if it leads to `input`, whatever its form, or to a data file in that folder. */
bool spare_input(const char *path, const char *input, struct error *err);
