/* The slices of a trace: one for each frame, absence and PTWRITE. */
#include "base/cleanup.h"
#include "decoder/analysis/profile_row.h"
#include "decoder/analysis/slices.h"
#include "decoder/analysis/stacks/timeline.h"

struct slicer {
	struct timeline_sink sink;
	struct slice_set *set;
	struct row_table verdicts; /* only to apply the filter */
};

static void slicer_deinit(struct slicer *slicer)
{
	row_table_deinit(&slicer->verdicts);
}

static bool add_edge(struct slicer *slicer, struct slice_thread *thread,
		     const struct moment *moment)
{
	if (!row_table_passes(&slicer->verdicts, moment->frame.function))
		return !slicer->verdicts.failed;
	if (moment->kind == MOMENT_ENTER)
		return slice_begin(
			slicer->set, thread,
			(struct slice){ moment->since ? moment->since : moment->time,
					.function = moment->frame.function, .kind = SLICE_CALL,
					.start_is_unseen = moment->frame.entry == ENTERED_UNSEEN,
					.is_resumed = moment->frame.entry == ENTERED_AGAIN });
	if (!thread->pending.count)
		return true;
	vector_last(&thread->pending)->is_inferred = moment->frame.is_presumed;
	vector_last(&thread->pending)->end_is_unseen = moment->frame.exit == LEFT_UNSEEN;
	return slice_end(slicer->set, thread, moment->time);
}

static bool add_span(struct slice_set *set, struct slice_thread *thread,
		     const struct moment *moment)
{
	struct slice slice = { moment->since ? moment->since : moment->time };

	if (moment->kind == MOMENT_PTWRITE) {
		slice.kind = SLICE_PTWRITE;
		slice.value = moment->value;
	} else if (moment->kind == MOMENT_GAP) {
		slice.kind = SLICE_GAP;
		slice.cause = moment->cause;
	} else {
		slice.kind = moment->kind == MOMENT_OFF_CPU ? SLICE_OFF_CPU : SLICE_UNTRACED;
	}
	return slice_begin(set, thread, slice) && slice_end(set, thread, moment->time);
}

static bool take(struct timeline_sink *sink, const struct moment *moment, struct error *err)
{
	struct slicer *slicer = CONTAINER_OF(sink, struct slicer, sink);
	struct slice_set *set = slicer->set;

	if (!vector_extend_to(&set->threads, (size_t)moment->thread->number + 1))
		return error_no_memory(err);

	struct slice_thread *thread = &set->threads.items[moment->thread->number];

	thread->id = moment->thread->id;
	thread->owner = moment->thread->owner;
	if (moment->kind == MOMENT_ENTER || moment->kind == MOMENT_LEAVE)
		return add_edge(slicer, thread, moment) || error_no_memory(err);
	return add_span(set, thread, moment) || error_no_memory(err);
}

bool slices_add_trace(struct slice_set *set, struct session *session, struct error *err)
{
	const struct trace_settings *settings = &session_trace(session)->settings;
	AUTO(slicer_deinit)
	struct slicer slicer = { { take }, set, .verdicts.filter = session_filter(session) };

	if (!session_file(session))
		return error_set(
			err,
			"%s: a bare stream does not say how fast its clock runs; export a flame graph",
			session_name(session));
	if (!trace_settings_clock(settings))
		return error_set(
			err,
			"%s: the trace has no times to lay calls out by; record with -e intel_pt/tsc,cyc/u, or export a flame graph",
			session_name(session));
	set->event = session_wanted_trace(session);
	return timeline_replay(session, &slicer.sink, &set->quality, err);
}
