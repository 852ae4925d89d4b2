/* The samples of the recorded events, with what a trace beside them knows. */
#pragma once

#include "decoder/query/quality.h"

/*
 * As query_samples(), and with two things more. PEBS records inside a trace come too, though not
 * always in order with other events' samples. And where repaired stacks are asked for, a sample
 * that the trace covers has the trace's stack if that is the better one.
 *
 * Fills in `quality->samples`; and `quality->trace`, if that is empty and samples lie in the trace.
 */
bool recorded_samples_run(struct query *query, const struct sampler_options *options,
			  struct sample_sink sink, struct quality *quality, struct error *err);
