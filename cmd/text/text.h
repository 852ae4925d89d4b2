/* Each result as people read it: in aligned tables, fitted to a terminal and in colour. */
#pragma once

#include "cmd/output/output.h"
#include "decoder/analysis/code/annotation.h"
#include "decoder/analysis/memory/profile.h"
#include "decoder/analysis/profile/branches.h"
#include "decoder/format/check/verdict.h"
#include "decoder/format/info.h"
#include "decoder/format/report/merge/merge.h"
#include "decoder/format/tree_view.h"

void report_print_text(struct output *out, const struct profile *profile,
		       const struct format_options *format);
void branches_print_text(struct output *out, const struct branch_profile *profile,
			 const struct format_options *format);
void trees_print_text(struct output *out, const struct call_forest *forest,
		      const struct stack_options *options, const struct sort_order *order,
		      const struct format_options *format);
void merge_print_text(struct output *out, const struct merged_report *sum,
		      const struct format_options *format);
void latency_print_text(struct output *out, const struct latency *latency,
			const struct format_options *format);
void mem_print_text(struct output *out, const struct memory_profile *profile,
		    const struct format_options *format);
void verdict_print_text(struct output *out, const struct verdict *verdict);

/* Lists of tasks and of binaries are cut after `top` rows. */
void info_print_text(struct output *out, const struct info *info, uint64_t top);

struct source_options {
	const char *folder; /* or NULL */
	bool hidden, alone;
};

void annotate_print_text(struct output *out, struct annotation *annotation,
			 const struct subjects *subjects, const struct source_options *source);
