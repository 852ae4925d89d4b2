/* For the files that implement latency.h: the durations of one function while they are gathered. */
#pragma once

#include "base/map.h"
#include "decoder/analysis/latency/latency.h"

struct part_key {
	const struct function *callee;
	uint32_t kind; /* enum part_kind */
	uint32_t bucket;
};

static inline uint64_t part_key_hash(struct part_key key)
{
	return hash_u64((uintptr_t)key.callee + ((uint64_t)key.bucket << 40) + key.kind);
}

static inline bool part_key_equal(struct part_key a, struct part_key b)
{
	return a.callee == b.callee && a.kind == b.kind && a.bucket == b.bucket;
}

DEFINE_MAP(part_sums, struct part_key, uint64_t, part_key_hash, part_key_equal);
DEFINE_U64_MAP(bucket_map, struct latency_bucket);

/* Zero it, and set `result.function` and `measure`. */
struct durations {
	struct function_latency result;
	enum latency_measure measure;
	struct bucket_map buckets;
	struct part_sums parts; /* over the calls in each bucket */
};

/* `call` is lent. These are false if memory ran out. */
bool durations_add(struct durations *durations, const struct slow_call *call,
		   size_t most_slow_calls);
/* For calls that are not among the slowest, and have neither parts nor time off the CPU. */
bool durations_count(struct durations *durations, uint64_t duration, uint64_t calls);
/* Completes `result`. Whoever takes that zeroes it. */
bool durations_finish(struct durations *durations);
void durations_deinit(struct durations *durations);
void function_latency_deinit(struct function_latency *latency);

/* By name, and never by pointer. Either may be NULL. */
int latency_compare_functions(const struct function *a, const struct function *b);
