/*
 * Adds up samples that differ only in time, period and call chain, straight from a file's bytes.
 *
 * A long recording has millions of samples at a few thousand places. A reader that is given a table
 * of sums counts them in one tight loop, and spares them its sorting and their user all the rest.
 * It takes only the plainest samples, and only so many places: the others it delivers as ever.
 *
 * A session fills the table as it opens. A flat profile takes a sum as one sample if its task and
 * mapping were the same throughout and no edge of a window lies within, and reads only the rest.
 */
#pragma once

#include "perfdata/frame.h"

struct perf_sum_key {
	uint64_t ip;
	int32_t pid, tid, cpu;
	uint16_t event, misc;
};

struct perf_sum {
	uint64_t count, period;
	uint64_t first, last; /* times */
	bool is_settled;      /* its user has no need to see its samples one by one */
};

static inline uint64_t perf_sum_key_hash(struct perf_sum_key key)
{
	return hash_u64(key.ip ^ (uint64_t)key.tid << 40 ^ (uint64_t)key.cpu << 28 ^
			(uint64_t)key.event << 52 ^ (uint64_t)key.pid * key.misc);
}

static inline bool perf_sum_key_equal(struct perf_sum_key a, struct perf_sum_key b)
{
	return a.ip == b.ip && a.pid == b.pid && a.tid == b.tid && a.cpu == b.cpu &&
	       a.event == b.event && a.misc == b.misc;
}

DEFINE_MAP(perf_sum_map, struct perf_sum_key, struct perf_sum, perf_sum_key_hash,
	   perf_sum_key_equal);

enum perf_summing {
	/* Add samples up, and deliver only those that are their sum's earliest so far. */
	PERF_ADD_TO_SUMS,
	/* On a later reading: leave out the samples of settled sums. */
	PERF_SKIP_SETTLED,
};

struct perf_sample_sums {
	const struct perf_file *file;
	struct perf_sum_map sums;
	bool is_closed;				/* to new sums */
	VECTOR(struct perf_sum_layout) layouts; /* by event; none if no event can be summed */
};

/* False if memory ran out. The file must outlive the sums. */
bool perf_sample_sums_init(struct perf_sample_sums *sums, const struct perf_file *file);
void perf_sample_sums_deinit(struct perf_sample_sums *sums);

/* For the reader: what perf_sample_sums_pass() went over. */
struct perf_passed {
	uint64_t samples, latest;
	bool has_more; /* it stopped only to let the reader give pages back */
};

/* For the reader: moves `frames` up to the next record that has to be delivered. */
struct perf_passed perf_sample_sums_pass(struct perf_sample_sums *sums, enum perf_summing summing,
					 struct perf_frames *frames);
