/* Questions about the code that follows a spot without needing a packet. Nothing is retired. */
#pragma once

#include "decoder/pt/locator.h"

/* Whether an instruction there starts at `address`. */
bool scout_reaches(struct locator *locator, struct spot from, uint64_t address);
/* The address of the first instruction there of this kind, which ends a block, or 0. */
uint64_t scout_find_insn(struct locator *locator, struct spot from, enum x86_insn_kind kind);
/* If it runs out of code: the target of the last direct branch before that. Otherwise 0. */
uint64_t scout_last_target(struct locator *locator, struct spot from);
/* Whether it never ends. `length` is how many blocks it took to tell: at least one whole turn. */
bool scout_circles(struct locator *locator, struct spot from, uint64_t *length);
