/* Where sampled loads and stores went and how long they took: one table for PEBS and IBS. */
#pragma once

#include "decoder/analysis/memory/contention.h"
#include "decoder/analysis/memory/row.h"
#include "decoder/query/quality.h"

/* What a sample of an access may lack, depending on how it was recorded. */
enum access_part { PART_DATA_SOURCE, PART_ADDRESS, PART_LATENCY, PART_CPU, ACCESS_PART_COUNT };

/* What to call each part of an access, and the option of perf record that adds it. */
extern const struct access_part_words {
	const char *key, *words, *option;
} access_parts[ACCESS_PART_COUNT];

struct memory_event {
	const struct perf_event *recorded;
	uint64_t accesses, other_samples;
};

/* It points into the session. */
struct memory_profile {
	struct sort_order order;
	VECTOR(struct memory_event) events; /* one for each of the file's */
	/*
	 * How many accesses were recorded without each part. A latency may be recorded and absent.
	 */
	uint64_t unrecorded[ACCESS_PART_COUNT];
	struct memory_row total;
	VECTOR(struct memory_row) rows; /* those with the most samples first */
	struct contention contention;
	struct quality quality;
};

/* Of what passes the session's filter. Call memory_profile_deinit() even after a failure. */
bool memory_profile_init(struct memory_profile *profile, struct query *query,
			 const struct sort_order *order, struct error *err);
void memory_profile_deinit(struct memory_profile *profile);
