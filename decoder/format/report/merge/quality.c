/* Adds up what json/quality.c prints. */
#include "decoder/format/json/quality.h"
#include "base/cleanup.h"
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

static uint64_t gap_count(const struct json_object *queue)
{
	const struct json_object *gaps = json_member(queue, "gaps");
	uint64_t count = 0;

	for (enum gap_cause cause = 0; cause < GAP_CAUSE_COUNT; cause++)
		count = add_saturating(count, json_count_at(gaps, gap_cause_name(cause)));
	return count;
}

/* A report lists them queue by queue, so the counts of its queues tell whose each one is. */
static void gather_gaps(struct fold *fold, const struct json_object *quality,
			struct fold_list *list)
{
	const struct json_object *gaps = json_member(quality, "first_gaps");
	size_t next = 0, rank = 0;

	json_for_each(queue, json_member(quality, "queues")) {
		uint64_t left = MIN(gap_count(queue), MOST_LISTED_GAPS);

		while (left--)
			fold_list_add(fold, list, json_item(gaps, next++), rank);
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

static void sort_causes(struct fold *fold, struct json_object *object)
{
	const struct json_object *gaps = json_member(object, "gaps");

	if (!json_is(gaps, JSON_OBJECT))
		return;

	struct json_object *sorted = json_object_new_object();

	for (enum gap_cause cause = 0; sorted && cause < GAP_CAUSE_COUNT; cause++)
		if (json_has(gaps, gap_cause_name(cause)))
			json_object_object_add(sorted, gap_cause_name(cause), NULL);
	if (sorted)
		fold_copy_members(fold, sorted, gaps);
	fold_set(fold, object, "gaps", sorted);
}

/* Works out again what does not add up. */
static void finish_counts(struct fold *fold, struct json_object *object)
{

	struct trace_counts counts = { .trace_bytes = json_count_at(object, "trace_bytes"),
				       .undecoded_bytes =
					       json_count_at(object, "undecoded_bytes") };

	sort_causes(fold, object);
	fold_set_count(fold, object, "decoded_bytes", quality_decoded_bytes(&counts));
	if (!json_has(object, "decoded_percent"))
		return;

	AUTO(text_deinit) struct text percent = { 0 };
	struct json json = json_into(&percent);

	json_double(&json, NULL, quality_percent_decoded(&counts), 2);
	fold_set(fold, object, "decoded_percent", json_new_decimal(text_string(&percent)));
	fold->lacks_memory |= percent.failed;
}

static void unite_binaries(struct fold *fold, const struct saved_reports *reports, const char *key)
{
	struct fold_list list = { 0 };

	for (size_t i = reports->count; i-- > 0;)
		json_for_each(binary, json_member(saved_report_quality(&reports->items[i]), key))
			fold_list_add(fold, &list, binary, 0);
	fold_list_unite(fold, &list, by_binary, NULL, binary_rules);
	fold_list_sort(&list, most_sampled_first, NULL);
	fold_list_finish(fold, &list, saved_report_quality(&reports->items[0]), key);
}

void merge_quality(struct fold *fold, const struct saved_reports *reports)
{
	struct json_object *sum = saved_report_quality(&reports->items[0]);
	struct fold_list queues = { 0 }, gaps = { 0 };

	vector_for_each(report, reports) {
		struct json_object *quality = saved_report_quality(report);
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
	fold_list_finish(fold, &queues, sum, "queues");
	keep_first_gaps(&gaps);
	fold_list_finish(fold, &gaps, sum, "first_gaps");
	finish_counts(fold, sum);
	unite_binaries(fold, reports, "missing_binaries");
	unite_binaries(fold, reports, "unverified_binaries");
	unite_binaries(fold, reports, "presumed_mappings");
	/* No shard can tell that none of them had a PSB to start from. */
	if (json_count_at(sum, "bytes_before_sync") && !json_count_at(sum, "trace_bytes"))
		json_object_set_boolean(json_member(sum, "complete"), false);
}
