/* The member "quality" that the JSON of every decoding command has. */
#pragma once

#include "base/format/json.h"
#include "decoder/query/quality.h"

void quality_print_json(struct json *json, const struct quality *quality);
/* Rounded down to two decimals, so that 100 means all. */
double quality_percent_decoded(const struct trace_counts *counts);
