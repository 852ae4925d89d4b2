/*
 * Finds the source line of each change: that of the call, or the line of own code that grew the
 * most. Lines move as a file is edited, so those of the two sides are paired by order and cost.
 */
#pragma once

#include "decoder/analysis/diff/changes.h"

/* If some own code has changed, this reads each side's recording once more. */
bool changes_find_lines(struct changes *changes, const struct call_paths *paths, struct error *err);
