#include "decoder/format/report/merge/merge.h"

#include "base/cleanup.h"
#include "decoder/format/report/merge/steps.h"

/* Gives the sum of runs a count of them, and takes away what is not true of all. */
static void describe_runs(struct fold *fold, struct saved_reports *reports, struct writer *out)
{
	struct json_object *sum = reports->items[0].root;
	struct json_object *counted = json_object_new_object();
	bool files_differ = false, filters_differ = false;
	uint64_t count = 0;

	if (!counted) {
		fold->lacks_memory = true;
		return;
	}
	vector_for_each(report, reports) {
		count = add_saturating(count, json_count_at(report->root, "reports") ?: 1);
		files_differ |= !json_agree_at(sum, report->root, "file");
		filters_differ |= !json_agree_at(sum, report->root, "filters");
	}
	if (files_differ)
		json_object_object_del(sum, "file");
	if (filters_differ) {
		writer_warn(out, "the reports were made with different filters");
		json_object_object_del(sum, "filters");
	}
	/* json-c adds only at the end, and the count comes second. */
	json_object_object_add(counted, json_member_key(json_first_member(sum)), NULL);
	json_object_object_add(counted, "reports", NULL);
	fold_copy_members(fold, counted, sum);
	fold_set(fold, counted, "reports", json_object_new_uint64(count));
	json_object_put(sum);
	reports->items[0].root = counted;
}

static bool add_up(struct saved_reports *reports, struct writer *out, struct error *err)
{
	struct fold fold = { saved_report_shard(&reports->items[0]) };

	merge_quality(&fold, reports);
	merge_events(&fold, reports);
	json_object_object_del(reports->items[0].root, "shard");
	if (!fold.of_shards && reports->count > 1)
		describe_runs(&fold, reports, out);
	if (fold.lacks_memory)
		return error_no_memory(err);
	return !fold.has_overflowed ||
	       error_set(err, ERROR_UNSUPPORTED, "the sum is more than 64 bits hold");
}

/* The machines that made the parts gave the warnings, perhaps to a log that nobody reads. */
static void warn_of_quality(struct writer *out, const struct saved_report *sum)
{
	enum { MOST_NAMED = 5 };
	const struct json_object *quality = saved_report_quality(sum);
	AUTO(text_deinit) struct text losses = { 0 };
	size_t lacking = 0;

	out->is_incomplete |= saved_report_lacks_anything(sum, &(struct filter){ 0 });
	saved_quality_describe(quality, &losses);
	if (!json_is_true_at(quality, "complete"))
		writer_warn(out, "the sum is incomplete (%s); 'ptdecode check' gives the cure",
			    text_string(&losses));
	json_for_each(binary, json_member(quality, "missing_binaries"))
		if (++lacking <= MOST_NAMED)
			writer_warn(out, "a part was made without %s%s",
				    json_string_at(binary, "dso") ?: "a binary",
				    json_string_at(binary, "misfit")
					    ? ", as the file that it found is probably not what ran"
					    : "");
	if (lacking > MOST_NAMED)
		writer_warn(out, "and without %zu more; --json lists all", lacking - MOST_NAMED);
	json_for_each(binary, json_member(quality, "unverified_binaries"))
		if (json_string_at(binary, "misfit"))
			writer_warn(out, "a part was made with a %s that is probably not what ran",
				    json_string_at(binary, "dso") ?: "binary");
}

static bool is_empty(const struct saved_report *report)
{
	json_for_each(event, saved_report_events(report))
		if (json_count_at(event, "total") || json_count_at(event, "samples"))
			return false;
	return !json_has(report->root, "filters");
}

bool merge_reports(struct saved_reports *reports, struct merged_report *sum, struct writer *out,
		   struct error *err)
{
	if (!merge_check_parts(reports, err))
		return false;
	sum->report = &reports->items[0];
	sum->shards = saved_report_shard(sum->report) ? reports->count : 0;
	if (!add_up(reports, out, err))
		return false;
	sum->is_empty = is_empty(sum->report);
	warn_of_quality(out, sum->report);
	return true;
}

struct visible_rows visible_rows_of(const struct json_object *event,
				    const struct format_options *format, uint64_t top)
{
	double least = format->percent_limit / 100 * (double)json_count_at(event, "total");
	size_t all = 0, above_limit = 0;

	json_for_each(row, json_member(event, "rows")) {
		all++;
		above_limit += (double)json_count_at(row, "self") >= least;
	}

	size_t shown = rows_within_top(above_limit, format, top);

	return (struct visible_rows){ shown, all - shown };
}

void merge_print_json(struct writer *out, const struct merged_report *sum,
		      const struct format_options *format)
{
	struct json json = json_into(&out->text);
	struct fold fold = { 0 };

	json_for_each(event, saved_report_events(sum->report)) {
		struct visible_rows rows = visible_rows_of(event, format, UINT64_MAX);

		if (rows.hidden)
			json_object_array_del_idx(json_member(event, "rows"), rows.shown,
						  rows.hidden);
		fold_set_count(&fold, event, "rows_left_out", rows.hidden);
	}
	json_write(&json, NULL, sum->report->root);
	out->text.failed |= fold.lacks_memory;
}
