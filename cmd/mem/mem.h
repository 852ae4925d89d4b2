/* The two ways in which `mem` prints a profile. */
#pragma once

#include "cmd/options/groups.h"
#include "cmd/output/output.h"
#include "decoder/analysis/memory/profile.h"

/* What to call each part of an access, and the option of perf record that adds it. */
extern const struct access_part_words {
	const char *key, *words, *option;
} access_parts[ACCESS_PART_COUNT];

void mem_print_text(struct output *out, const struct memory_profile *profile,
		    const struct format_options *format);
void mem_print_json(struct output *out, const struct memory_profile *profile,
		    const struct format_options *format);

static inline const char *function_name_or_unknown(const struct function *function)
{
	return function ? function_name(function) : "[unknown]";
}
