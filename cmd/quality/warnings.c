/* The warnings about gaps and losses, each with its cure. */
#include <inttypes.h>

#include "base/cleanup.h"
#include "cmd/output/message.h"
#include "cmd/quality/parts.h"
#include "decoder/analysis/info/explain.h"
#include "decoder/format/human.h"

static const char *const cures[GAP_CAUSE_COUNT] = {
	[GAP_OVERFLOW] = "record fewer timing packets (no cyc, a larger mtc_period)",
	[GAP_LOST_DATA] = "give perf record a larger buffer, as with -m,64M",
	[GAP_MISMATCH] = "check that the binaries are the ones that ran",
	[GAP_BAD_PACKET] = "'ptdecode dump' shows the bytes",
	[GAP_SNAPSHOT_HOLE] = "larger snapshots overlap more often",
};

static void warn_of_count(struct output *out, const struct quality *quality, uint64_t count,
			  const char *what)
{
	if (count)
		message_warn(out, "%s: %s: %s", session_name(quality->query->session), what,
			     human_count(count).text);
}

static void warn_of_records(struct output *out, const struct quality *quality)
{
	const struct perf_read_summary *records = session_records(quality->query->session);
	const struct machine_doubts *doubts =
		machine_doubts(session_machine(quality->query->session));

	if (records->damage.kind != PERF_INTACT)
		message_warn(out, "%s: the result is partial: %s",
			     session_name(quality->query->session), records->damage.message);
	warn_of_count(out, quality, quality_damaged_records(quality), "damaged records skipped");
	warn_of_count(out, quality, records->unknown, "records of unknown types skipped");
	warn_of_count(out, quality, doubts->guest_records, "records about guests not followed");
	/* Samples that suffer from it have a warning of their own. */
	warn_of_count(out, quality, quality->samples.unmapped_samples ? 0 : doubts->truncated_maps,
		      "processes with maps missing (raise perf record --proc-map-timeout)");
	warn_of_count(out, quality, doubts->stray_pokes, "changes to unmapped kernel code ignored");
	warn_of_count(out, quality, doubts->presumed_thunks,
		      "patched calls presumed to go through a thunk of retbleed=stuff");
	warn_of_count(out, quality, doubts->cut_jitdumps,
		      "jitdumps cut short, so later code is missing or taken for older code "
		      "(let the program exit, then copy its dump)");
	warn_of_count(out, quality, doubts->untimed_jitdumps,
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

static void warn_of_gaps(struct output *out, const struct quality *quality, enum gap_cause cause)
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
	message_warn(out, "%s: %s", session_name(quality->query->session), text_string(&text));
}

static void warn_of_tasks(struct output *out, const struct quality *quality)
{
	const struct trace_settings *settings = &session_trace(quality->query->session)->settings;
	uint64_t guesses = quality->trace.total.counts.guessed_tasks;

	if (guesses)
		message_warn(out, "%s: the task is a guess at %s place%s%s",
			     session_name(quality->query->session), human_count(guesses).text,
			     human_plural(guesses),
			     settings->traces_kernel
				     ? ", where a switch could not be matched with its record"
				     : ", as the times are too coarse; trace the kernel too, "
				       "or record with mtc=1,mtc_period=3");
	if (!settings->per_cpu || settings->in_samples || !settings->has_branches ||
	    (settings->timed && settings->switches != SWITCHES_NONE))
		return;
	message_warn(out,
		     "%s: tasks that shared a CPU cannot be told apart without %s; "
		     "record with %s, or with --per-thread",
		     session_name(quality->query->session),
		     settings->timed ? "switch records" : "times",
		     settings->timed ? "--switch-events" : "tsc=1");
}

static void warn_of_trace(struct output *out, const struct quality *quality)
{
	const struct trace_quality *total = &quality->trace.total;
	const struct trace *trace = session_trace(quality->query->session);

	warn_of_tasks(out, quality);
	for (enum gap_cause cause = 0; cause < GAP_CAUSE_COUNT; cause++)
		warn_of_gaps(out, quality, cause);
	warn_of_count(out, quality, total->counts.unmapped_gaps,
		      trace->file ? "gaps at addresses that no record maps"
				  : "gaps at addresses that are not in --images");
	warn_of_count(out, quality, trace->partial_buffers,
		      "buffers with holes at unknown places, as when a virtual machine runs");
	vector_for_each(mapping, &total->presumed)
		message_warn(out,
			     "%s: presumed that code which ran with no mapping in force was %s",
			     session_name(quality->query->session), (*mapping)->name);
}

void quality_warn_of_events(struct output *out, const struct perf_file *file)
{
	AUTO(text_deinit) struct text text = { 0 };

	if (file && explain_shortage(&text, file))
		message_warn(out, "%s: %s", file->name, text_string(&text));
}

void quality_warn(struct output *out, const struct quality *quality)
{
	if (!quality_is_complete(quality))
		out->writer.is_incomplete = true;
	warn_of_records(out, quality);
	quality_warn_of_events(out, session_file(quality->query->session));
	quality_warn_of_binaries(out, quality);
	quality_warn_of_samples(out, quality);
	if (quality->trace.queues.count)
		warn_of_trace(out, quality);
}

void quality_explain_failure(const struct quality *quality, struct error *err)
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
	error_format_prefix(err, "%s: no instruction of the trace could be decoded",
			    session_name(quality->query->session));
}
