/* Turns the events of a timeline into the boxes of tracks, and into runs on CPUs. */
#include "base/cleanup.h"
#include "decoder/analysis/timeline/timeline.h"
#include "decoder/analysis/tracks/track_set.h"

struct filler {
	struct timeline_sink sink;
	struct track_set *set;
	const struct block *blocks;
	VECTOR(struct track *) tracks; /* by the number of their threads */
	bool failed;
};

static void filler_deinit(struct filler *filler)
{
	vector_deinit(&filler->tracks);
}

static NO_INLINE struct track *add_track(struct filler *filler,
					 const struct timeline_thread *thread)
{
	struct track_set *set = filler->set;
	struct track *track = track_set_get(set, thread->id.thread, thread->cpu_task);

	if (!track || !vector_extend_to(&filler->tracks, (size_t)thread->number + 1) ||
	    !vector_extend_to(&track->open, 1))
		return NULL;

	const struct track *whole =
		set->summary ? track_set_find(set->summary, track->thread) : NULL;
	const struct cpu_task *task = whole ? &whole->cpu_task : &thread->cpu_task;

	track->is_left_out =
		set->filter && !filter_passes_task(set->filter, task->pid, task->tid, task->comm);
	track->whole = set->inlines || set->by_instructions ? NULL : whole;
	return filler->tracks.items[thread->number] = track;
}

/* NULL if memory ran out. */
static struct track *track_of(struct filler *filler, const struct timeline_thread *thread)
{
	if (likely(thread->number < filler->tracks.count && filler->tracks.items[thread->number]))
		return filler->tracks.items[thread->number];
	return add_track(filler, thread);
}

static bool add_instants(struct track_set *set, struct track *track, struct open_box *call)
{
	struct box box = call->instants;

	call->instants.count = 0;
	return !box.count || track_set_add(set, &track->calls, &box);
}

/* The calls that are open now will not be over in no time. */
static bool settle(struct track_set *set, struct track *track)
{
	for (; track->settled < track->open.count; track->settled++)
		if (!add_instants(set, track, &track->open.items[track->settled]))
			return false;
	return true;
}

static int16_t next_depth(const struct track *track)
{
	return (int16_t)((ptrdiff_t)MIN(track->open.count - 1, INT16_MAX) -
			 (ptrdiff_t)track->revealed);
}

static void note_instants(struct track *track, const struct function *function, uint64_t calls,
			  unsigned flags)
{
	struct box *instants = &vector_last(&track->open)->instants;

	calls += instants->count;
	*instants = (struct box){ track->now,
				  track->now,
				  .function = function,
				  .count = (uint32_t)MIN(calls, UINT32_MAX),
				  .depth = next_depth(track),
				  .flags = calls > 1 ? flags & BOX_INFERRED : flags & 15,
				  .fill = 100 };
	track->settled = MIN(track->settled, track->open.count - 1);
}

static bool end_run(struct track_set *set, struct track *track, uint64_t time)
{
	if (!track->is_running)
		return true;
	track->is_running = false;
	track->run.end = MAX(time, track->run.start);
	return cpu_runs_add(&set->runs, track->run, track->cpu_task);
}

/* A thread is on a CPU from the end of each wait or gap to the start of the next. */
static bool follow_run(struct track_set *set, struct track *track, const struct call_event *event)
{
	const struct cpu_task *task = &event->thread->cpu_task;

	if (task->cpu != track->run.cpu && !end_run(set, track, track->last_time))
		return false;
	if (!track->is_running)
		track->run = (struct cpu_run){ track->last_time, 0, track->thread, task->cpu };
	track->is_running = true;
	track->cpu_task = *task;
	track->last_time = event->time;
	return (event->kind != CALL_EVENT_OFF_CPU && event->kind != CALL_EVENT_GAP) ||
	       end_run(set, track, event->since);
}

/* Comes before each event. */
static bool advance(struct track_set *set, struct track *track, const struct call_event *event)
{
	uint64_t now = set->by_instructions ? track->instructions : event->time;

	if (unlikely(!track->last_time))
		track->first_time = track->last_time = event->since ?: event->time;
	if (!follow_run(set, track, event))
		return false;
	if (now <= track->now)
		return true;
	track->now = now;
	while (track->whole && track->revealed < track->whole->reveals.count &&
	       track->whole->reveals.items[track->revealed] < now)
		track->revealed++;
	return settle(set, track);
}

/* Whether the frame that is being entered lies under all that came before. */
static bool is_revealed(const struct track *track, const struct call_event *event)
{
	const struct track *whole = track->whole;

	if (event->frame.entry != ENTERED_UNSEEN || event->frame.depth ||
	    (event->since >= event->time && !track->instructions))
		return false;
	if (whole)
		return track->revealed < whole->reveals.count &&
		       whole->reveals.items[track->revealed] == event->time;
	return event->since <= track->first_time && track->revealed < MOST_FRAMES;
}

static bool enter(struct track_set *set, struct track *track, const struct call_event *event)
{
	struct box box = { track->now, .function = event->frame.function, .count = 1,
			   .flags = event->frame.entry == ENTERED_UNSEEN ? BOX_START_UNSEEN : 0,
			   .fill = 100 };

	if (unlikely(is_revealed(track, event))) {
		if (!settle(set, track) || !vector_push(&track->reveals, event->time))
			return false;
		track->revealed++;
		box.start = set->by_instructions ? 0 : track->first_time;
	}
	box.depth = next_depth(track);
	set->has_calls = true;
	set->ready = event->time;
	return vector_push(&track->open, (struct open_box){ box });
}

/*
 * Where a detail's replay ends, it leaves the calls of the threads that sleep. Such a call seems
 * short, but goes on in the summary. False if memory ran out.
 */
static bool find_sequel(const struct track_set *set, const struct track *track,
			const struct box *box, bool *is_found)
{
	AUTO(boxes_deinit) struct boxes longer = { 0 };
	struct box_choice choice = { { box->end + 1, box->end + 1 },
				     set->summary->setup.finest,
				     .too_long = UINT64_MAX };

	if (!track_collect(set->summary, track->whole, choice, &longer))
		return false;
	vector_for_each(each, &longer)
		*is_found |= each->kind == BOX_CALL && each->depth == box->depth &&
			     each->function == box->function && each->start <= box->start;
	return true;
}

static bool leave(struct track_set *set, struct track *track, const struct call_event *event)
{
	if (track->open.count == 1)
		return true;

	struct open_box *call = &track->open.items[--track->open.count];
	struct box box = call->box;
	struct box interrupt = { box.start, track->now, .count = 1, .kind = BOX_INTERRUPT,
				 .fill = 100 };
	bool goes_on = false;

	box.end = track->now;
	box.flags |= (event->frame.is_presumed ? BOX_INFERRED : 0) |
		     (event->frame.exit == LEFT_UNSEEN ? BOX_END_UNSEEN : 0);
	track->settled = MIN(track->settled, track->open.count);
	if (box.flags & BOX_END_UNSEEN && track->whole && !find_sequel(set, track, &box, &goes_on))
		return false;
	if (goes_on)
		return add_instants(set, track, call);
	if (event->frame.link == LINK_INTERRUPT && !track_set_add(set, &track->calls, &interrupt))
		return false;
	if (box.start < box.end)
		return add_instants(set, track, call) && track_set_add(set, &track->calls, &box);
	note_instants(track, box.function, (uint64_t)call->instants.count + 1, box.flags);
	return true;
}

static bool add_span(struct track_set *set, struct track *track, const struct call_event *event)
{
	struct box box = { set->by_instructions || !event->since ? track->now
								 : MIN(event->since, track->now),
			   track->now, .count = 1, .fill = 100 };

	if (event->kind == CALL_EVENT_PTWRITE) {
		box.kind = BOX_PTWRITE;
		box.value = event->value;
	} else if (event->kind == CALL_EVENT_GAP) {
		box.kind = BOX_GAP;
		box.value = event->cause;
	} else if (event->kind == CALL_EVENT_OFF_CPU) {
		box.kind = BOX_OFF_CPU;
	} else {
		box.kind = event->was_interrupted ? BOX_INTERRUPT : BOX_UNTRACED;
	}
	return track_set_add(set, &track->calls, &box);
}

static bool take(struct timeline_sink *sink, const struct call_event *event, struct error *err)
{
	struct filler *filler = CONTAINER_OF(sink, struct filler, sink);
	struct track *track = track_of(filler, event->thread);
	struct track_set *set = filler->set;

	if (track && track->is_left_out)
		return true;
	if (!track || !advance(set, track, event))
		return error_no_memory(err);
	if (event->kind == CALL_EVENT_ENTER)
		return enter(set, track, event) || error_no_memory(err);
	return (event->kind == CALL_EVENT_LEAVE ? leave : add_span)(set, track, event) ||
	       error_no_memory(err);
}

static bool take_instants(struct timeline_sink *sink, const struct call_event *last, uint32_t calls,
			  struct error *err)
{
	struct filler *filler = CONTAINER_OF(sink, struct filler, sink);
	struct track *track = track_of(filler, last->thread);

	if (track && track->is_left_out)
		return true;
	if (!track || !advance(filler->set, track, last))
		return error_no_memory(err);
	note_instants(track, last->frame.function, calls, 0);
	return true;
}

static void count_instructions(struct timeline_sink *sink, const struct timeline_thread *thread,
			       uint64_t time, const uint32_t *steps, size_t count)
{
	struct filler *filler = CONTAINER_OF(sink, struct filler, sink);
	struct track *track = track_of(filler, thread);

	filler->failed |= !track;
	for (size_t i = 0; track && i < count; i++)
		track->instructions += filler->blocks[step_block(step_itself(steps[i]))].insn_count;
}

bool track_set_add_trace(struct track_set *set, struct query *query, struct quality *quality,
			 struct error *err)
{
	AUTO(filler_deinit)
	struct filler filler = {
		{ take, .instants = set->by_instructions ? NULL : take_instants,
		  .has_times_of_index = true, .builds_index = !set->summary,
		  .checkpoint = set->checkpoint,
		  .inlined = set->inlines ? INLINED_ALL : INLINED_NONE,
		  .skips_instant_inlined = !set->by_instructions, .is_clipped = true,
		  .run = set->by_instructions ? count_instructions : NULL },
		set,
		session_trace(query->session)->graph.blocks,
	};

	if (!timeline_replay(query, &filler.sink, quality, err))
		return false;
	vector_for_each(track, &filler.tracks)
		filler.failed |= *track && !(settle(set, *track) &&
					     end_run(set, *track, (*track)->last_time));
	return !filler.failed || error_no_memory(err);
}
