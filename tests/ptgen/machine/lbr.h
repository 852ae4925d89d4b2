/* The ring of last branch records in call-stack mode, as Haswell to Ice Lake have it. */
#pragma once

#include "tests/ptgen/perf/sample.h"

/* Set `depth` in a zeroed one. */
struct lbr {
	unsigned depth, top;
	struct sampled_call slots[MAX_SAMPLED_CALLS];
};

/* A call overwrites the oldest entry of a full ring. */
void lbr_call(struct lbr *lbr, uint64_t from, uint64_t to);
/* A return removes the newest entry, wherever it goes. */
void lbr_return(struct lbr *lbr);
/* What Linux before 6.15 does at a switch for a CPU-wide event. The top stays where it is. */
void lbr_wipe(struct lbr *lbr);
void lbr_read(const struct lbr *lbr, struct lbr_sample *sample);
