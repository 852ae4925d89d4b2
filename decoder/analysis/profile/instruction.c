#include "decoder/analysis/profile/instruction.h"

#include "decoder/analysis/code/annotation.h"

struct instruction_names instruction_names_of(const struct own_sources *own, struct place place)
{
	if (!place.image)
		return (struct instruction_names){ place.address };

	const struct function *function = instruction_function(place);
	struct source_location source = image_source_at(place.image, place.offset);
	struct instruction_names names = { shown_address(place.image, place.offset) };
	size_t level = 0;

	/* An atomic operation's innermost line is in the standard library, and tells little. */
	while (level < source.count && !source_is_own(own, place.image, source.frames[level].file))
		level++;
	if (level == source.count)
		level = 0;
	if (function->kind == FUNCTION_SYMBOL || function->kind == FUNCTION_PLT)
		names.function = function_name(function);
	if (level + 1 < source.count && source.frames[level].function)
		names.function = source.frames[level].function;
	if (source.count && source.frames[level].file && source.frames[level].line)
		names.line = &source.frames[level];
	return names;
}
