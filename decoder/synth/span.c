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
