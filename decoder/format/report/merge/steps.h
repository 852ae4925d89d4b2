/* The steps of `merge`, in their order. The sum is left in the first report. */
#pragma once

#include "decoder/format/report/merge/fold.h"
#include "decoder/format/report/saved/report.h"

/* Fails unless they are alike, and either all shards of one recording or none. Sorts shards. */
bool merge_check_parts(struct saved_reports *reports, struct error *err);

void merge_quality(struct fold *fold, const struct saved_reports *reports);
void merge_events(struct fold *fold, const struct saved_reports *reports);
