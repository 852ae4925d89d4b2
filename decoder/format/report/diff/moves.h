/*
 * Finds the growth of rows that is only cost that moved within a binary, as a rebuild moves it:
 *
 * - Inlining: a function is called less often, and its caller costs more for each call.
 * - The reverse: a function is called more often, and its caller costs less for each call.
 * - Renaming: one function is gone, and another is new.
 *
 * Where a side has a call tree, the two must really have been caller and callee. Where the
 * old one has none, the new one's DWARF, if there is any, must show the inlining.
 */
#pragma once

#include "decoder/format/report/diff/comparison.h"

/* Sets `moved` in the event and in its selected rows. False if memory ran out. */
bool find_moves(struct comparison *comparison, struct diff_event *event);
