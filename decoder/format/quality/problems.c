#include "decoder/format/quality/problems.h"

#include <inttypes.h>

#include "base/cleanup.h"
#include "base/format/human.h"
#include "decoder/analysis/info/explain.h"
#include "decoder/format/quality/inlined.h"
#include "decoder/format/quality/missing_names.h"
#include "decoder/format/quality/sample_problems.h"

void problems_add_sentence(struct problems *problems, enum problem_kind kind, const char *file,
			   struct sentence *sentence)
{
	char *message = arena_strdup(&problems->strings, text_string(&sentence->text));
	struct problem problem = { kind, file, message, "" };

	if (!message || sentence->text.failed) {
		problems->failed = true;
		return;
	}
	if (sentence->hint_offset) {
		message[sentence_cause_length(sentence)] = '\0';
		problem.hint = message + sentence->hint_offset;
	}
	problems->failed |= !vector_push(&problems->list, problem);
}

void problems_add(struct problems *problems, enum problem_kind kind, const char *file,
		  const char *format, ...)
{
	AUTO(sentence_deinit) struct sentence sentence = { 0 };
	va_list args;

	va_start(args, format);
	sentence_vprintf(&sentence, format, args);
	va_end(args);
	problems_add_sentence(problems, kind, file, &sentence);
}

/* As problems_add(), where the arguments hold no name, so that the hint may begin in them. */
static PRINTF_LIKE(4, 5) void add_words(struct problems *problems, enum problem_kind kind,
					const char *file, const char *format, ...)
{
	AUTO(text_deinit) struct text words = { 0 };
	AUTO(sentence_deinit) struct sentence sentence = { 0 };
	va_list args;

	va_start(args, format);
	text_vprintf(&words, format, args);
	va_end(args);
	sentence_add(&sentence, text_string(&words));
	problems_add_sentence(problems, kind, file, &sentence);
	problems->failed |= words.failed;
}

void problems_deinit(struct problems *problems)
{
	vector_deinit(&problems->list);
	arena_deinit(&problems->strings);
}

static const char *const cures[GAP_CAUSE_COUNT] = {
	[GAP_OVERFLOW] = "record fewer timing packets (no cyc, a larger mtc_period)",
	[GAP_LOST_DATA] =
		"the totals lack all that ran meanwhile, so give perf record a larger buffer, as with -m,64M",
	[GAP_MISMATCH] = "check that the binaries are the ones that ran",
	[GAP_BAD_PACKET] = "'ptdecode dump' shows the bytes",
	[GAP_SNAPSHOT_HOLE] = "larger snapshots overlap more often",
};

static void add_count(struct problems *problems, const struct quality *quality,
		      enum problem_kind kind, uint64_t count, const char *what)
{
	if (count)
		problems_add(problems, kind, session_name(quality->query->session), "%s: %s", what,
			     human_count(count).text);
}

static void add_records(struct problems *problems, const struct quality *quality)
{
	const struct perf_read_summary *records = session_records(quality->query->session);
	const struct machine_doubts *doubts =
		machine_doubts(session_machine(quality->query->session));

	if (records->damage.kind != PERF_INTACT)
		add_words(problems, PROBLEM_DAMAGED_FILE, session_name(quality->query->session),
			  "the result is partial: %s", records->damage.message);
	add_count(problems, quality, PROBLEM_DAMAGED_FILE, quality_damaged_records(quality),
		  "damaged records skipped");
	add_count(problems, quality, PROBLEM_IGNORED_RECORDS, records->unknown,
		  "records of unknown types skipped");
	add_count(problems, quality, PROBLEM_IGNORED_RECORDS, doubts->guest_records,
		  "records about guests not followed");
	/* Samples that suffer from it have a warning of their own. */
	add_count(problems, quality, PROBLEM_LOST_MAPS,
		  quality->samples.unmapped_samples ? 0 : doubts->truncated_maps,
		  "processes with maps missing (raise perf record --proc-map-timeout)");
	add_count(problems, quality, PROBLEM_IGNORED_RECORDS, doubts->stray_pokes,
		  "changes to unmapped kernel code ignored");
	add_count(problems, quality, PROBLEM_PRESUMED_CODE, doubts->presumed_thunks,
		  "patched calls presumed to go through a thunk of retbleed=stuff");
	add_count(problems, quality, PROBLEM_MISSING_BINARY, doubts->cut_jitdumps,
		  "jitdumps cut short, so later code is missing or taken for older code "
		  "(let the program exit, then copy its dump)");
	add_count(problems, quality, PROBLEM_PRESUMED_CODE, doubts->untimed_jitdumps,
		  "jitdumps on another clock, matched by address alone (record with -k mono)");
}

static void add_place(struct text *text, const struct trace_gap *gap)
{
	if (gap->cpu >= 0)
		text_printf(text, "cpu %d, ", gap->cpu);
	else if (gap->tid >= 0)
		text_printf(text, "tid %d, ", gap->tid);
	if (gap->time) {
		text_add(text, "time ");
		human_add_time(text, gap->time);
		text_add(text, ", ");
	}
	text_printf(text, "trace offset 0x%" PRIx64, gap->offset);
	if (gap->ip)
		text_printf(text, ", ip 0x%" PRIx64, gap->ip);
}

static void add_gaps(struct problems *problems, const struct quality *quality, enum gap_cause cause)
{
	uint64_t count = quality->trace.total.counts.gaps[cause];
	AUTO(text_deinit) struct text text = { 0 };

	if (!count)
		return;
	text_printf(&text, "%s gap%s where %s", human_count(count).text, human_plural(count),
		    gap_cause_explanation(cause));
	vector_for_each(gap, &quality->trace.total.gaps)
		if (gap->cause == cause) {
			text_add(&text, count > 1 ? " (one at " : " (");
			add_place(&text, gap);
			text_add_char(&text, ')');
			break;
		}
	if (cures[cause] && !(cause == GAP_LOST_DATA &&
			      session_records(quality->query->session)->damage.kind != PERF_INTACT))
		text_printf(&text, "; %s", cures[cause]);
	add_words(problems, PROBLEM_GAP, session_name(quality->query->session), "%s",
		  text_string(&text));
	problems->failed |= text.failed;
}

static void add_tasks(struct problems *problems, const struct quality *quality)
{
	const struct trace_settings *settings = &session_trace(quality->query->session)->settings;
	uint64_t guesses = quality->trace.total.counts.guessed_tasks;

	if (guesses)
		add_words(problems, PROBLEM_GUESSED_TASKS, session_name(quality->query->session),
			  "the task is a guess at %s place%s%s", human_count(guesses).text,
			  human_plural(guesses),
			  settings->traces_kernel
				  ? ", where a switch could not be matched with its record"
				  : ", as the times are too coarse; trace the kernel too, "
				    "or record with mtc=1,mtc_period=3");
	if (!settings->per_cpu || settings->in_samples || !settings->has_branches ||
	    (settings->timed && settings->switches != SWITCHES_NONE))
		return;
	problems_add(problems, PROBLEM_GUESSED_TASKS, session_name(quality->query->session),
		     "tasks that shared a CPU cannot be told apart without %s; "
		     "record with %s, or with --per-thread",
		     settings->timed ? "switch records" : "times",
		     settings->timed ? "--switch-events" : "tsc=1");
}

/* The loss of a buffer's last bytes may stand for most of the run, which no percentage shows. */
static uint64_t count_queues_that_break_off(const struct trace *trace)
{
	uint64_t count = 0;

	vector_for_each(queue, &trace->queues)
		count += trace_queue_ends_in_loss(queue);
	return count;
}

static void add_trace(struct problems *problems, const struct quality *quality)
{
	const struct trace_quality *total = &quality->trace.total;
	const struct trace *trace = session_trace(quality->query->session);

	add_tasks(problems, quality);
	for (enum gap_cause cause = 0; cause < GAP_CAUSE_COUNT; cause++)
		add_gaps(problems, quality, cause);
	if (total->counts.gaps[GAP_LOST_DATA] &&
	    session_records(quality->query->session)->damage.kind == PERF_INTACT)
		add_count(
			problems, quality, PROBLEM_GAP, count_queues_that_break_off(trace),
			"traces that never went on after a loss, so that all that ran later is missing");
	add_count(problems, quality, PROBLEM_GAP, total->counts.unmapped_gaps,
		  trace->file ? "gaps at addresses that no record maps"
			      : "gaps at addresses that are not in --images");
	add_count(problems, quality, PROBLEM_GAP, trace->partial_buffers,
		  "buffers with holes at unknown places, as when a virtual machine runs");
	vector_for_each(mapping, &total->presumed)
		problems_add(problems, PROBLEM_PRESUMED_CODE, session_name(quality->query->session),
			     "presumed that code which ran with no mapping in force was %s",
			     (*mapping)->name);
}

static void add_samples(struct problems *problems, const struct quality *quality)
{
	const char *name = session_name(quality->query->session);
	const struct stack_quality *stacks = &quality->sampled_stacks;

	for (const struct quality_count *row = sample_counts; row->key; row++) {
		uint64_t count = quality_count_of(quality, row);

		if (count && row->warning)
			add_words(problems, row->kind, name, "%s %s%s %s %s",
				  human_count(count).text, row->noun, human_plural(count),
				  row->fate, row->warning);
	}
	for (enum stack_cut cut = STACK_NOT_CUT + 1; cut < STACK_CUT_COUNT; cut++)
		if (stacks->cut[cut])
			problems_add(problems, PROBLEM_CUT_STACKS, name,
				     "%s of stacks are cut short (%s); %s",
				     human_percent(stacks->cut[cut], stacks->count).text,
				     stack_cut_name(cut), stack_cut_cure(cut));
}

void problems_add_events(struct problems *problems, const struct perf_file *file)
{
	AUTO(text_deinit) struct text text = { 0 };

	if (file && explain_shortage(&text, file))
		add_words(problems, PROBLEM_DOUBTFUL_SAMPLES, file->name, "%s", text_string(&text));
	problems->failed |= text.failed;
}

bool problems_add_all(struct problems *problems, const struct quality *quality)
{
	problems->is_incomplete |= !quality_is_complete(quality);
	add_records(problems, quality);
	problems_add_events(problems, session_file(quality->query->session));
	problems_add_binaries(problems, quality);
	add_samples(problems, quality);
	if (quality->trace.queues.count)
		add_trace(problems, quality);
	return !problems->failed;
}

static void explain_failure(const struct quality *quality, struct error *err)
{
	const struct trace_quality *total = &quality->trace.total;

	if (!session_trace(quality->query->session)->settings.has_tnt)
		error_format(
			err, ERROR_NO_DATA,
			"it was recorded with notnt; 'ptdecode script' shows the addresses that it has");
	else if (!total->counts.trace_bytes)
		error_format(
			err, ERROR_NO_DATA,
			"its %s hold no PSB to start from; record more, or with a shorter psb_period",
			human_bytes(total->counts.bytes_before_sync).text);
	else if (session_file(quality->query->session) && total->counts.unmapped_gaps &&
		 total->counts.unmapped_gaps == total->counts.gaps[GAP_MISSING_CODE])
		error_format(err, ERROR_NO_DATA,
			     "no record says what was mapped where it ran; "
			     "'ptdecode info' shows what was recorded");
	else if (total->counts.gaps[GAP_MISSING_CODE])
		error_format(err, ERROR_NO_DATA, "the code that ran is missing; supply it with %s",
			     session_file(quality->query->session) ? "--symfs or --binary"
								   : "--images");
	else
		error_format(
			err, ERROR_NO_DATA,
			"it is damaged, or does not fit the code; 'ptdecode dump' shows its packets");
	error_format_prefix(err, "no instruction of the trace could be decoded");
}

void quality_explain_failure(const struct quality *quality, struct error *err)
{
	explain_failure(quality, err);
	error_format_prefix(err, "%s", session_name(quality->query->session));
}

void problems_add_failure(struct problems *problems, const struct quality *quality)
{
	struct error why;

	explain_failure(quality, &why);
	problems_add(problems, PROBLEM_UNDECODABLE, session_name(quality->query->session), "%s; %s",
		     why.message, why.hint);
}

const char *problem_text(const struct problem *problem, bool with_file, struct text *text)
{
	text_clear(text);
	if (with_file && problem->file)
		text_printf(text, "%s: ", problem->file);
	text_printf(text, "%s%s%s", problem->message, *problem->hint ? "; " : "", problem->hint);
	return text_string(text);
}

void problems_warn(const struct problems *problems, struct writer *writer)
{
	AUTO(text_deinit) struct text text = { 0 };

	vector_for_each(problem, &problems->list)
		writer_warn(writer, "%s", problem_text(problem, true, &text));
	writer->is_incomplete |= problems->is_incomplete;
	writer->text.failed |= problems->failed || text.failed;
}

void quality_warn(struct writer *writer, const struct quality *quality)
{
	AUTO(problems_deinit) struct problems problems = { 0 };

	warn_of_unused_names(writer, quality->query);
	warn_of_missing_sources(writer, quality);
	if (writer->take_quality) {
		writer->take_quality(writer, quality);
		return;
	}
	problems_add_all(&problems, quality);
	problems_warn(&problems, writer);
}
