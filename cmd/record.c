/* ptdecode record: has perf make the recording that suits this machine. */
#include "base/cleanup.h"
#include "cmd/output/message.h"
#include "cmd/output/shell.h"
#include "cmd/record/outcome.h"

static enum exit_status print_command(const struct record_settings *settings, struct plan *plan,
				      struct error *err)
{
	struct output out;

	if (settings->request.trigger)
		plan_add(plan, "--event=mem:ADDRESS:x:u");
	plan_add(plan, "--output=%s", settings->output);
	if (settings->pid)
		plan_add(plan, "--pid=%d", (int)settings->pid);
	else
		plan_add(plan, "--");
	for (const char *const *word = settings->words.items; word && *word; word++)
		plan_add(plan, "%s", *word);
	if (!output_init(&out, &(struct output_options){ .no_pager = true }, err))
		return STATUS_NO_RESULT;
	text_add(&out.text, plan->arguments.items[0]);
	for (size_t i = 1; i < plan->arguments.count; i++)
		shell_add_word(&out.text, plan->arguments.items[i]);
	text_add_char(&out.text, '\n');
	out.text.failed |= plan->failed;
	return status_of(output_finish(&out, err));
}

static bool record(struct run *run, const struct record_settings *settings, const struct host *host,
		   struct plan *plan, bool quiet, struct error *err)
{
	AUTO(record_file_deinit) struct record_file file;

	if (!record_file_init(&file, settings->output, err))
		return false;
	if (!run_record(run, settings, host, plan, file.path, err)) {
		if (!run->has_recorded)
			record_file_restore(&file);
		return false;
	}
	if (settings->request.trigger && !settings->request.last && !run->snapshots) {
		record_file_restore(&file);
		return error_set(
			err, ERROR_NO_DATA,
			"%s was not called, so there is no snapshot; with --last, the end would be kept",
			settings->request.trigger);
	}
	run_allow_signals(run);
	return record_conclude(&file, settings, plan, quiet, err);
}

static enum exit_status run_record_command(const void *values, struct output *out,
					   struct error *err)
{
	const struct record_settings *settings = values;
	AUTO(plan_deinit) struct plan plan;
	AUTO(run_deinit) struct run run = { 0 };
	struct host host;

	host_probe(&host, "");
	if (!plan_init(&plan, &host, &settings->request, err))
		return STATUS_NO_RESULT;
	if (plan.instead && !out->quiet)
		message_print("%s", plan.instead);
	if (settings->dry_run)
		return print_command(settings, &plan, err);

	bool has_recording = record(&run, settings, &host, &plan, out->quiet, err);

	/* Said at once, as the program may run for much longer. */
	if (!has_recording)
		message_print("%s", error_text(err).text);
	*err = (struct error){ "" };
	run_wait_for_program(&run);
	return run.program.status ? (enum exit_status)run.program.status : status_of(has_recording);
}

static bool add_word(void *values, const char *word, struct error *err)
{
	return option_add_string(&((struct record_settings *)values)->words, word, err);
}

static bool finish_settings(void *values, struct error *err)
{
	struct record_settings *settings = values;

	if (!settings->words.count == !settings->pid)
		return error_set(err, ERROR_ARGUMENT,
				 "give either a program to run, or -p and a process");
	if (settings->pid > INT32_MAX)
		return error_set(err, ERROR_ARGUMENT, "-p: no process has so high an id");
	if (settings->snapshots && !settings->request.trigger)
		return error_set(err, ERROR_ARGUMENT,
				 "--snapshots counts the calls of a --trigger");
	if (settings->output && (!*settings->output || string_equal(settings->output, "-")))
		return error_set(err, ERROR_ARGUMENT,
				 "-o needs a file, as the program keeps standard output");
	/* perf would let ours win without a word. */
	vector_for_each(argument, &settings->request.perf_arguments)
		if (strstr(*argument, "-o") == *argument ||
		    strstr(*argument, "--output") == *argument)
			return error_set(err, ERROR_ARGUMENT,
					 "give -o to ptdecode, and not to perf");
	settings->snapshots = settings->snapshots ?: 1;
	settings->output = settings->output ?: "perf.data";
	return !settings->words.count || vector_push(&settings->words, NULL) ||
	       error_no_memory(err);
}

static void deinit_settings(void *values)
{
	struct record_settings *settings = values;

	vector_deinit(&settings->words);
	vector_deinit(&settings->request.perf_arguments);
}

#define SETTING(field) offsetof(struct record_settings, field)

static bool set_duration(void *field, const char *value, struct error *err)
{
	return option_set_duration(field, value, err) &&
	       (*(uint64_t *)field || error_set(err, ERROR_ARGUMENT, "it must be more than 0"));
}

static const struct option_row record_rows[] = {
	{ "pid", 'p', "PID", option_set_positive, SETTING(pid),
	  "record a process that is running" },
	{ "duration", 'd', "TIME", set_duration, SETTING(duration),
	  "stop recording after TIME, such as 2s" },
	{ "kernel", 'k', NULL, option_set_true, SETTING(request.kernel),
	  "record what the kernel does for it too" },
	{ "trigger", 0, "FUNCTION", option_set_string, SETTING(request.trigger),
	  "keep only the moments before FUNCTION is called" },
	{ "snapshots", 0, "N", option_set_positive, SETTING(snapshots),
	  "do so for its first N calls (1)" },
	{ "last", 0, NULL, option_set_true, SETTING(request.last),
	  "keep only the moments before the end or Ctrl-C" },
	{ "perf", 0, "ARGUMENT", option_add_string, SETTING(request.perf_arguments),
	  "pass this on to perf record; may be repeated" },
	{ "dry-run", 'n', NULL, option_set_true, SETTING(dry_run), "only print the perf command" },
	{ "output", 'o', "FILE", option_set_string, SETTING(output),
	  "perf.data by default; NAME.tar.zst for a bundle" },
	{ 0 },
};

static const struct option_group record_group = { "Options",	   record_rows,
						  add_word,	   finish_settings,
						  deinit_settings, .operand_ends_options = true };

const struct command record_command = {
	.name = "record",
	.summary = "record a program with perf, as well as this machine can",
	.operands = "[--] PROGRAM [ARGUMENT...] | -p PID",
	.examples = "  ptdecode record -- ./app\n"
		    "  ptdecode record --kernel -p 4242 --duration 2s\n"
		    "  ptdecode record --trigger on_timeout -- ./server\n"
		    "  ptdecode record --last -- ./flaky\n",
	.runs_program = true,
	.settings_size = sizeof(struct record_settings),
	.options = {
		{ &record_group, 0 },
		{ &binaries_group, SETTING(recording.binaries) },
		{ &work_group, SETTING(recording.work) },
	},
	.run = run_record_command,
};
