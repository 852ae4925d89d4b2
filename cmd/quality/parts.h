/* What the files of this folder do for one another. */
#pragma once

#include "cmd/quality/quality.h"

void quality_warn_of_binaries(struct output *out, const struct quality *quality);
/* The members "has_binaries", "missing_binaries" and "unverified_binaries". */
void quality_print_binaries_json(struct json *json, const struct quality *quality);
void quality_print_binary_json(struct json *json, struct binary_use use);

/* These three print nothing if there were neither samples nor losses. */
void quality_print_samples_summary(struct output *out, const struct quality *quality);
void quality_print_samples_json(struct json *json, const struct quality *quality);
void quality_warn_of_samples(struct output *out, const struct quality *quality);

/* Whether a trace has times, but neither MTC nor CYC packets. */
bool quality_has_only_tsc(const struct trace_settings *settings);
