/* Adds up what json/quality.c prints. */
#include "decoder/format/json/quality.h"
#include "decoder/format/report/merge/steps.h"

/* For the whole and for each queue. */
static const struct member_rule quality_rules[] = {
	{ "complete", FOLD_LEAST },
	{ "has_binaries", FOLD_LEAST },
	{ "partial_file", FOLD_GREATEST },
	{ "trace_bytes", FOLD_ADD },
	{ "decoded_bytes", FOLD_ADD },
	{ "undecoded_bytes", FOLD_ADD },
	{ "bytes_before_sync", FOLD_ADD },
	{ "gaps", FOLD_ADD },
	{ "instructions_by_sync", FOLD_ADD },
	{ "instructions_by_time", FOLD_ADD },
	{ "sync_losses", FOLD_ADD },
	{ "guessed_tasks", FOLD_ADD },
	{ "erratum_repairs", FOLD_ADD },
	{ "untimed_instructions", FOLD_ADD },
	{ "time_resolution_ns", FOLD_GREATEST },
	/* Shards can differ only in "kernel_gap", which outranks "guest_switches". */
	{ "by_time_because", FOLD_GREATEST },
	{ "missing_binaries", FOLD_JOIN },
	{ "unverified_binaries", FOLD_JOIN },
	{ "presumed_mappings", FOLD_JOIN },
	{ "decoded_percent", FOLD_KEEP },
	{ "offcore_shortage", FOLD_KEEP },
	{ "cpu", FOLD_KEEP },
	{ "tid", FOLD_KEEP },
	{ NULL, FOLD_ADD_RUNS },
};

static const struct member_rule binary_rules[] = {
	{ "samples", FOLD_ADD },
	{ "uncertain_samples", FOLD_ADD },
	{ "misfit", FOLD_GREATEST },
	{ NULL, FOLD_KEEP },
};

static int by_rank(const void *left, const void *right, void *context)
{
	const struct fold_entry *a = left, *b = right;

	return COMPARE(a->rank, b->rank);
}

static int by_queue(const void *a, const void *b, void *context)
{
	return by_rank(a, b, NULL) ?: fold_compare_at(a, b, "cpu") ?: fold_compare_at(a, b, "tid");
}

static int by_binary(const void *a, const void *b, void *context)
{
	return fold_compare_at(a, b, "dso") ?:
	       fold_compare_at(a, b, "build_id") ?: fold_compare_at(a, b, "status");
}

static int most_sampled_first(const void *a, const void *b, void *context)
{
	return fold_compare_at(b, a, "samples") ?: by_binary(a, b, NULL);
}

static uint64_t gap_count(const struct json_value *queue)
{
	const struct json_value *gaps = json_member(queue, "gaps");
	uint64_t count = 0;

	for (enum gap_cause cause = 0; cause < GAP_CAUSE_COUNT; cause++)
		count = add_saturating(count, json_count_at(gaps, gap_cause_name(cause)));
	return count;
}

/* A report lists them queue by queue, so the counts of its queues tell whose each one is. */
static void gather_gaps(struct fold *fold, const struct json_value *quality, struct fold_list *list)
{
	struct json_value *gap = json_first(json_member(quality, "first_gaps"));
	size_t rank = 0;

	json_for_each(queue, json_member(quality, "queues")) {
		uint64_t left = MIN(gap_count(queue), MOST_LISTED_GAPS);

		for (; gap && left; gap = gap->next, left--)
			fold_list_add(fold, list, gap, rank);
		rank++;
	}
}

static void keep_first_gaps(struct fold_list *list)
{
	size_t kept = 0;

	fold_list_sort(list, by_rank, NULL);
	vector_for_each(gap, list)
		if (kept < MOST_LISTED_GAPS ||
		    list->items[kept - MOST_LISTED_GAPS].rank != gap->rank)
			list->items[kept++] = *gap;
	list->count = kept;
}

static void sort_causes(struct json_value *gaps)
{
	for (enum gap_cause cause = GAP_CAUSE_COUNT; cause-- > 0;) {
		struct json_value *member = json_member(gaps, gap_cause_name(cause));

		if (member) {
			json_remove_member(gaps, member->key);
			member->next = gaps->first;
			gaps->first = member;
		}
	}
}

/* Works out again what does not add up. */
static void finish_counts(struct fold *fold, struct json_value *object)
{
	struct json_value *percent = json_member(object, "decoded_percent");
	struct trace_counts counts = { .trace_bytes = json_count_at(object, "trace_bytes"),
				       .undecoded_bytes =
					       json_count_at(object, "undecoded_bytes") };

	sort_causes(json_member(object, "gaps"));
	fold_set_count(object, "decoded_bytes", quality_decoded_bytes(&counts));
	if (!percent)
		return;
	percent->kind = JSON_NUMBER;
	percent->text = arena_printf(fold->arena, "%.2f", quality_percent_decoded(&counts));
	fold->lacks_memory |= !percent->text;
}

static void unite_binaries(struct fold *fold, struct json_value *quality, const char *key)
{
	struct fold_list list = { 0 };

	json_for_each(binary, json_member(quality, key))
		fold_list_add(fold, &list, binary, 0);
	fold_list_unite(fold, &list, by_binary, NULL, binary_rules);
	fold_list_sort(&list, most_sampled_first, NULL);
	fold_list_finish(&list, quality, key);
}

void merge_quality(struct fold *fold, const struct saved_reports *reports)
{
	struct json_value *sum = saved_report_quality(&reports->items[0]);
	struct fold_list queues = { 0 }, gaps = { 0 };

	vector_for_each(report, reports) {
		struct json_value *quality = saved_report_quality(report);
		size_t position = 0;

		json_for_each(queue, json_member(quality, "queues"))
			fold_list_add(fold, &queues, queue, fold->of_shards ? position++ : 0);
		/* A place means nothing in a sum of several files. */
		if (fold->of_shards || reports->count == 1)
			gather_gaps(fold, quality, &gaps);
		if (quality != sum)
			fold_object(fold, sum, quality, quality_rules);
	}
	fold_list_unite(fold, &queues, by_queue, NULL, quality_rules);
	fold_list_sort(&queues, NULL, NULL);
	vector_for_each(queue, &queues)
		finish_counts(fold, queue->value);
	fold_list_finish(&queues, sum, "queues");
	keep_first_gaps(&gaps);
	fold_list_finish(&gaps, sum, "first_gaps");
	finish_counts(fold, sum);
	for (const struct member_rule *row = quality_rules; row->key; row++)
		if (row->rule == FOLD_JOIN)
			unite_binaries(fold, sum, row->key);
	/* No shard can tell that none of them had a PSB to start from. */
	if (json_count_at(sum, "bytes_before_sync") && !json_count_at(sum, "trace_bytes"))
		json_member(sum, "complete")->count = false;
}
