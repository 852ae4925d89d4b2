/* ptdecode merge: the reports of shards or of runs, added up. */
#include "base/cleanup.h"
#include "cmd/command.h"
#include "cmd/options/groups.h"
#include "cmd/output/message.h"
#include "cmd/text/text.h"
#include "decoder/format/report/saved/file.h"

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

static enum exit_status run_merge(const void *values, struct output *out, struct error *err)
{
	const struct merge_settings *settings = values;
	AUTO(saved_reports_deinit) struct saved_reports reports = { 0 };
	struct merged_report sum;

	vector_for_each(path, &settings->files)
		if (!read_file(&reports, *path, err))
			return STATUS_NO_RESULT;
	if (!merge_reports(&reports, &sum, &out->writer, err))
		return STATUS_NO_RESULT;
	if (settings->format.json)
		merge_print_json(&out->writer, &sum, &settings->format);
	else
		merge_print_text(out, &sum, &settings->format);
	if (!sum.is_empty)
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
