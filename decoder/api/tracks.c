/* Timelines to zoom in: activity, tracks and the instructions that ran. */
#include "base/cleanup.h"
#include "decoder/analysis/code/source_files.h"
#include "decoder/analysis/tracks/steps.h"
#include "decoder/api/api.h"
#include "decoder/format/quality/empty_results.h"
#include "decoder/image/dwarf/source.h"

SAME_VALUE(PTD_BY_THREAD, TRACK_OF_THREAD);
SAME_VALUE(PTD_BY_CPU, TRACK_OF_CPU);
SAME_VALUE(PTD_BY_NOTHING, TRACK_OF_ALL);
SAME_VALUE(PTD_SLICE_CALL, BOX_CALL);
SAME_VALUE(PTD_SLICE_SAMPLED, BOX_SAMPLED);
SAME_VALUE(PTD_SLICE_UNTRACED, BOX_UNTRACED);
SAME_VALUE(PTD_SLICE_OFF_CPU, BOX_OFF_CPU);
SAME_VALUE(PTD_SLICE_GAP, BOX_GAP);
SAME_VALUE(PTD_SLICE_PTWRITE, BOX_PTWRITE);
SAME_VALUE(PTD_SLICE_INTERRUPT, BOX_INTERRUPT);
SAME_VALUE(PTD_SLICE_SAMPLE, BOX_SAMPLE);
SAME_VALUE(PTD_SLICE_RUN, BOX_RUN);
SAME_VALUE(PTD_SLICE_INFERRED, BOX_INFERRED);
SAME_VALUE(PTD_SLICE_START_UNSEEN, BOX_START_UNSEEN);
SAME_VALUE(PTD_SLICE_END_UNSEEN, BOX_END_UNSEEN);

enum { MOST_BUCKETS = 1 << 16 };

static bool read_runs(struct question *question, struct error *err)
{
	struct cpu_runs *known = &question->asker->recording->runs;
	AUTO(cpu_runs_deinit) struct cpu_runs runs = { 0 };

	if (!known->count && !cpu_runs_read(&runs, &question->query, err))
		return false;
	/* A question from the progress callback may have been quicker. */
	if (!known->count) {
		*known = runs;
		runs = (struct cpu_runs){ 0 };
	}
	return true;
}

static bool find_activities(struct question *question, struct activities *activities,
			    struct error *err)
{
	const ptd_recording *recording = question->asker->recording;

	activities->query = &question->query;
	if (!read_runs(question, err))
		return false;
	if (!activities_add(activities, &recording->runs, NULL) ||
	    !activities_add(activities, &recording->summary.set.runs, &recording->runs))
		return error_no_memory(err);
	activities_sort(activities);
	return true;
}

static uint32_t thread_of(struct question *question, const struct activity *activity)
{
	return ids_of_thread(question->ids, activity->thread, activity->cpu_task.pid,
			     activity->cpu_task.cpu);
}

static bool give_activity(struct question *question, struct error *err)
{
	AUTO(activities_deinit)
	struct activities activities = *(const struct activities *)question->request.arguments;

	if (activities.kind > TRACK_OF_ALL || activities.buckets > MOST_BUCKETS)
		return error_set(err, ERROR_ARGUMENT,
				 "activity goes by thread, CPU or nothing, in at most %d buckets",
				 MOST_BUCKETS);
	activities.window = query_span(&question->query);
	if (!find_activities(question, &activities, err))
		return false;
	map_for_each(entry, &activities.all) {
		const struct activity *found = &entry->value;
		struct ptd_activity activity = { found->seen.first, found->seen.last, found->busy,
						 found->buckets.items, .cpu = found->cpu_task.cpu };

		if (activities.kind == TRACK_OF_THREAD) {
			activity.thread = thread_of(question, found);
			activity.cpu = -1;
		}
		if (!question_give(question, &activity, sizeof(activity), err))
			return false;
	}
	return question_flush(question, err);
}

int ptd_activity(ptd_query *query, uint32_t by, uint32_t buckets, size_t activity_size,
		 ptd_batch_fn *take, void *context)
{
	struct activities wanted = { .kind = by, .buckets = buckets };

	return question_ask(query, (struct request){ give_activity, true, activity_size, take,
						     context, &wanted });
}

static bool summarize(struct question *question, struct summary *summary, struct error *err)
{
	bool inlines = summary == &question->asker->recording->inlined_summary;

	if (summary->is_begun || (summary_fill(summary, &question->query, inlines, err) &&
				  session_check(question->query.session, err)))
		return true;
	summary_deinit(summary); /* it may point to what a shortage has spoilt */
	return false;
}

static bool index_tracks(struct question *question, struct error *err)
{
	/* A lack of memory may have cost the index since. */
	return summarize(question, &question->asker->recording->summary, err) &&
	       query_build_index(&question->query, err);
}

int ptd_index_tracks(ptd_query *query)
{
	return question_ask(query, (struct request){ index_tracks, .ignores_filters = true });
}

static struct ptd_box box_of(struct ids *ids, const struct box *box, int32_t cpu)
{
	struct ptd_box result = { box->start,	       box->end,
				  .count = box->count, .depth = (uint16_t)box->depth,
				  .kind = box->kind,   .flags = box->flags,
				  .fill = box->fill };

	if (box->kind == BOX_CALL || box->kind == BOX_SAMPLED || box->kind == BOX_SAMPLE)
		result.function = ids_of_function(ids, box->function);
	else if (box->kind == BOX_RUN)
		result.value = ids_of_thread(ids, box->value, -1, cpu);
	else if (box->kind == BOX_GAP && box->value >= GAP_CAUSE_COUNT)
		result.value = PTD_GAP_UNKNOWN;
	else
		result.value = box->value;
	return result;
}

static bool give_track(struct question *question, const struct tracks *tracks,
		       const struct activity *owner, struct error *err)
{
	AUTO(boxes_deinit) struct boxes boxes = { 0 };
	bool is_of_cpu = tracks->options.kind == TRACK_OF_CPU;
	const struct track *detail = track_set_find(&tracks->detail, owner->thread);

	if (!(is_of_cpu ? tracks_of_cpu(tracks, owner->cpu_task.cpu, &boxes)
			: tracks_of_thread(tracks, owner->thread, &boxes)))
		return error_no_memory(err);

	AUTO_FREE struct ptd_box *given = malloc((boxes.count + 1) * sizeof(*given));
	struct ptd_track track = {
		given,
		boxes.count,
		BIT(tracks->level),
		tracks->options.by_instructions ? UINT64_MAX : tracks->summary->ready,
		detail ? detail->instructions : 0,
		is_of_cpu ? 0 : thread_of(question, owner),
		is_of_cpu ? owner->cpu_task.cpu : -1,
		tracks_have_inlined(tracks),
	};

	if (!given)
		return error_no_memory(err);
	for (size_t i = 0; i < boxes.count; i++)
		given[i] = box_of(question->ids, &boxes.items[i], track.cpu);
	return question_give(question, &track, sizeof(track), err) && question_flush(question, err);
}

/* Samples are never decoded by the window, so their inlined frames have a summary of their own. */
static bool choose_summary(struct question *question, struct summary **summary, struct error *err)
{
	if (!summarize(question, *summary, err))
		return false;
	if (!question->settings.order.inlines || (*summary)->set.has_calls ||
	    (*summary)->set.ready != UINT64_MAX)
		return true;
	*summary = &question->asker->recording->inlined_summary;
	return summarize(question, *summary, err);
}

static bool give_tracks(struct question *question, struct error *err)
{
	const struct ptd_zoom *zoom = question->request.arguments;
	ptd_recording *recording = question->asker->recording;
	struct summary *summary = &recording->summary;

	if (!zoom || zoom->by > (zoom->last_instruction ? PTD_BY_THREAD : PTD_BY_CPU))
		return error_set(err, ERROR_ARGUMENT,
				 "tracks go by thread, or with time as the axis also by CPU");
	if (!zoom->last_instruction && !choose_summary(question, &summary, err))
		return false;

	AUTO(activities_deinit)
	struct activities owners = { .window = { 0, UINT64_MAX }, .kind = zoom->by };
	AUTO(tracks_deinit)
	struct tracks tracks = { &question->query,
				 &summary->set,
				 &recording->runs,
				 { zoom->by,
				   zoom->resolution,
				   question->settings.order.inlines,
				   zoom->last_instruction,
				   { zoom->first_instruction, zoom->last_instruction } } };

	if (!find_activities(question, &owners, err) || !tracks_prepare(&tracks, err))
		return false;
	map_for_each(entry, &owners.all)
		if (!give_track(question, &tracks, &entry->value, err))
			return false;
	return true;
}

int ptd_tracks(ptd_query *query, const struct ptd_zoom *zoom, size_t track_size, ptd_batch_fn *take,
	       void *context)
{
	return question_ask(query,
			    (struct request){ give_tracks, true, track_size, take, context, zoom });
}

struct step_giver {
	struct question *question;
	struct source_files sources;
};

static void step_giver_deinit(struct step_giver *giver)
{
	source_files_deinit(&giver->sources);
}

static void find_line(struct step_giver *giver, struct image *image, struct ptd_step *step)
{
	struct source_location location = image_source_at(image, step->place.offset);

	step->place.dso = image_name(image);
	if (!location.count || !location.frames->file)
		return;
	step->file = location.frames->file;
	step->line = location.frames->line;

	struct bytes text = source_files_line(&giver->sources, image, step->file, step->line);

	if (text.size)
		step->source =
			arena_strndup(&giver->question->parts, (const char *)text.data, text.size);
}

static bool give_step(void *context, const struct traced_instruction *instruction,
		      struct error *err)
{
	struct step_giver *giver = context;
	struct question *question = giver->question;
	const struct timeline_thread *thread = instruction->thread;
	struct ptd_step step = {
		instruction->number,
		instruction->time,
		{ instruction->address, instruction->offset,
		  .function = ids_of_function(question->ids, instruction->function) },
		arena_strdup(&question->parts, instruction->text),
		.source = "",
		.thread = ids_of_thread(question->ids, thread->id.thread, thread->cpu_task.pid,
					thread->cpu_task.cpu),
		.depth = instruction->depth,
	};

	if (instruction->function)
		find_line(giver, instruction->function->image, &step);
	return step.text && step.source ? question_give(question, &step, sizeof(step), err)
					: error_no_memory(err);
}

static bool give_steps(struct question *question, struct error *err)
{
	AUTO(step_giver_deinit)
	struct step_giver giver = { question,
				    { question->settings.source_folder,
				      session_name(question->query.session) } };
	struct instruction_sink sink = { give_step, &giver,
					 *(const uint64_t *)question->request.arguments };
	AUTO(quality_deinit) struct quality quality = { &question->query };

	return list_instructions(&question->query, sink, &quality, err) &&
	       conclude_decoding(&question->writer, &quality, err);
}

int ptd_steps(ptd_query *query, uint64_t first, size_t step_size, ptd_batch_fn *take, void *context)
{
	return question_ask(query,
			    (struct request){ give_steps, true, step_size, take, context, &first });
}
