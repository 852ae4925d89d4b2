#include "decoder/queue/quality.h"

void trace_quality_deinit(struct trace_quality *quality)
{
	vector_deinit(&quality->gaps);
	vector_deinit(&quality->without_code);
	vector_deinit(&quality->presumed);
}

void trace_quality_clear(struct trace_quality *quality)
{
	quality->counts = (struct trace_counts){ 0 };
	quality->gaps.count = quality->without_code.count = quality->presumed.count = 0;
}

bool trace_quality_add_gap(struct trace_quality *quality, struct trace_gap gap)
{
	quality->counts.gaps[gap.cause]++;
	return quality->gaps.count >= MOST_LISTED_GAPS || vector_push(&quality->gaps, gap);
}

bool mapping_set_add(struct mapping_set *set, const struct mapping *mapping)
{
	size_t at = PARTITION_POINT(i, set->count,
				    image_compare(set->items[i]->image, mapping->image) < 0);

	if (at < set->count && image_compare(set->items[at]->image, mapping->image) == 0)
		return true;
	if (!vector_reserve(set, 1))
		return false;
	memmove(&set->items[at + 1], &set->items[at], (set->count++ - at) * sizeof(*set->items));
	set->items[at] = mapping;
	return true;
}

static bool add_mappings(struct mapping_set *sum, const struct mapping_set *part)
{
	vector_for_each(mapping, part)
		if (!mapping_set_add(sum, *mapping))
			return false;
	return true;
}

static void add_counts(struct trace_counts *sum, const struct trace_counts *part)
{
	sum->trace_bytes += part->trace_bytes;
	sum->undecoded_bytes += part->undecoded_bytes;
	sum->bytes_before_sync += part->bytes_before_sync;
	sum->instructions_by_sync += part->instructions_by_sync;
	sum->instructions_by_time += part->instructions_by_time;
	for (unsigned cause = 0; cause < GAP_CAUSE_COUNT; cause++)
		sum->gaps[cause] += part->gaps[cause];
	sum->unmapped_gaps += part->unmapped_gaps;
	sum->sync_losses += part->sync_losses;
	sum->guessed_tasks += part->guessed_tasks;
	sum->erratum_repairs += part->erratum_repairs;
	sum->untimed_ticks = add_saturating(sum->untimed_ticks, part->untimed_ticks);
	sum->untimed_instructions += part->untimed_instructions;
}

bool trace_quality_add(struct trace_quality *sum, const struct trace_quality *part,
		       size_t most_gaps)
{
	add_counts(&sum->counts, &part->counts);
	vector_for_each(gap, &part->gaps)
		if (sum->gaps.count < most_gaps && !vector_push(&sum->gaps, *gap))
			return false;
	return add_mappings(&sum->without_code, &part->without_code) &&
	       add_mappings(&sum->presumed, &part->presumed);
}

uint64_t trace_counts_gaps(const struct trace_counts *counts)
{
	uint64_t total = 0;

	for (unsigned cause = 0; cause < GAP_CAUSE_COUNT; cause++)
		total += counts->gaps[cause];
	return total;
}
