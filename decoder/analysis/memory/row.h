/* The rows of a memory profile: what tells them apart, and what they add up. */
#pragma once

#include "decoder/analysis/memory/access.h"
#include "decoder/analysis/profile/row.h"

/* What is not sorted by is 0. */
struct memory_key {
	struct row_key code;
	struct place ip;
	const char *op; /* NULL if it is not known */
	bool has_outcome, has_line;
	struct data_outcome outcome;
	struct data_place data;
	uint64_t line;
	int64_t line_process; /* as in an access */
};

/* Sets all but `code`. */
void memory_key_set_access(struct memory_key *key, const struct sort_order *order,
			   const struct machine *machine, const struct access *access);
uint64_t memory_key_hash(struct memory_key key);
bool memory_key_equal(struct memory_key a, struct memory_key b);

/* In cycles, over the samples that have one. Percentiles are exact, by nearest rank. */
struct latencies {
	uint64_t count, sum;
	uint64_t min, median, p90, p99, max;
};

struct memory_row {
	struct memory_key key;
	uint64_t samples, stores, hitm;
	uint64_t inexact; /* samples whose instruction may be one soon after the access */
	uint64_t events;  /* the sum of the samples' periods */
	struct latencies latency;
	size_t number; /* in the order of first appearance, which breaks ties */
};
