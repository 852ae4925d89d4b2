/* Whether reports may be added up. */
#include <inttypes.h>

#include "base/cleanup.h"
#include "decoder/format/report/merge/steps.h"

static uint64_t number_of(const struct saved_report *report)
{
	return json_count_at(saved_report_shard(report), "number");
}

static int by_number(const void *left, const void *right)
{
	return COMPARE(number_of(left), number_of(right));
}

/* What keeps two reports from being added up, or NULL. */
static const char *objection_to(const struct saved_report *a, const struct saved_report *b)
{
	const struct json_object *shard_a = saved_report_shard(a), *shard_b = saved_report_shard(b);

	if (!json_agree_at(a->root, b->root, "sort") ||
	    !json_agree_at(a->root, b->root, "inline") ||
	    !json_agree_at(a->root, b->root, "own_code"))
		return "their rows have different keys; use one --sort, --inline and --own-code for all";
	if (!shard_a != !shard_b)
		return "only one is a shard; merge the shards of each recording first";
	if (!shard_a)
		return NULL;
	if (!json_agree_at(shard_a, shard_b, "recording"))
		return "they are shards of different recordings; merge those of each first";
	if (!json_agree_at(shard_a, shard_b, "count"))
		return "they cut the recording into different numbers of shards; use one N for all";
	if (!json_agree_at(a->root, b->root, "filters") ||
	    !json_agree_at(shard_a, shard_b, "options"))
		return "they were made with different options or versions; use one command for all";
	return NULL;
}

DEFINE_STRING_MAP(finding_map, const struct json_object *);

static bool check_binaries(const struct saved_reports *reports, struct error *err)
{
	AUTO(finding_map_deinit) struct finding_map findings = { 0 };

	vector_for_each(report, reports)
		json_for_each(binary, json_member(saved_report_shard(report), "binaries")) {
			const struct json_object **first = finding_map_insert(
				&findings, json_string_at(binary, "sought") ?: "");

			if (!first)
				return error_no_memory(err);
			*first = *first ?: binary;
			if (!json_agree_at(*first, binary, "found"))
				return error_set(err, ERROR_BAD_INPUT,
						 "%s did not have the same %s as an earlier shard; "
						 "give all the same binaries, as a bundle does",
						 report->name,
						 json_string_at(binary, "dso") ?: "binary");
		}
	return true;
}

static bool check_shards(struct saved_reports *reports, struct error *err)
{
	uint64_t count = json_count_at(saved_report_shard(reports->items), "count");
	uint64_t next = 1, state_hashes = 0;

	vector_sort(reports, by_number);
	vector_for_each(report, reports) {
		uint64_t number = number_of(report);

		if (!number || number > count)
			return error_set(err, ERROR_BAD_INPUT, "%s: its \"shard\" is damaged",
					 report->name);
		if (report > reports->items && number == number_of(report - 1))
			return error_set(err, ERROR_BAD_INPUT,
					 "shard %" PRIu64 "/%" PRIu64
					 " comes twice, in %s and in %s",
					 number, count, report[-1].name, report->name);
		next += number == next;
		state_hashes += strtoull(json_string_at(saved_report_shard(report), "seals") ?: "",
					 NULL, 16);
	}
	if (reports->count < count)
		return error_set(err, ERROR_BAD_INPUT,
				 "shard %" PRIu64 "/%" PRIu64 " is missing (%zu of %" PRIu64
				 " were given); make it with 'ptdecode report --shard'",
				 next, count, reports->count, count);
	if (!check_binaries(reports, err))
		return false;
	if (state_hashes)
		return error_set(err, ERROR_BAD_INPUT,
				 "a shard did not start in the state in which the one before it "
				 "ended; check that all had the same binaries, or else make them "
				 "again with --shard-from-start");
	return true;
}

bool merge_check_parts(struct saved_reports *reports, struct error *err)
{
	const struct saved_report *first = &reports->items[0];

	vector_for_each(report, reports)
		if (report->is_tree)
			return error_set(
				err, ERROR_BAD_INPUT,
				"%s is a call tree, and only flat reports add up; save it without --tree",
				report->name);

	vector_for_each(report, reports) {
		const char *objection = objection_to(first, report);

		json_for_each(event, saved_report_events(report))
			if (json_has(event, "inclusive"))
				return error_set(
					err, ERROR_BAD_INPUT,
					"%s has inclusive counts, which are not added up; save it without --children",
					report->name);
		if (objection) {
			error_format_sentence(err, ERROR_BAD_INPUT, objection);
			return error_wrap(err, "cannot add up %s and %s", first->name,
					  report->name);
		}
	}
	return !saved_report_shard(first) || check_shards(reports, err);
}
