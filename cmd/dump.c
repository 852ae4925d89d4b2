/* ptdecode dump: the records of a recording and the packets of its trace, as they are stored. */
#include "decoder/format/dump/dump.h"

#include "cmd/command.h"
#include "cmd/options/groups.h"

struct dump_settings {
	struct input_options input;
	struct filter filter;
	struct format_options format;
	struct dump_options options;
};

static enum exit_status run_dump(const void *values, struct output *out, struct error *err)
{
	const struct dump_settings *settings = values;
	struct dump_options options = settings->options;

	if (settings->input.raw_pt && (options.no_packets || settings->filter.cpus.count)) {
		error_format(err, ERROR_ARGUMENT, "--%s does not apply to a bare trace",
			     options.no_packets ? "no-packets" : "cpu");
		return STATUS_USAGE;
	}
	options.is_bare = settings->input.raw_pt;
	options.filter = &settings->filter;
	options.json = settings->format.json;
	return status_of(dump_write(input_path(&settings->input), &options, &out->writer, err));
}

#define SETTING(field) offsetof(struct dump_settings, field)

static const struct option_row dump_rows[] = {
	{ "hex", 'x', NULL, option_set_true, SETTING(options.hex),
	  "show the bytes of each record too" },
	{ "no-packets", 0, NULL, option_set_true, SETTING(options.no_packets),
	  "list only the records" },
	{ "no-pad", 0, NULL, option_set_true, SETTING(options.no_pad), "leave out PAD packets" },
	{ "no-timing", 0, NULL, option_set_true, SETTING(options.no_timing),
	  "leave out TSC, TMA, MTC, CYC and CBR packets" },
	{ 0 },
};

static const struct option_group dump_group = { "Contents", dump_rows };

const struct command dump_command = {
	.name = "dump",
	.summary = "list records and Intel PT packets",
	.operands = "[FILE]",
	.examples = "  ptdecode dump --cpu 3 --no-pad perf.data\n"
		    "  ptdecode dump --raw-pt trace.pt\n"
		    "  ptdecode dump --json | jq 'select(.name == \"OVF\")'\n",
	.only_describes = true,
	.settings_size = sizeof(struct dump_settings),
	.options = {
		{ &input_group, SETTING(input), .without = "images cpu-model" },
		{ &dump_group },
		{ &filter_group, SETTING(filter),
		  .without = "pid tid comms dsos symbols event time own-sources" },
		{ &format_group, SETTING(format), .without = "top percent-limit" },
	},
	.run = run_dump,
};
