/* The quality of a result, as every command shows it. */
#pragma once

#include "cmd/output/output.h"
#include "decoder/format/json/json.h"
#include "decoder/query/quality.h"

/* A line on what was recorded, and one or a few on how much of it was decoded. */
void quality_print_summary(struct output *out, const struct quality *quality);
/* The member "quality" of an object. */
void quality_print_json(struct json *json, const struct quality *quality);
/* The parts of those two that are about the stacks of a trace. */
void quality_print_stacks(struct output *out, const struct quality *quality);
void quality_print_stacks_json(struct json *json, const struct quality *quality);
/* Rounded down to two decimals, so that 100 means all. */
double quality_percent_decoded(const struct trace_counts *counts);
/* On stderr: each thing that went wrong, with its place and its cure. Also tells --strict. */
void quality_warn(struct output *out, const struct quality *quality);
/* The part of that which the attrs alone show. Accepts a NULL file. */
void quality_warn_of_events(struct output *out, const struct perf_file *file);
/* And the part about one binary that is in use though in doubt, if it is. */
void quality_warn_of_mismatch(struct output *out, const struct binary_use *use);
/* Why quality_trace_failed(). */
void quality_explain_failure(const struct quality *quality, struct error *err);
