/* ptdecode pack: a recording with its binaries, in one file. */
#include "base/cleanup.h"
#include "base/format/human.h"
#include "cmd/output/message.h"
#include "cmd/recording.h"
#include "decoder/format/bundle/bundle.h"

static enum exit_status run_pack(const void *values, struct output *out, struct error *err)
{
	if (out->terminal.columns) {
		error_format(err, ERROR_ARGUMENT,
			     "a bundle is not for a terminal; name a file with -o");
		return STATUS_USAGE;
	}

	AUTO(recording_deinit) struct recording recording;
	struct bundle_summary packed;

	if (!recording_init(&recording, values, out, err))
		return STATUS_NO_RESULT;
	progress_init(&recording.progress, out, "packing");
	if (!bundle_write(&recording.query, &out->writer, &packed, err))
		return STATUS_NO_RESULT;
	if (!out->quiet)
		message_print("packed the recording and %s file%s into %s%s; %s not found",
			      human_count(packed.files).text, human_plural(packed.files),
			      human_bytes(packed.size).text,
			      packed.has_command_line ? ", with the command line that was recorded"
						      : "",
			      human_count(packed.lacking).text);
	return STATUS_OK;
}

#define SETTING(field) offsetof(struct recording_options, field)

const struct command pack_command = {
	.name = "pack",
	.summary = "put a recording and its binaries into one file",
	.operands = "[FILE] -o BUNDLE",
	.examples = "  ptdecode pack -o run.tar.zst\n"
		    "  ptdecode pack --symfs /proc/4242/root app.data -o app.tar.zst\n"
		    "  ptdecode report run.tar.zst\n",
	.settings_size = sizeof(struct recording_options),
	.options = {
		{ &input_group, SETTING(input), .without = "raw-pt images cpu-model" },
		{ &binaries_group, SETTING(binaries) },
		{ &work_group, SETTING(work) },
	},
	.run = run_pack,
};
