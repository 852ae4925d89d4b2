#include "cmd/record/outcome.h"

#include "base/cleanup.h"
#include "base/format/human.h"
#include "cmd/output/message.h"
#include "cmd/output/shell.h"
#include "decoder/format/check/verdict.h"

static void print_cure(const struct verdict *verdict, const struct plan *plan)
{
	const struct quality *quality = &verdict->profile.quality;
	AUTO(text_deinit) struct text line = { 0 };

	/* Its problem would give a cure in perf's terms. */
	if (quality->trace.total.counts.gaps[GAP_LOST_DATA] || quality->samples.lost_records) {
		message_print(
			"a buffer ran full; %s",
			plan->is_cramped
				? "allow larger ones with 'sudo sysctl kernel.perf_event_mlock_kb=140000'"
			: plan->is_traced
				? "write to a faster disk, or keep less with --duration, --last or --trigger"
				: "take fewer samples, as with --perf=-F99");
		return;
	}
	if (!plan->is_traced && !quality->samples.samples) {
		message_print(
			"it had the CPU too briefly for a sample; let it do more, or add --perf=-F9999");
		return;
	}
	vector_for_each(problem, &verdict->problems.list) {
		if (*problem->hint) {
			message_print("%s", problem_text(problem, false, &line));
			return;
		}
	}
}

static void print_verdict(const struct verdict *verdict, const char *name)
{
	const struct quality *quality = &verdict->profile.quality;
	uint64_t instructions = trace_counts_instructions(&quality->trace.total.counts);
	uint64_t count = instructions ?: quality->samples.samples;
	AUTO(text_deinit) struct text faults = { 0 };

	for (size_t i = 0; i < verdict->finding_count; i++) {
		const char *detail = verdict->findings[i].detail;

		/* What follows is about check's options. */
		if (!verdict->findings[i].passed)
			text_printf(&faults, "%s%s: %.*s", faults.length ? "; " : "",
				    verdict->findings[i].name, (int)strcspn(detail, ";"), detail);
	}
	if (verdict->passed)
		message_print("PASS %s: %s %s%s, and nothing was lost", name,
			      human_count(count).text, instructions ? "instruction" : "sample",
			      human_plural(count));
	else
		message_print("FAIL %s: %s", name, text_string(&faults));
}

static void print_next_step(const struct record_settings *settings, const struct verdict *verdict)
{
	bool is_ring = settings->request.trigger || settings->request.last;
	const char *command = !verdict->passed ? "check" : is_ring ? "tail" : "report";
	AUTO(text_deinit) struct text file = { 0 };

	if (!string_equal(settings->output, "perf.data"))
		shell_add_word(&file, settings->output);
	message_print("next: ptdecode %s%s, or ptdecode view%s", command, text_string(&file),
		      text_string(&file));
}

bool record_conclude(const struct record_file *file, const struct record_settings *settings,
		     const struct plan *plan, bool quiet, struct error *err)
{
	struct recording_options options = settings->recording;
	struct output progress = { .quiet = quiet };

	if (quiet && !file->is_bundle)
		return true;
	options.input.files = (struct string_list){ (const char *[]){ file->path }, 1 };

	AUTO(recording_deinit) struct recording recording;
	AUTO(verdict_deinit) struct verdict verdict = { 0 };

	if (!recording_init(&recording, &options, &progress, err) ||
	    (!quiet && !verdict_init(&verdict, &recording.query, &USUAL_LIMITS, false, err)))
		return false;
	if (file->is_bundle && !record_file_pack(file, &recording.query, err))
		return error_hint(err, "the recording is in %s", file->path);
	progress_deinit(&recording.progress);
	if (quiet)
		return true;
	print_verdict(&verdict, file->output);
	if (!verdict.passed)
		print_cure(&verdict, plan);
	print_next_step(settings, &verdict);
	return true;
}
