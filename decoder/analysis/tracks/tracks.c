#include "decoder/analysis/tracks/tracks.h"

#include "base/cleanup.h"
#include "decoder/analysis/tracks/start.h"

enum {
	MOST_BOXES = (384 << 20) / sizeof(struct box),
	/* The summary has no need of a finer level than one with a cell for so much trace. */
	BYTES_PER_CELL = 1 << 10,
	FEWEST_FINE_CELLS = 1024,
	FEWEST_CELLS = 16,
	/* So much trace takes well under 0.1 s to decode, or a few times that with inlines. */
	QUICK_BYTES = 3 << 20,
	/* A longer window takes the summary, if that is at most so many levels too coarse. */
	MOST_MISSING_LEVELS = 2,
};

void summary_deinit(struct summary *summary)
{
	track_set_deinit(&summary->set);
	*summary = (struct summary){ 0 };
}

static bool fill(struct track_set *set, struct query *query, struct error *err)
{
	const struct trace *trace = session_trace(query->session);
	struct time_window span = session_time_span(query->session);
	uint64_t length = span.last - span.first;
	AUTO(quality_deinit) struct quality quality = { query };
	bool has_samples = session_records(query->session)->by_type[PERF_RECORD_SAMPLE];

	if (!span.last || (trace && !trace_settings_clock(&trace->settings)))
		return error_set(
			err, ERROR_NO_DATA,
			"%s: the recording has no times to lay calls out by; record with -T, and with tsc for a trace",
			session_name(query->session));
	set->setup.coarsest = bit_length(length / FEWEST_CELLS);
	if (trace && query_wanted_trace(query) && !set->inlines) {
		set->setup.finest =
			bit_length(length / MAX(trace->size / BYTES_PER_CELL, FEWEST_FINE_CELLS));
		if (!track_set_add_trace(set, query, &quality, err))
			return false;
		if (set->has_calls || !has_samples)
			return track_set_add_samples(set, query, err);

		struct track_set empty = { { 0, set->setup.coarsest }, MOST_BOXES };

		track_set_deinit(set);
		*set = empty;
	}
	return query_build_index(query, err) && track_set_add_slices(set, query, err);
}

bool summary_fill(struct summary *summary, const struct query *query, bool inlines,
		  struct error *err)
{
	struct query whole = { query->session, &(struct filter){}, .progress = query->progress };

	*summary = (struct summary){ { .most_boxes = MOST_BOXES, .inlines = inlines }, true };
	if (fill(&summary->set, &whole, err) &&
	    (track_set_finish(&summary->set) || error_no_memory(err)))
		return true;
	summary_deinit(summary);
	return false;
}

/* The detail has its own depths, and cuts calls at its edges. */
static bool stands_alone(const struct tracks *tracks)
{
	return tracks->detail.inlines || tracks->detail.by_instructions;
}

/* By two cells of a level. What that sums up cannot reach from the old window to the new ends. */
static struct time_window widened(struct time_window window, unsigned level)
{
	uint64_t margin = BIT(MIN(level + 1, 63));

	return (struct time_window){ window.first - MIN(window.first, margin),
				     add_saturating(window.last, margin) };
}

/* Its windows are borrowed. */
static struct query query_of(const struct tracks *tracks, struct time_window *window)
{
	static const struct filter all;
	/* The records can have times though the trace has none. */
	bool has_times = window->last && session_trace(tracks->query->session)->settings.timed;

	return (struct query){ tracks->query->session,
			       &all,
			       { window, has_times },
			       .progress = tracks->query->progress };
}

static struct replay_start find_start(const struct tracks *tracks, struct time_window window,
				      const struct track_set *summary)
{
	struct query query = query_of(tracks, &window);

	return tracks_find_start(&query, tracks->query->filter, summary);
}

static bool add_detail(struct tracks *tracks, struct time_window window, struct replay_start start,
		       struct error *err)
{
	struct query query = query_of(tracks, &window);
	AUTO(quality_deinit) struct quality quality = { &query };
	struct track_set *detail = &tracks->detail;

	tracks->has_detail = true;
	detail->setup.finest = detail->setup.coarsest = tracks->level;
	detail->filter = tracks->query->filter;
	detail->summary = tracks->summary;
	detail->checkpoint = start.checkpoint;
	return track_set_add_trace(detail, &query, &quality, err) &&
	       (detail->by_instructions || !tracks->summary->has_samples ||
		track_set_add_samples(detail, &query, err)) &&
	       (track_set_finish(detail) || error_no_memory(err));
}

static bool prepare_instructions(struct tracks *tracks, struct error *err)
{
	struct time_window window = tracks->window;

	if (!query_wanted_trace(tracks->query))
		return error_set(err, ERROR_NO_DATA, "%s: only a trace counts instructions",
				 session_name(tracks->query->session));
	tracks->detail =
		(struct track_set){ .inlines = tracks->options.inlines, .by_instructions = true };
	tracks->window = tracks->options.instructions;
	tracks->detail.instructions = widened(tracks->window, tracks->level);
	return add_detail(tracks, window, find_start(tracks, window, NULL), err);
}

bool tracks_prepare(struct tracks *tracks, struct error *err)
{
	const struct track_set *summary = tracks->summary;
	struct time_window window = tracks->window = query_span(tracks->query);
	unsigned finest = summary->setup.finest;
	struct time_window wider = widened(window, finest);
	bool can_decode = summary->has_calls && wider.last <= summary->ready;
	struct replay_start start;

	tracks->level = bit_length(tracks->options.resolution / 2);
	if (tracks->options.by_instructions)
		return prepare_instructions(tracks, err);
	tracks->level = MIN(tracks->level, summary->setup.coarsest);
	if (can_decode && tracks->options.inlines &&
	    (start = find_start(tracks, window, NULL)).bytes <= QUICK_BYTES) {
		tracks->detail.inlines = true;
		return add_detail(tracks, window, start, err);
	}
	if (can_decode && tracks->level < finest) {
		start = find_start(tracks, wider, summary);
		if (start.bytes <= QUICK_BYTES || tracks->level + MOST_MISSING_LEVELS < finest)
			return add_detail(tracks, wider, start, err);
	}
	tracks->level = MAX(tracks->level, finest);
	return true;
}

void tracks_deinit(struct tracks *tracks)
{
	track_set_deinit(&tracks->detail);
}

bool tracks_have_inlined(const struct tracks *tracks)
{
	return tracks->detail.inlines || tracks->summary->inlines;
}

static bool add_thread(const struct tracks *tracks, uint64_t thread, struct time_window window,
		       struct boxes *boxes)
{
	const struct track_set *summary = tracks->summary;
	const struct track *whole = stands_alone(tracks) ? NULL : track_set_find(summary, thread);
	const struct track *detail = track_set_find(&tracks->detail, thread);
	const struct track *deepest = stands_alone(tracks) ? detail : whole;
	unsigned finest = summary->setup.finest;
	struct box_choice of_whole = { window, MAX(tracks->level, finest), !tracks->has_detail,
				       UINT64_MAX };
	struct box_choice of_detail = { window, tracks->level, true,
					stands_alone(tracks) ? UINT64_MAX : BIT(finest) };
	size_t first = boxes->count;

	if (!track_collect(summary, whole, of_whole, boxes) ||
	    !track_collect(&tracks->detail, detail, of_detail, boxes))
		return false;
	for (struct box *box = boxes->items + first; deepest && first < boxes->count;
	     box++, first++)
		if (box->kind == BOX_CALL)
			box->depth = (int16_t)CLAMP(box->depth + (int)deepest->reveals.count, 0,
						    INT16_MAX);
	return true;
}

static int by_place(const void *left, const void *right)
{
	const struct box *a = left, *b = right;

	return COMPARE(a->depth, b->depth)
		       ?: COMPARE(a->start, b->start) ?: COMPARE(a->end, b->end) ?: COMPARE(a->kind, b->kind);
}

bool tracks_of_thread(const struct tracks *tracks, uint64_t thread, struct boxes *boxes)
{
	boxes->count = 0;
	if (!add_thread(tracks, thread, tracks->window, boxes))
		return false;
	vector_sort(boxes, by_place);
	return true;
}

/* A thread's calls, cut to one of its runs. A sum goes whole to the run in which it ends. */
static bool add_calls_of_run(const struct tracks *tracks, struct box run, struct boxes *boxes)
{
	struct time_window part = { MAX(run.start, tracks->window.first),
				    MIN(run.end, tracks->window.last) };
	size_t kept = boxes->count;

	if (!add_thread(tracks, run.value, part, boxes))
		return false;
	for (size_t i = kept; i < boxes->count; i++) {
		struct box box = boxes->items[i];

		if (box.kind == BOX_OFF_CPU || (box.count > 1 && box.end > run.end))
			continue;
		if (box.count == 1)
			box.flags |= (box.start < run.start ? BOX_START_UNSEEN : 0) |
				     (box.end > run.end ? BOX_END_UNSEEN : 0);
		box.start = MAX(box.start, run.start);
		box.end = MIN(box.end, run.end);
		boxes->items[kept++] = box;
	}
	boxes->count = kept;
	return true;
}

static int by_end(const void *left, const void *right)
{
	const struct box *a = left, *b = right;

	return COMPARE(a->end, b->end) ?: COMPARE(a->start, b->start) ?: COMPARE(a->value, b->value);
}

/* Leaves out the threads that `others` has, unless that is NULL. */
static bool add_runs(const struct tracks *tracks, int32_t cpu, const struct cpu_runs *runs,
		     const struct cpu_runs *others, struct boxes *boxes)
{
	vector_for_each(run, runs) {
		struct box box = { run->start, run->end,	.value = run->thread,
				   .count = 1, .kind = BOX_RUN, .fill = 100 };

		if (run->cpu == cpu && box_touches(&box, tracks->window) &&
		    cpu_run_passes(run, runs, others, tracks->query->filter) &&
		    !vector_push(boxes, box))
			return false;
	}
	return true;
}

/*
 * Replaces `boxes` with the runs on a CPU that touch the window, in the order of their ends. The
 * records tell those better than a trace, unless that shows the very instruction of each switch.
 */
static bool list_runs(const struct tracks *tracks, int32_t cpu, struct boxes *boxes)
{
	const struct trace *trace = session_trace(tracks->query->session);
	const struct cpu_runs *recorded = tracks->runs;

	if (tracks->summary->has_calls &&
	    (trace->sync == SYNC_IS_POSSIBLE || trace->settings.switches == SWITCHES_NONE))
		recorded = NULL;
	boxes->count = 0;
	if ((recorded && !add_runs(tracks, cpu, recorded, NULL, boxes)) ||
	    !add_runs(tracks, cpu, &tracks->summary->runs, recorded, boxes))
		return false;
	vector_sort_unless_sorted(boxes, by_end);
	return true;
}

bool tracks_of_cpu(const struct tracks *tracks, int32_t cpu, struct boxes *boxes)
{
	AUTO(lane_setup_deinit) struct lane_setup setup = { tracks->level, tracks->level };
	AUTO(lane_deinit) struct lane lane = { 0 };

	if (!list_runs(tracks, cpu, boxes))
		return false;
	vector_for_each(run, boxes)
		if (!lane_add(&lane, &setup, run))
			return false;
	boxes->count = 0;
	if (!lane_finish(&lane, &setup) ||
	    !lane_collect(&lane, &setup,
			  (struct box_choice){ tracks->window, tracks->level, true, UINT64_MAX },
			  boxes))
		return false;
	for (size_t i = 0, runs = boxes->count; i < runs; i++)
		if (boxes->items[i].count == 1 && !add_calls_of_run(tracks, boxes->items[i], boxes))
			return false;
	vector_sort(boxes, by_place);
	return true;
}
