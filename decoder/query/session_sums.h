/* What the session's first reading keeps of the samples, so that a second is seldom needed. */
#pragma once

#include "decoder/query/session.h"
#include "decoder/samples/losses.h"
#include "perfdata/sample_sums.h"

struct session_sums {
	struct perf_sample_sums samples;
	struct losses losses;
	struct sample_quality quality; /* the losses alone */
};

struct session_sums *session_sums(struct session *session);
