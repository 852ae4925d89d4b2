#include "decoder/format/export/stacks/traced_code.h"

#include "base/cleanup.h"
#include "decoder/analysis/code/listing.h"

bool traced_code_visit(const struct export_job *job, instruction_visitor *visit, void *context,
		       struct error *err)
{
	AUTO(code_profile_deinit) struct code_profile profile;
	AUTO(listing_deinit) struct listing listing = { 0 };

	if (!code_profile_init(&profile, job->query, (struct code_options){ .is_timed = true },
			       err))
		return false;
	vector_for_each(code, &profile.images) {
		for (size_t at = 0; at < code->blocks.count;) {
			const struct function *function =
				image_function_at(code->image, code->blocks.items[at].offset);
			size_t next = FIRST_AT(&code->blocks, offset, function->end);

			if (!listing_of_traced(&listing, code, function))
				return error_no_memory(err);
			vector_for_each(insn, &listing)
				if ((insn->count || insn->ticks) &&
				    !visit(context, function, insn->offset,
					   (struct call_cost){ .count = insn->count,
							       .ticks = insn->ticks }))
					return true;
			at = MAX(next, at + 1);
		}
	}
	return true;
}
