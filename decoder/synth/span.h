/*
 * A span stands for the samples of consecutive steps, which differ only in what their steps say:
 * one task ran them at one time, and none has a stack or a count of its own. So a consumer can put
 * off its samples, hand them to another thread, and reuse what it made of an equal step.
 */
#pragma once

#include "decoder/pt/path.h"
#include "decoder/synth/recipe.h"

struct sample_span {
	struct occasion occasion;
	const uint32_t *steps;
	uint32_t count;	  /* at least 1 */
	uint32_t skipped; /* so many samples of the first step are not part of the span */
	uint64_t bias;
	/* What follows the last step. With block 0, the span stops before that step's branch. */
	struct spot next;
};

/* With the recipe and an occasion, this determines a step's samples. */
struct step_key {
	uint32_t step, next_block;
	uint64_t bias, next_bias;
};

/* Delivers the samples of one step. */
bool step_expand(const struct recipe *recipe, const struct occasion *occasion, struct step_key key,
		 struct sample_sink sink, struct error *err);
/* Those of a whole span. */
bool span_expand(const struct recipe *recipe, const struct sample_span *span,
		 struct sample_sink sink, struct error *err);
/* How many of them are of a kind, which is TRACED_INSTRUCTION or TRACED_BRANCH. */
uint64_t span_count(const struct recipe *recipe, const struct sample_span *span,
		    enum traced_kind kind);
