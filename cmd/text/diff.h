/* A comparison as people read it, in a terminal or in Markdown. */
#pragma once

#include "cmd/output/table.h"
#include "decoder/format/report/diff/json.h"
#include "decoder/format/report/diff/words.h"

void diff_print_text(struct output *out, const struct comparison *comparison,
		     const struct diff_view *view);
void diff_print_markdown(struct output *out, const struct comparison *comparison,
			 const struct diff_view *view);

/* For those two. The third prints the paths, inclusively and per call. */
void diff_print_changes(struct output *out, const struct diff_event *event, uint64_t top);
void diff_add_markdown_changes(struct text *text, const struct diff_event *event, uint64_t top);
void diff_print_tree(struct output *out, const struct diff_event *event, uint64_t top);

/* The outcomes of the pairs of two folders. A zeroed one is ready for use. */
struct diff_summary {
	struct table table;
	size_t by_verdict[GATE_FAILS + 1], failures, unpaired;
};

void diff_summary_add(struct diff_summary *summary, const char *name,
		      const struct comparison *comparison);
/* For a name with no comparison. */
void diff_summary_add_remark(struct diff_summary *summary, const char *name, const char *remark);
void diff_summary_print(const struct diff_summary *summary, struct output *out, bool has_gate,
			bool in_markdown);

/* In a code span, a name can be neither markup nor a mention. */
void markdown_add_code(struct text *text, const char *name, bool in_table);
