#include "decoder/analysis/profile/instruction.h"

#include "decoder/analysis/code/annotation.h"
#include "decoder/image/dwarf/inlined.h"

struct instruction_names instruction_names_of(const struct own_sources *own, struct place place)
{
	if (!place.image)
		return (struct instruction_names){ place.address };

	struct source_location source = image_source_at(place.image, place.offset);
	const struct source_frame *line = source.count ? source.frames : NULL;
	const struct inlined_call *call =
		line ? image_inlined_call_at(place.image, place.offset) : NULL;

	/* An atomic operation's innermost line is in the standard library, and tells little. */
	for (const struct inlined_call *inner = call;
	     inner && !source_is_own(own, place.image, line->file); inner = inner->caller) {
		if (source_is_own(own, place.image, inner->site.file)) {
			line = &inner->site;
			call = inner->caller;
		}
	}

	const struct function *function = call ? call->function : instruction_function(place);
	bool has_name = function->kind != FUNCTION_UNKNOWN && function->kind != FUNCTION_UNNAMED;

	return (struct instruction_names){ shown_address(place.image, place.offset),
					   has_name ? function_label(function) : NULL,
					   line && line->file && line->line ? line : NULL };
}
