/* ptdecode mem: loads and stores from PEBS and IBS. */

#include "base/cleanup.h"
#include "cmd/recording.h"
#include "cmd/text/text.h"
#include "decoder/analysis/calltree/options.h"
#include "decoder/analysis/memory/options.h"
#include "decoder/format/json/results.h"
#include "decoder/format/quality/empty_results.h"

struct mem_settings {
	struct recording_options recording;
	struct format_options format;
	struct sort_order order;
};

static enum exit_status run_mem(const void *values, struct output *out, struct error *err)
{
	const struct mem_settings *settings = values;
	AUTO(recording_deinit) struct recording recording;

	if (!recording_init(&recording, &settings->recording, out, err))
		return STATUS_NO_RESULT;

	AUTO(memory_profile_deinit) struct memory_profile profile;

	if (!memory_profile_init(&profile, &recording.query, &settings->order, err) ||
	    !conclude_memory_profile(&out->writer, &profile, err))
		return STATUS_NO_RESULT;
	if (settings->format.json)
		mem_print_json(&out->writer, &profile, &settings->format);
	else
		mem_print_text(out, &profile, &settings->format);
	return STATUS_OK;
}

#define SETTING(field) offsetof(struct mem_settings, field)

const struct command mem_command = {
	.name = "mem",
	.summary = "show loads and stores from PEBS and IBS",
	.operands = "[FILE]",
	.examples = "  ptdecode mem\n"
		    "  ptdecode mem --sort ip\n"
		    "  ptdecode mem --sort symbol,data --symfs rootfs/ server.data\n"
		    "  ptdecode mem --json | jq '.contended_lines[0]'\n",
	.settings_size = sizeof(struct mem_settings),
	.options = {
		RECORDING_OPTIONS(SETTING(recording)),
		{ &access_sort_group, SETTING(order) },
		{ &sort_group, SETTING(order), "sort own-code" },
		{ &format_group, SETTING(format) },
	},
	.run = run_mem,
};
