/* ptdecode export: a recording as the input of a viewer, a coverage tool or a compiler. */
#include "decoder/format/export/export.h"

#include "base/cleanup.h"
#include "cmd/recording.h"

struct export_settings {
	struct recording_options recording;
	struct export_options options;
	const struct export_format *format; /* NULL if it was not given */
};

static enum exit_status run_export(const void *values, struct output *out, struct error *err)
{
	const struct export_settings *settings = values;
	const struct export_format *implied = export_format_of_file(out->path, err);
	const struct export_format *format = settings->format ? settings->format : implied;

	if (!format)
		return STATUS_USAGE;
	if (implied && implied != format)
		writer_warn(&out->writer, "%s gets the format %s, though its name suggests %s",
			    out->path, format->name, implied->name);
	if (!export_check(format, &settings->options, err))
		return STATUS_USAGE;
	if (format->is_binary && isatty(out->fd)) {
		error_format(err, ERROR_ARGUMENT,
			     "%s is a binary format, and not for a terminal; give -o FILE",
			     format->name);
		return STATUS_USAGE;
	}

	AUTO(recording_deinit) struct recording recording;

	return status_of(
		recording_init(&recording, &settings->recording, out, err) &&
		export_write(format, &recording.query, &settings->options, &out->writer, err));
}

static bool set_format(void *field, const char *name, struct error *err)
{
	const struct export_format **format = field;

	*format = export_format_named(name, err);
	return *format;
}

#define SETTING(field) offsetof(struct export_settings, field)

static const struct option_row export_rows[] = {
	{ "format", 'f', "NAME", set_format, SETTING(format),
	  "see below; by default it follows from the name of -o" },
	{ 0 },
};

static const struct option_group export_group = { "Options", export_rows };

const struct command export_command = {
	.name = "export",
	.summary = "write flame graphs, timelines, coverage or PGO profiles",
	.operands = "[FILE]",
	.examples = "  ptdecode export -o flame.html\n"
		    "  ptdecode export --min-duration 2us -o calls.pftrace\n"
		    "  ptdecode export -o coverage.info\n"
		    "  ptdecode export --format bolt --dsos server -o server.preagg\n"
		    "\n"
		    "Formats:\n"
		    "  flamegraph folded pprof callgrind perfetto chrome lcov bolt llvm autofdo\n",
	.settings_size = sizeof(struct export_settings),
	.options = {
		RECORDING_OPTIONS(SETTING(recording)),
		{ &export_group, 0 },
		{ &export_options_group, SETTING(options) },
	},
	.run = run_export,
};
