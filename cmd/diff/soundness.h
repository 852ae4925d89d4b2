/* Whether a difference between two reports can be believed. */
#pragma once

#include "cmd/diff/comparison.h"

/* For a comparison that has its events. It adds a note on each doubt that the rules allow. */
bool comparison_check_soundness(struct comparison *comparison, struct error *err);
