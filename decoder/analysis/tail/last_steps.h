/*
 * The last steps of each thread, of the blocks that pass a test.
 *
 * The test may have to read DWARF. So steps are gathered for as long as their paths last, and then
 * sifted from the latest backwards, until a thread has enough. Most are never looked at.
 */
#pragma once

#include "base/vector.h"
#include "decoder/flow/block.h"

/* No block has it, and it passes every test. */
enum { STEP_OF_GAP = 0 };

struct step_span {
	const uint32_t *steps;
	size_t count;
	uint32_t thread; /* counts from 0 */
};

struct step_spans {
	VECTOR_OF(struct step_span); /* in the order in which they ran */
};

struct kept_steps {
	VECTOR_OF(uint32_t);
	size_t fresh; /* so many at the end have just been sifted, and lie backwards */
};

/* Zero it, and set the first four members. */
struct last_steps {
	const struct block_graph *graph;
	bool (*passes)(const void *context, const struct block *block,
		       const struct block_info *info);
	const void *context;
	size_t wanted;
	VECTOR(uint8_t) verdicts; /* by block */
	VECTOR(struct kept_steps) threads;
};

void last_steps_deinit(struct last_steps *last);

/* False if memory ran out. */
bool last_steps_add(struct last_steps *last, const struct step_spans *spans);
/* At most as many as were wanted, without their tags, the latest last. */
struct step_span last_steps_of(const struct last_steps *last, uint32_t thread);
