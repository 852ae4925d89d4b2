/* The slices of a trace: one for each frame, absence and PTWRITE. */
#include "base/cleanup.h"
#include "decoder/analysis/profile/row.h"
#include "decoder/analysis/timeline/slices.h"
#include "decoder/analysis/timeline/timeline.h"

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
		     const struct call_event *event)
{
	if (!row_table_passes(&slicer->verdicts, event->frame.function))
		return !slicer->verdicts.failed;
	if (!own_functions_has(&slicer->set->own, event->frame.function))
		return true;
	if (event->kind == CALL_EVENT_ENTER)
		return slice_begin(
			slicer->set, thread,
			(struct slice){ event->since ? event->since : event->time,
					.function = event->frame.function, .kind = SLICE_CALL,
					.start_is_unseen = event->frame.entry == ENTERED_UNSEEN,
					.is_resumed = event->frame.entry == ENTERED_AGAIN });
	if (!thread->pending.count)
		return true;
	vector_last(&thread->pending)->is_inferred = event->frame.is_presumed;
	vector_last(&thread->pending)->end_is_unseen = event->frame.exit == LEFT_UNSEEN;
	return slice_end(slicer->set, thread, event->time);
}

static bool add_span(struct slice_set *set, struct slice_thread *thread,
		     const struct call_event *event)
{
	struct slice slice = { event->since ? event->since : event->time };

	if (event->kind == CALL_EVENT_PTWRITE) {
		slice.kind = SLICE_PTWRITE;
		slice.value = event->value;
	} else if (event->kind == CALL_EVENT_GAP) {
		slice.kind = SLICE_GAP;
		slice.cause = event->cause;
	} else {
		slice.kind = event->kind == CALL_EVENT_OFF_CPU ? SLICE_OFF_CPU : SLICE_UNTRACED;
	}
	return slice_begin(set, thread, slice) && slice_end(set, thread, event->time);
}

static bool take(struct timeline_sink *sink, const struct call_event *event, struct error *err)
{
	struct slicer *slicer = CONTAINER_OF(sink, struct slicer, sink);
	struct slice_set *set = slicer->set;

	if (!vector_extend_to(&set->threads, (size_t)event->thread->number + 1))
		return error_no_memory(err);

	struct slice_thread *thread = &set->threads.items[event->thread->number];

	thread->id = event->thread->id;
	thread->cpu_task = event->thread->cpu_task;
	if (event->kind == CALL_EVENT_ENTER || event->kind == CALL_EVENT_LEAVE)
		return add_edge(slicer, thread, event) || error_no_memory(err);
	return add_span(set, thread, event) || error_no_memory(err);
}

bool slices_add_trace(struct slice_set *set, struct query *query, struct error *err)
{
	const struct trace_settings *settings = &session_trace(query->session)->settings;
	AUTO(slicer_deinit)
	struct slicer slicer = { { take, .inlined = set->inlines ? INLINED_FILTERED : INLINED_NONE,
				   .skips_instant_inlined = true, .is_clipped = true },
				 set,
				 .verdicts.filter = query->filter };

	if (!session_file(query->session))
		return error_set(
			err, ERROR_NO_DATA,
			"%s: a bare stream does not say how fast its clock runs; export a flame graph",
			session_name(query->session));
	if (!trace_settings_clock(settings))
		return error_set(
			err, ERROR_NO_DATA,
			"%s: the trace has no times to lay calls out by; record with -e intel_pt/tsc,cyc/u, or export a flame graph",
			session_name(query->session));
	set->event = query_wanted_trace(query);
	return timeline_replay(query, &slicer.sink, &set->quality, err);
}
