/*
 * Samples that wait for their user stack, which the kernel records once, when their thread is about
 * to leave it. A zeroed one is empty.
 */
#pragma once

#include "base/map.h"
#include "decoder/samples/sample.h"

struct waiting_sample {
	struct perf_record record; /* its bytes and the counters lie in `storage` */
	struct sample_counters counters;
	uint64_t cookie;
	void *storage;
};

struct waiting_samples {
	VECTOR_OF(struct waiting_sample);
};

DEFINE_U64_MAP(deferred_samples, struct waiting_samples);

/* Copies the record and its counters. False if memory ran out. */
bool deferred_samples_hold(struct deferred_samples *deferred, const struct perf_record *record,
			   struct sample_counters counters, uint64_t cookie);
/* Those of one thread, oldest first, or NULL. */
static inline struct waiting_samples *deferred_samples_of(struct deferred_samples *deferred,
							  int32_t tid)
{
	return deferred_samples_find(deferred, (uint32_t)tid);
}

void waiting_samples_clear(struct waiting_samples *waiting);
void deferred_samples_release(struct deferred_samples *deferred);
