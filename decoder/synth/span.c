#include "decoder/synth/span.h"

bool step_expand(const struct recipe *recipe, const struct occasion *occasion, struct step_key key,
		 struct sample_sink sink, struct error *err)
{
	struct spot spot = { key.bias, step_block(key.step) };
	unsigned last = recipe->trace->graph.blocks[spot.block].insn_count - 1u;
	struct traced_sample traced;

	for (unsigned i = 0; recipe->every_instruction && i < last; i++) {
		traced_sample_init_insn(&traced, recipe, occasion, spot, i);
		traced_sample_set_kind(&traced, recipe, TRACED_INSTRUCTION);
		if (!sink.take(sink.context, &traced.sample, err))
			return false;
	}
	if (!key.next_block)
		return true;

	traced_sample_init_insn(&traced, recipe, occasion, spot, last);
	if (step_taken(key.step))
		traced.trace.to =
			place_of_spot(recipe, (struct spot){ key.next_bias, key.next_block });
	traced_sample_set_kind(&traced, recipe, TRACED_INSTRUCTION);
	if (recipe->every_instruction && !sink.take(sink.context, &traced.sample, err))
		return false;
	if (!step_taken(key.step) || !(traced.trace.flags & recipe->branch_flags))
		return true;
	traced_sample_set_kind(&traced, recipe, TRACED_BRANCH);
	return sink.take(sink.context, &traced.sample, err);
}

static struct step_key span_step_key(const struct sample_span *span, size_t index)
{
	if (index + 1 < span->count)
		return (struct step_key){ span->steps[index], step_block(span->steps[index + 1]),
					  span->bias, span->bias };
	return (struct step_key){ span->steps[index], span->next.block, span->bias,
				  span->next.bias };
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

bool span_expand(const struct recipe *recipe, const struct sample_span *span,
		 struct sample_sink sink, struct error *err)
{
	struct skipper skipper = { sink, span->skipped };

	for (size_t i = 0; i < span->count; i++)
		if (!step_expand(recipe, &span->occasion, span_step_key(span, i),
				 (struct sample_sink){ take_unless_skipped, &skipper }, err))
			return false;
	return true;
}

uint64_t span_count(const struct recipe *recipe, const struct sample_span *span,
		    enum traced_kind kind)
{
	const struct block *blocks = recipe->trace->graph.blocks;
	bool lacks_last_branch = !span->next.block;
	uint64_t count = 0;

	if (kind == TRACED_BRANCH) {
		for (size_t i = 0; i + lacks_last_branch < span->count; i++)
			count += step_taken(span->steps[i]) &
				 recipe->branch_kinds >>
					 blocks[step_block(span->steps[i])].last_kind;
		return count;
	}
	if (!recipe->every_instruction)
		return 0;
	for (size_t i = 0; i < span->count; i++)
		count += blocks[step_block(span->steps[i])].insn_count;
	return count - span->skipped - lacks_last_branch;
}
