/* Each result as one line of JSON, as in ptdecode-json(7). A flat profile is in report/json.h. */
#pragma once

#include "decoder/analysis/code/annotation.h"
#include "decoder/analysis/memory/profile.h"
#include "decoder/analysis/profile/branches.h"
#include "decoder/format/check/verdict.h"
#include "decoder/format/info.h"
#include "decoder/format/tree_view.h"

#define BRANCHES_SCHEMA "ptdecode.branches/1"
#define CHECK_SCHEMA "ptdecode.check/1"

void branches_print_json(struct writer *out, const struct branch_profile *profile,
			 const struct format_options *format);
void trees_print_json(struct writer *out, const struct call_forest *forest,
		      const struct stack_options *options, const struct sort_order *order,
		      const struct format_options *format);
void latency_print_json(struct writer *out, const struct latency *latency,
			const struct format_options *format);
void mem_print_json(struct writer *out, const struct memory_profile *profile,
		    const struct format_options *format);
void annotate_print_json(struct writer *out, struct annotation *annotation,
			 const struct subjects *subjects, bool by_line);
/* Lists of tasks and of binaries are cut after `top` rows. */
void info_print_json(struct writer *out, const struct info *info, uint64_t top);
void verdict_print_json(struct writer *out, const struct verdict *verdict);
