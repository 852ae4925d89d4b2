/* One of the two things that `diff` compares: a saved report, or the report of a recording. */
#pragma once

#include "cmd/diff/costs.h"
#include "cmd/recording.h"

/* How much to find out about a recording. Each includes those before it. */
enum diff_detail { DETAIL_FLAT, DETAIL_CALL_TREE, DETAIL_INLINING };

struct diff_side {
	struct saved_reports storage;
	const struct saved_report *report; /* for its name, filters and quality */
	bool is_saved;
	const struct filter *filter;
	VECTOR(struct event_costs) events; /* those that pass the filter */

	/* With DETAIL_INLINING: the binaries that have DWARF, and the functions that ran inlined.
	 */
	struct name_map described, inlined;
};

/* The report has the keys of `order`. Call diff_side_deinit() even after a failure. */
bool diff_side_init(struct diff_side *side, const char *path,
		    const struct recording_options *options, const struct sort_order *order,
		    enum diff_detail detail, struct output *out, struct error *err);
void diff_side_deinit(struct diff_side *side);

bool diff_side_keeps_binary(const struct diff_side *side, const struct json_value *binary);
/* False only if DWARF says that it did not run inlined. Both names are stable ones. */
bool diff_side_may_inline(const struct diff_side *side, const char *binary, const char *function,
			  struct arena *strings);
