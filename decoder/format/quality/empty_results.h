/* Whether a result answers the question that was asked, and if not, why. */
#pragma once

#include "decoder/analysis/code/subjects.h"
#include "decoder/analysis/memory/profile.h"
#include "decoder/format/writer.h"
#include "decoder/query/quality.h"

struct span_hint {
	char text[160];
};

struct latency;

/* "; the recording spans ...", for an empty result under --time. Without that option it is "". */
struct span_hint span_hint(const struct query *query);

/* Warns of all problems. Fails if a trace could not be followed and there are no samples either. */
bool conclude_decoding(struct writer *out, const struct quality *quality, struct error *err);
/* Warns of all problems. Fails if there is nothing to show and no filter is to blame. */
bool conclude_memory_profile(struct writer *out, const struct memory_profile *profile,
			     struct error *err);
/* For a report without rows. Fails unless a filter or a shard is to blame. */
bool conclude_empty_report(struct writer *out, const struct query *query, struct error *err);
/* Fails if there is nothing to show, and says what became of the names that were asked for. */
bool conclude_subjects(struct writer *out, const struct subjects *subjects,
		       const struct query *query, struct error *err);

void warn_if_no_calls(struct writer *out, const struct latency *latency);
