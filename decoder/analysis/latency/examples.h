/*
 * The calls of one function that are kept to be compared: the slowest, and a sample of all. Both
 * are bounded, and depend only on the calls and their order.
 */
#pragma once

#include "base/heap.h"
#include "decoder/analysis/latency/call.h"
#include "decoder/analysis/latency/recorder.h"

struct example {
	struct measured_call call;
	uint64_t number; /* among the function's calls, in the order of their ends */
	VECTOR(struct site_cost) costs;
	bool is_dropped;
};

/* Those with the highest ranks, in no order. */
struct example_set {
	VECTOR_OF(struct example);
	struct heap lowest; /* ranks and indexes of those that are not dropped */
	bool is_full;
	size_t costs;
};

/* Zero it and set `measure`. */
struct examples {
	enum latency_measure measure;
	uint64_t calls;
	VECTOR(uint64_t) calls_by_site; /* how many of all calls came there */
	struct example_set slowest, sample;
};

void examples_deinit(struct examples *examples);

/* They share their memory with so many others, themselves included. False if it ran out. */
bool examples_add(struct examples *examples, const struct measured_call *call,
		  struct site_costs costs, size_t sharers);
/* After the last: leaves only the kept calls in both sets, the slowest first. */
void examples_finish(struct examples *examples);

static inline uint64_t examples_calls_at(const struct examples *examples, uint32_t site)
{
	return site < examples->calls_by_site.count ? examples->calls_by_site.items[site] : 0;
}
