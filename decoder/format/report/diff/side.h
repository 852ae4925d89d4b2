/* One of the two things that `diff` compares: a saved report, or the report of a recording. */
#pragma once

#include "decoder/format/report/diff/load.h"
#include "decoder/format/report/saved/file.h"
#include "decoder/format/writer.h"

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

/*
 * The report has the keys of `order`. A side outlives its file, but not its query or its filter.
 * Call diff_side_deinit() even after a failure.
 */
bool diff_side_init_saved(struct diff_side *side, const struct saved_file *file,
			  const struct filter *filter, const struct sort_order *order,
			  struct writer *out, struct error *err);
bool diff_side_init_decoded(struct diff_side *side, struct query *query,
			    const struct sort_order *order, enum diff_detail detail,
			    struct writer *out, struct error *err);
void diff_side_deinit(struct diff_side *side);

bool diff_side_keeps_binary(const struct diff_side *side, const struct json_object *binary);
/* False only if DWARF says that it did not run inlined. Both names are stable ones. */
bool diff_side_may_inline(const struct diff_side *side, const char *binary, const char *function,
			  struct arena *strings);
