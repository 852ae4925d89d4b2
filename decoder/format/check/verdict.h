/* Whether a recording can be trusted: its quality, held against the limits that the user set. */
#pragma once

#include "decoder/analysis/profile/profile.h"
#include "decoder/format/quality/problems.h"

struct limits {
	double min_decoded, max_cut_stacks; /* percentages */
	uint64_t max_gaps;
};

#define USUAL_LIMITS ((struct limits){ 99, 100, 0 })

struct finding {
	const char *name; /* in JSON and JUnit */
	bool passed;
	const char *detail; /* a clause */
	struct text text;   /* which holds it */
};

enum { MOST_FINDINGS = 6 };

/* It points into the session. */
struct verdict {
	struct profile profile;
	uint64_t trace_events; /* of a trace that cannot count instructions */
	struct binary_list binaries;
	struct problems problems;
	struct finding findings[MOST_FINDINGS];
	size_t finding_count;
	bool passed;
};

/* Decodes the recording. Call verdict_deinit() even after a failure. */
bool verdict_init(struct verdict *verdict, struct query *query, const struct limits *limits,
		  bool is_strict, struct error *err);
void verdict_deinit(struct verdict *verdict);

/* "found", "unverifiable", "uncertain", "missing" or "different". */
const char *binary_state_name(const struct binary_use *use);
