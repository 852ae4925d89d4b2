/* One of the two things that `diff` compares: a saved report, or the report of a recording. */
#pragma once

#include "cmd/recording.h"
#include "cmd/saved/saved_report.h"
#include "decoder/analysis/profile_row.h"

struct diff_side {
	struct saved_reports storage;
	const struct saved_report *report;
	const struct filter *filter; /* NULL if the rows have passed it already */
};

/* The report has the keys of `order`. Call diff_side_deinit() even after a failure. */
bool diff_side_init(struct diff_side *side, const char *path,
		    const struct recording_options *options, const struct sort_order *order,
		    struct output *out, struct error *err);
void diff_side_deinit(struct diff_side *side);

bool diff_side_keeps_event(const struct diff_side *side, const struct json_value *event);
bool diff_side_keeps_binary(const struct diff_side *side, const struct json_value *binary);
bool diff_side_keeps_row(const struct diff_side *side, const struct json_value *row);
