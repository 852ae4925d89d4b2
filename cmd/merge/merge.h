/* The steps of `merge`, in their order. The sum is left in the first report. */
#pragma once

#include "cmd/merge/fold.h"
#include "cmd/options/groups.h"
#include "cmd/output/output.h"
#include "cmd/saved/saved_report.h"

/* Fails unless they are alike, and either all shards of one recording or none. Sorts shards. */
bool merge_check_parts(struct saved_reports *reports, struct error *err);

void merge_quality(struct fold *fold, const struct saved_reports *reports);
void merge_events(struct fold *fold, const struct saved_reports *reports);

/* `shards` is how many were merged, or 0. */
void merge_print_text(struct output *out, const struct saved_report *sum, size_t shards,
		      const struct format_options *format);
/* Leaves out the rows that --top and --percent-limit do. */
void merge_print_json(struct output *out, const struct saved_report *sum,
		      const struct format_options *format);
