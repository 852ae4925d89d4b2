/* ptdecode info: what was recorded, explained. */
#include "cmd/info/info.h"

#include "base/cleanup.h"
#include "cmd/command.h"
#include "cmd/options/groups.h"
#include "decoder/format/quality/problems.h"

enum { ROWS_ON_SCREEN = 6 };

struct info_settings {
	struct input_options input;
	struct format_options format;
};

#define LOSS(field) #field, offsetof(struct overview_losses, field)

const struct loss_kind loss_kinds[] = {
	{ LOSS(records), "records lost to a full buffer", "raise perf record -m" },
	{ LOSS(samples), "samples lost by the hardware or its driver",
	  "record fewer precise events at a time" },
	{ LOSS(truncated_trace), "trace lost to a full buffer", "raise perf record -m,PAGES" },
	{ LOSS(partial_trace), "trace buffers with holes" },
	{ LOSS(trace_collisions), "trace buffers with collisions" },
	{ LOSS(trace_errors), "trace errors that perf recorded" },
	{ LOSS(throttles), "pauses because samples came too fast", "sample less often" },
	{ LOSS(map_timeouts), "processes with maps missing",
	  "raise perf record --proc-map-timeout" },
	{ LOSS(malformed_records), "malformed records" },
	{ LOSS(orphaned_records), "records of no known event" },
	{ 0 },
};

const char *info_form_name(const struct perf_file *file)
{
	static const char *const names[] = {
		[PERF_FORM_FILE] = "file",
		[PERF_FORM_PIPE] = "pipe",
		[PERF_FORM_DIRECTORY] = "directory",
	};

	return names[file->form];
}

static enum exit_status run_info(const void *values, struct output *out, struct error *err)
{
	const struct info_settings *settings = values;
	struct perf_file *file = perf_file_open(input_path(&settings->input), err);
	uint64_t top = settings->format.top;
	AUTO(problems_deinit) struct problems problems = { 0 };
	struct overview overview;

	if (!file)
		return STATUS_NO_RESULT;

	bool ok = overview_init(&overview, file, err);

	problems_add_events(&problems, file);
	problems_warn(&problems, &out->writer);
	if (ok && settings->format.json)
		info_print_json(out, file, &overview, top ? top : UINT64_MAX);
	else if (ok)
		info_print_text(out, file, &overview, top ? top : ROWS_ON_SCREEN);
	overview_deinit(&overview);
	perf_file_destroy(file);
	return ok ? STATUS_OK : STATUS_NO_RESULT;
}

#define SETTING(field) offsetof(struct info_settings, field)

const struct command info_command = {
	.name = "info",
	.summary = "say what was recorded",
	.operands = "[FILE]",
	.examples = "  ptdecode info\n"
		    "  ptdecode info --top all server.data\n"
		    "  ptdecode info --json | jq -r '.binaries[].dso'\n",
	.only_describes = true,
	.settings_size = sizeof(struct info_settings),
	.options = {
		{ &input_group, SETTING(input), .without = "raw-pt images cpu-model" },
		{ &format_group, SETTING(format), .without = "percent-limit" },
	},
	.run = run_info,
};
