/* What a session keeps for its queries. For the files of this folder. */
#pragma once

#include "decoder/query/session.h"
#include "decoder/samples/losses.h"
#include "perfdata/sample_sums.h"

struct session_parts {
	/* What the first reading keeps of the samples, so that a second is seldom needed. */
	struct perf_sample_sums sums;
	struct losses losses;
	struct sample_quality quality; /* the losses alone */

	struct index *index; /* NULL until a query has built it */
};

struct session_parts *session_parts(struct session *session);
