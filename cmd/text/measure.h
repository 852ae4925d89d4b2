/* What the costs in a table are counts of, and how they are written. */
#pragma once

#include "base/format/human.h"
#include "cmd/output/table.h"
#include "decoder/analysis/calltree/call_tree.h"
#include "decoder/analysis/profile/profile.h"

struct measure {
	enum weight weight;			 /* instructions, events or either time */
	const struct tsc_conversion *conversion; /* if it is a time in ticks, and not nanoseconds */
};

/* The one that the result is ranked by. */
struct measure measure_of_event(const struct profile_event *event);
struct measure measure_of_tree(const struct call_tree *tree);

/* "Instructions", "Time" and so on. */
const char *measure_title(struct measure measure);
/* "1,234" or "1.50 ms". */
struct human measure_human(struct measure measure, uint64_t cost);
/* Adds "1,234 instructions", "1.50 ms" or "1.50 ms elapsed". */
void measure_add_amount(struct text *text, struct measure measure, uint64_t cost);

/*
 * A trace with times has a second measure: time beside instructions, and instructions beside time.
 * These add its column and its cell, or else nothing.
 */
void measure_add_other_column(struct table *table, struct measure measure,
			      const struct tsc_conversion *conversion, bool is_self);
void measure_add_other(struct table *table, struct measure measure,
		       const struct tsc_conversion *conversion, uint64_t count, uint64_t ticks);
