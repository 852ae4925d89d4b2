/*
 * A run stands for the samples of consecutive steps, which differ only in what their steps say:
 * one task ran them at one time, and none has a stack or a count of its own. So a consumer can put
 * off its samples, hand them to another thread, and reuse what it made of an equal step.
 */
#pragma once

#include "decoder/flow/path.h"
#include "decoder/synth/config.h"

struct sample_run {
	struct sample_header header;
	const uint32_t *steps;
	uint32_t count;	  /* at least 1 */
	uint32_t skipped; /* so many samples of the first step are not part of the run */
	uint64_t bias;
	/* What follows the last step. With block 0, the run stops before that step's branch. */
	struct block_address next;
};

/* With the config and a header, this determines a step's samples. */
struct step_key {
	uint32_t step, next_block;
	uint64_t bias, next_bias;
};

static inline struct step_key sample_run_step(const struct sample_run *run, size_t index)
{
	if (index + 1 < run->count)
		return (struct step_key){ run->steps[index], step_block(run->steps[index + 1]),
					  run->bias, run->bias };
	return (struct step_key){ run->steps[index], run->next.block, run->bias, run->next.bias };
}

/* Delivers the samples of one step. */
bool step_expand(const struct synth_config *config, const struct sample_header *header,
		 struct step_key key, struct sample_sink sink, struct error *err);
/* Those of a whole run. */
bool sample_run_expand(const struct synth_config *config, const struct sample_run *run,
		       struct sample_sink sink, struct error *err);
/* How many of them are of a kind, which is TRACED_INSTRUCTION or TRACED_BRANCH. */
uint64_t sample_run_count(const struct synth_config *config, const struct sample_run *run,
			  enum traced_kind kind);
