#include "decoder/analysis/latency/durations.h"
#include "decoder/analysis/profile/row.h"

enum { KEPT_BITS = 8 };

static uint32_t bucket_of(uint64_t duration)
{
	unsigned bits = duration ? 64 - (unsigned)__builtin_clzll(duration) : 0;
	unsigned dropped = bits > KEPT_BITS ? bits - KEPT_BITS : 0;

	return dropped << KEPT_BITS | (uint32_t)(duration >> dropped);
}

int latency_compare_functions(const struct function *a, const struct function *b)
{
	static const struct sort_order order = { { SORT_DSO, SORT_SYMBOL }, 2 };

	return row_key_compare(&(struct row_key){ .image = a ? a->image : NULL, .function = a },
			       &(struct row_key){ .image = b ? b->image : NULL, .function = b },
			       &order);
}

/* Among equally slow calls, the one that ended first is kept. */
static bool keep_if_slow(struct durations *durations, const struct slow_call *call, size_t most)
{
	struct function_latency *result = &durations->result;
	enum latency_measure measure = durations->measure;
	uint64_t measured = call_measure(&call->call, measure);

	if (!most || (result->slowest.count == most &&
		      call_measure(&vector_last(&result->slowest)->call, measure) >= measured))
		return true;

	size_t rank =
		PARTITION_POINT(i, result->slowest.count,
				call_measure(&result->slowest.items[i].call, measure) >= measured);
	struct slow_call copy = *call;

	if (result->slowest.count == most)
		free(result->slowest.items[--result->slowest.count].parts.items);
	copy.parts = (struct latency_parts){ 0 };
	if (!vector_reserve(&result->slowest, 1) || !vector_reserve(&copy.parts, call->parts.count))
		return false;
	vector_for_each(part, &call->parts)
		copy.parts.items[copy.parts.count++] = *part;
	memmove(&result->slowest.items[rank + 1], &result->slowest.items[rank],
		(result->slowest.count++ - rank) * sizeof(copy));
	result->slowest.items[rank] = copy;
	return true;
}

bool durations_count(struct durations *durations, uint64_t duration, uint64_t calls)
{
	struct latency_bucket *bucket = bucket_map_insert(&durations->buckets, bucket_of(duration));

	if (!bucket)
		return false;
	bucket->calls += calls;
	bucket->longest = MAX(bucket->longest, duration);
	durations->result.calls += calls;
	durations->result.total += duration * calls;
	return true;
}

bool durations_add(struct durations *durations, const struct slow_call *call,
		   size_t most_slow_calls)
{
	uint64_t measured = call_measure(&call->call, durations->measure);
	uint32_t number = bucket_of(measured);

	if (!durations_count(durations, measured, 1))
		return false;
	durations->result.off_cpu += call->call.off_cpu;
	vector_for_each(part, &call->parts) {
		uint64_t *sum = part_sums_insert(
			&durations->parts, (struct part_key){ part->callee, part->kind, number });

		if (!sum)
			return false;
		*sum += part->ns;
	}
	return keep_if_slow(durations, call, most_slow_calls);
}

static int shortest_first(const void *left, const void *right)
{
	const struct latency_bucket *a = left, *b = right;

	return COMPARE(a->longest, b->longest);
}

/* The first bucket by whose end so many percent of the calls have come. There must be calls. */
static const struct latency_bucket *percentile(const struct function_latency *result,
					       unsigned percent)
{
	const struct latency_bucket *bucket = result->buckets.items;

	for (uint64_t seen = bucket->calls; seen * 100 < result->calls * percent;
	     seen += bucket->calls)
		bucket++;
	return bucket;
}

static int most_excess_first(const void *left, const void *right)
{
	const struct latency_part *a = left, *b = right;
	int64_t excess_a = (int64_t)(a->ns - a->median_ns),
		excess_b = (int64_t)(b->ns - b->median_ns);

	if (excess_a != excess_b)
		return COMPARE(excess_b, excess_a);
	return a->kind != b->kind ? COMPARE(a->kind, b->kind)
				  : latency_compare_functions(a->callee, b->callee);
}

static void compare_with_median(const struct durations *durations, struct slow_call *call)
{
	const struct latency_bucket *median = percentile(&durations->result, 50);

	vector_for_each(part, &call->parts) {
		struct part_key key = { part->callee, part->kind, bucket_of(median->longest) };
		const uint64_t *sum = part_sums_find(&durations->parts, key);

		part->median_ns = sum ? *sum / median->calls : 0;
	}
	vector_sort(&call->parts, most_excess_first);
}

bool durations_finish(struct durations *durations)
{
	struct function_latency *result = &durations->result;

	if (!result->calls)
		return true;
	if (!vector_reserve(&result->buckets, durations->buckets.entries.count))
		return false;
	map_for_each(entry, &durations->buckets)
		result->buckets.items[result->buckets.count++] = entry->value;
	vector_sort(&result->buckets, shortest_first);
	result->p50 = percentile(result, 50)->longest;
	result->p90 = percentile(result, 90)->longest;
	result->p99 = percentile(result, 99)->longest;
	result->max = vector_last(&result->buckets)->longest;
	vector_for_each(call, &result->slowest)
		compare_with_median(durations, call);
	return true;
}

void durations_deinit(struct durations *durations)
{
	function_latency_deinit(&durations->result);
	bucket_map_deinit(&durations->buckets);
	part_sums_deinit(&durations->parts);
}

void function_latency_deinit(struct function_latency *latency)
{
	vector_for_each(call, &latency->slowest)
		vector_deinit(&call->parts);
	vector_deinit(&latency->slowest);
	vector_deinit(&latency->buckets);
	causes_deinit(&latency->causes);
}
