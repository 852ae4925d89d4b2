/* ptdecode info: what was recorded, explained. */

#include "base/cleanup.h"
#include "cmd/command.h"
#include "cmd/options/groups.h"
#include "cmd/text/text.h"
#include "decoder/format/json/results.h"

enum { ROWS_ON_SCREEN = 6 };

struct info_settings {
	struct input_options input;
	struct format_options format;
};

static enum exit_status run_info(const void *values, struct output *out, struct error *err)
{
	const struct info_settings *settings = values;
	uint64_t top = settings->format.top;
	AUTO(info_deinit) struct info info;

	if (!info_init(&info, input_path(&settings->input), &out->writer, err))
		return STATUS_NO_RESULT;
	if (settings->format.json)
		info_print_json(&out->writer, &info, top ? top : UINT64_MAX);
	else
		info_print_text(out, &info, top ? top : ROWS_ON_SCREEN);
	return STATUS_OK;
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
