/* ptdecode merge: the reports of shards or of runs, added up. */
#include "cmd/merge/merge.h"

#include "base/cleanup.h"
#include "cmd/command.h"
#include "cmd/output/message.h"

struct merge_settings {
	struct string_list files;
	struct format_options format;
};

static bool read_file(struct saved_reports *reports, const char *path, struct error *err)
{
	AUTO(saved_file_deinit) struct saved_file file;

	if (!saved_file_init(&file, path, err))
		return false;
	if (!file.holds_json)
		return error_set(
			err, ERROR_BAD_INPUT,
			"%s is no saved report, which starts with {; make one with 'ptdecode report --json'",
			file.name);
	return saved_reports_read(reports, &file, err);
}

/* Gives the sum of runs a count of them, and takes away what is not true of all. */
static void describe_runs(struct fold *fold, const struct saved_reports *reports,
			  struct output *out)
{
	struct json_value *sum = reports->items[0].root;
	struct json_value *count = ARENA_NEW(fold->arena, struct json_value);
	bool files_differ = false, filters_differ = false;

	if (!count) {
		fold->lacks_memory = true;
		return;
	}
	*count = (struct json_value){ JSON_COUNT, "reports" };
	vector_for_each(report, reports) {
		count->count =
			add_saturating(count->count, json_count_at(report->root, "reports") ?: 1);
		files_differ |= !json_agree_at(sum, report->root, "file");
		filters_differ |= !json_agree_at(sum, report->root, "filters");
	}
	if (files_differ)
		json_remove_member(sum, "file");
	if (filters_differ) {
		message_warn(out, "the reports were made with different filters");
		json_remove_member(sum, "filters");
	}
	json_remove_member(sum, "reports");
	count->next = sum->first->next;
	sum->first->next = count;
}

static bool add_up(struct saved_reports *reports, struct output *out, struct error *err)
{
	struct fold fold = { saved_report_shard(&reports->items[0]), &reports->arena };

	merge_quality(&fold, reports);
	merge_events(&fold, reports);
	json_remove_member(reports->items[0].root, "shard");
	if (!fold.of_shards && reports->count > 1)
		describe_runs(&fold, reports, out);
	if (fold.lacks_memory)
		return error_no_memory(err);
	return !fold.has_overflowed ||
	       error_set(err, ERROR_UNSUPPORTED, "the sum is more than 64 bits hold");
}

/* The machines that made the parts gave the warnings, perhaps to a log that nobody reads. */
static void warn_of_quality(struct output *out, const struct saved_report *sum)
{
	enum { MOST_NAMED = 5 };
	const struct json_value *quality = saved_report_quality(sum);
	AUTO(text_deinit) struct text losses = { 0 };
	size_t lacking = 0;

	out->writer.is_incomplete |= saved_report_lacks_anything(sum, &(struct filter){ 0 });
	saved_quality_describe(quality, &losses);
	if (!json_is_true_at(quality, "complete"))
		message_warn(out, "the sum is incomplete (%s); 'ptdecode check' gives the cure",
			     text_string(&losses));
	json_for_each(binary, json_member(quality, "missing_binaries"))
		if (++lacking <= MOST_NAMED)
			message_warn(
				out, "a part was made without %s%s",
				json_string_at(binary, "dso") ?: "a binary",
				json_string_at(binary, "misfit")
					? ", as the file that it found is probably not what ran"
					: "");
	if (lacking > MOST_NAMED)
		message_warn(out, "and without %zu more; --json lists all", lacking - MOST_NAMED);
	json_for_each(binary, json_member(quality, "unverified_binaries"))
		if (json_string_at(binary, "misfit"))
			message_warn(out, "a part was made with a %s that is probably not what ran",
				     json_string_at(binary, "dso") ?: "binary");
}

static bool is_empty(const struct saved_report *report)
{
	json_for_each(event, saved_report_events(report))
		if (json_count_at(event, "total") || json_count_at(event, "samples"))
			return false;
	return !json_member(report->root, "filters");
}

static enum exit_status run_merge(const void *values, struct output *out, struct error *err)
{
	const struct merge_settings *settings = values;
	AUTO(saved_reports_deinit) struct saved_reports reports = { 0 };

	vector_for_each(path, &settings->files)
		if (!read_file(&reports, *path, err))
			return STATUS_NO_RESULT;
	vector_for_each(report, &reports)
		if (report->is_tree) {
			error_format(
				err, ERROR_BAD_INPUT,
				"%s is a call tree, and only flat reports add up; save it without --tree",
				report->name);
			return STATUS_NO_RESULT;
		}
	if (!reports.count || !merge_check_parts(&reports, err))
		return STATUS_NO_RESULT;

	const struct saved_report *sum = &reports.items[0];
	size_t shards = saved_report_shard(sum) ? reports.count : 0;

	if (!add_up(&reports, out, err))
		return STATUS_NO_RESULT;

	bool has_result = !is_empty(sum);

	warn_of_quality(out, sum);
	if (settings->format.json)
		merge_print_json(out, sum, &settings->format);
	else
		merge_print_text(out, sum, shards, &settings->format);
	if (has_result)
		return STATUS_OK;
	writer_flush(&out->writer);
	message_print("no report has any instructions or samples; 'ptdecode check' tells why");
	return STATUS_NO_RESULT;
}

static bool need_files(void *values, struct error *err)
{
	const struct string_list *files = values;

	return files->count || error_set(err, ERROR_ARGUMENT,
					 "give the reports to add up, or - for standard input");
}

static void deinit_files(void *values)
{
	struct string_list *files = values;

	vector_deinit(files);
}

static const struct option_group files_group = { "Output", no_option_rows, option_add_string,
						 need_files, deinit_files };

const struct command merge_command = {
	.name = "merge",
	.summary = "add up the reports of shards or of runs",
	.operands = "REPORT...",
	.examples = "  parallel ptdecode report --shard {}/4 ::: 1 2 3 4 | ptdecode merge -\n"
		    "  ptdecode merge --json monday.json tuesday.json -o both.json\n",
	.settings_size = sizeof(struct merge_settings),
	.options = {
		{ &files_group, offsetof(struct merge_settings, files) },
		{ &format_group, offsetof(struct merge_settings, format) },
	},
	.run = run_merge,
};
