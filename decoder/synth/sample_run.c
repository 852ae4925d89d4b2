#include "decoder/synth/sample_run.h"

bool step_expand(const struct synth_config *config, const struct sample_header *header,
		 struct step_key key, struct sample_sink sink, struct error *err)
{
	struct block_address where = { key.bias, step_block(key.step) };
	unsigned last = config->trace->graph.blocks[where.block].insn_count - 1u;
	struct traced_sample traced;

	for (unsigned i = 0; config->every_instruction && i < last; i++) {
		traced_sample_init_insn(&traced, config, header, where, i);
		traced_sample_set_kind(&traced, config, TRACED_INSTRUCTION);
		if (!sink.take(sink.context, &traced.sample, err))
			return false;
	}
	if (!key.next_block)
		return true;

	traced_sample_init_insn(&traced, config, header, where, last);
	if (step_taken(key.step))
		traced.trace.to = place_of_block_address(
			config, (struct block_address){ key.next_bias, key.next_block });
	traced_sample_set_kind(&traced, config, TRACED_INSTRUCTION);
	if (config->every_instruction && !sink.take(sink.context, &traced.sample, err))
		return false;
	if (!step_taken(key.step) || !(traced.trace.flags & config->branch_flags))
		return true;
	traced_sample_set_kind(&traced, config, TRACED_BRANCH);
	return sink.take(sink.context, &traced.sample, err);
}

struct skipper {
	struct sample_sink sink;
	uint32_t left;
};

static bool take_unless_skipped(void *context, const struct sample *sample, struct error *err)
{
	struct skipper *skipper = context;

	if (!skipper->left)
		return skipper->sink.take(skipper->sink.context, sample, err);
	skipper->left--;
	return true;
}

bool sample_run_expand(const struct synth_config *config, const struct sample_run *run,
		       struct sample_sink sink, struct error *err)
{
	struct skipper skipper = { sink, run->skipped };

	for (size_t i = 0; i < run->count; i++)
		if (!step_expand(config, &run->header, sample_run_step(run, i),
				 (struct sample_sink){ take_unless_skipped, &skipper }, err))
			return false;
	return true;
}

uint64_t sample_run_count(const struct synth_config *config, const struct sample_run *run,
			  enum traced_kind kind)
{
	const struct block *blocks = config->trace->graph.blocks;
	bool lacks_last_branch = !run->next.block;
	uint64_t count = 0;

	if (kind == TRACED_BRANCH) {
		for (size_t i = 0; i + lacks_last_branch < run->count; i++)
			count +=
				step_taken(run->steps[i]) &
				config->branch_kinds >> blocks[step_block(run->steps[i])].last_kind;
		return count;
	}
	if (!config->every_instruction)
		return 0;
	for (size_t i = 0; i < run->count; i++)
		count += blocks[step_block(run->steps[i])].insn_count;
	return count - run->skipped - lacks_last_branch;
}
