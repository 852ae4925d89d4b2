#include "decoder/analysis/tracks/track_set.h"

#include "base/cleanup.h"
#include "decoder/analysis/profile/instruction.h"
#include "decoder/analysis/timeline/slices.h"
#include "decoder/query/samples.h"

void track_set_deinit(struct track_set *set)
{
	map_for_each(entry, &set->tracks) {
		struct track *track = entry->value;

		lane_deinit(&track->calls);
		lane_deinit(&track->samples);
		vector_deinit(&track->reveals);
		vector_deinit(&track->open);
		free(track);
	}
	track_map_deinit(&set->tracks);
	cpu_runs_deinit(&set->runs);
	lane_setup_deinit(&set->setup);
}

const struct track *track_set_find(const struct track_set *set, uint64_t thread)
{
	struct track **known = track_map_find(&set->tracks, thread);

	return known ? *known : NULL;
}

struct track *track_set_get(struct track_set *set, uint64_t thread, struct cpu_task cpu_task)
{
	struct track **known = track_map_find(&set->tracks, thread);

	if (known)
		return *known;

	struct track *track = malloc(sizeof(*track));

	if (!track || !(known = track_map_insert(&set->tracks, thread))) {
		free(track);
		return NULL;
	}
	*track = (struct track){ thread, cpu_task };
	return *known = track;
}

bool track_set_add(struct track_set *set, struct lane *lane, const struct box *box)
{
	struct lane_setup *setup = &set->setup;

	if (set->by_instructions && !box_touches(box, set->instructions))
		return true;
	if (!lane_add(lane, setup, box))
		return false;
	if (likely(setup->boxes <= set->most_boxes) || !set->most_boxes ||
	    setup->finest == setup->coarsest)
		return true;
	map_for_each(entry, &set->tracks)
		if (!lane_drop_finest(&entry->value->calls, setup) ||
		    !lane_drop_finest(&entry->value->samples, setup))
			return false;
	setup->finest++;
	return true;
}

bool track_set_finish(struct track_set *set)
{
	map_for_each(entry, &set->tracks)
		if (!lane_finish(&entry->value->calls, &set->setup) ||
		    !lane_finish(&entry->value->samples, &set->setup))
			return false;
	set->ready = UINT64_MAX;
	return true;
}

bool track_collect(const struct track_set *set, const struct track *track, struct box_choice choice,
		   struct boxes *boxes)
{
	if (!track)
		return true;
	/* While the set is being filled. */
	for (size_t i = 1; i < track->open.count; i++) {
		struct box box = track->open.items[i].box;

		box.end = track->now;
		box.flags |= BOX_END_UNSEEN;
		if (box_touches(&box, choice.window) && !vector_push(boxes, box))
			return false;
	}
	return lane_collect(&track->calls, &set->setup, choice, boxes) &&
	       lane_collect(&track->samples, &set->setup, choice, boxes);
}

static bool add_slice(struct track_set *set, struct track *track, const struct slice *slice,
		      size_t depth)
{
	struct box box = { slice->start,
			   slice->end,
			   .value = slice->value,
			   .count = 1,
			   .kind = slice->kind & 15u,
			   .flags = slice->is_inferred ? BOX_INFERRED : 0,
			   .fill = 100 };

	_Static_assert((int)BOX_PTWRITE == SLICE_PTWRITE, "the kinds are numbered alike");
	if (slice_is_function(slice))
		box.depth = (int16_t)MIN(depth, INT16_MAX);
	else if (slice->kind == SLICE_GAP)
		box.value = slice->cause;
	return track_set_add(set, &track->calls, &box);
}

static void slice_edges_deinit(struct slice_edges *edges)
{
	vector_deinit(edges);
}

static bool add_thread(struct track_set *set, struct slice_thread *thread)
{
	AUTO(slice_edges_deinit) struct slice_edges edges = { 0 };
	struct track *track = track_set_get(set, thread->id.thread, thread->cpu_task);
	size_t depth = 0;

	if (!track || !slice_edges_of(&edges, thread))
		return false;
	vector_for_each(edge, &edges)
		if (edge->is_start)
			depth++;
		else if (!add_slice(set, track, edge->slice, --depth))
			return false;
	return true;
}

bool track_set_add_slices(struct track_set *set, struct query *query, struct error *err)
{
	AUTO(slice_set_deinit) struct slice_set slices;

	if (!slice_set_init(&slices, query, (struct slice_options){ 0, SIZE_MAX, set->inlines },
			    err))
		return false;
	vector_for_each(thread, &slices.threads) {
		if (!progress_hook_check(&query->progress, err))
			return false;
		if (thread->slices.count && !add_thread(set, thread))
			return error_no_memory(err);
	}
	return true;
}

static bool add_sample(void *context, const struct sample *sample, struct error *err)
{
	struct track_set *set = context;
	const struct task *task = sample->task;

	/* In a trace, tracepoints are often only its sideband. */
	if (!sample->has_time || sample->source == SOURCE_TRACEPOINT)
		return true;

	struct track *track =
		track_set_get(set, thread_number(task, sample->cpu),
			      (struct cpu_task){ sample->cpu, task->pid, task->tid, task->comm });

	if (!track)
		return error_no_memory(err);

	uint64_t time = MAX(sample->time, track->samples.now);
	struct box box = { time,
			   time,
			   .function = instruction_function(sample->ip),
			   .count = 1,
			   .kind = BOX_SAMPLE,
			   .fill = 100 };

	set->has_samples = true;
	return track_set_add(set, &track->samples, &box) || error_no_memory(err);
}

bool track_set_add_samples(struct track_set *set, struct query *query, struct error *err)
{
	AUTO(quality_deinit) struct quality quality = { query };

	return query_samples(query, &(struct sample_request){ .sink.samples = { add_sample, set } },
			     &quality, err);
}
