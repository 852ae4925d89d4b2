/* The three ways in which `diff` prints a comparison. `top` is as in struct format_options. */
#pragma once

#include "cmd/diff/comparison.h"

void diff_print_text(struct output *out, const struct comparison *comparison, uint64_t top);
void diff_print_markdown(struct output *out, const struct comparison *comparison, uint64_t top);
void diff_print_json(struct output *out, const struct comparison *comparison, uint64_t top);

static inline const char *diff_key_part(const struct diff_key *key, enum sort_key part)
{
	return part == SORT_COMM ? key->comm : part == SORT_DSO ? key->dso : key->symbol;
}

/* Not finite if there was nothing before. */
static inline double percent_change(const uint64_t counts[SIDE_COUNT])
{
	double percent = (double)distance_between(counts) * 100 / (double)counts[OLD];

	return counts[NEW] < counts[OLD] ? -percent : percent;
}

static inline double gate_percent(const struct gate *gate)
{
	return (double)gate->parts_per_billion / 1e7;
}
