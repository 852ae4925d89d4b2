/* The rule for CYCs that the walker and the engine share. */
#pragma once

#include "base/map.h"
#include "decoder/pt/block.h"

/* The blocks around an interval that a CYC ends. */
struct cyc_interval {
	uint32_t first;	 /* at hand at the timing packet before, or 0 */
	uint32_t branch; /* the last that spent a packet */
	uint32_t last;	 /* at hand now */
};

/*
 * An MTC strikes at a random moment, so the last branch before it is a fair sample of where time
 * goes. A CYC does not: it comes with a packet, whose bits can span a call or a return. There a
 * coin toss between the two ends of the interval keeps short functions from being robbed.
 */
static ALWAYS_INLINE uint32_t cyc_block_to_charge(const struct block *blocks,
						  struct cyc_interval interval, uint64_t now)
{
	/* If the branch that the last CYC dated left its function, the interval lies beyond it. */
	bool has_left = !interval.first | (blocks[interval.first].exit >= EXIT_RETURN) |
			(blocks[interval.branch].exit > EXIT_RETURN);
	uint32_t if_last = -(uint32_t)(has_left | (hash_u64(now) & 1));

	return (interval.last & if_last) | (interval.first & ~if_last);
}
