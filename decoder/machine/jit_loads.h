/* Turns the loads in the jitdumps that a recording announces into maps at the loads' own times. */
#pragma once

#include "decoder/machine/journal.h"
#include "perfdata/file.h"

/* Leaves the journal unsorted. False if memory ran out. */
bool journal_add_jit_loads(struct journal *journal, const struct perf_file *file);
