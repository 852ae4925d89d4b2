/* Questions about the code that follows a block address without needing a packet. Nothing is
 * retired. */
#pragma once

#include "decoder/flow/block_cache.h"

/* Whether an instruction there starts at `address`. */
bool lookahead_reaches(struct block_cache *block_cache, struct block_address from,
		       uint64_t address);
/* The address of the first instruction there of this kind, which ends a block, or 0. */
uint64_t lookahead_find_insn(struct block_cache *block_cache, struct block_address from,
			     enum x86_insn_kind kind);
/* If it runs out of code: the target of the last direct branch before that. Otherwise 0. */
uint64_t lookahead_last_target(struct block_cache *block_cache, struct block_address from);
/* Whether it never ends. `length` is how many blocks it took to tell: at least one whole turn. */
bool lookahead_circles(struct block_cache *block_cache, struct block_address from,
		       uint64_t *length);
