#include "tests/ptgen/machine/lbr.h"

#include <string.h>

void lbr_call(struct lbr *lbr, uint64_t from, uint64_t to)
{
	lbr->top = (lbr->top + 1) % lbr->depth;
	lbr->slots[lbr->top] = (struct sampled_call){ from, to };
}

void lbr_return(struct lbr *lbr)
{
	lbr->slots[lbr->top] = (struct sampled_call){ 0 };
	lbr->top = (lbr->top + lbr->depth - 1) % lbr->depth;
}

void lbr_wipe(struct lbr *lbr)
{
	memset(lbr->slots, 0, sizeof(lbr->slots));
}

void lbr_read(const struct lbr *lbr, struct lbr_sample *sample)
{
	sample->hardware_index = lbr->top;
	for (sample->count = 0; sample->count < lbr->depth; sample->count++) {
		struct sampled_call call =
			lbr->slots[(lbr->top + lbr->depth - sample->count) % lbr->depth];

		if (!call.from)
			break;
		sample->calls[sample->count] = call;
	}
}
