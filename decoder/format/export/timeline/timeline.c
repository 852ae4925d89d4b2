#include "decoder/format/export/timeline/timeline.h"

#include <inttypes.h>

#include "base/cleanup.h"
#include "base/format/human.h"
#include "decoder/image/dwarf/inlined.h"

enum { DEFAULT_MAX_SIZE = 32 << 20, FIRST_MADE_UP_ID = 1 << 30 };

/* Perfetto drops a slice that lies deeper, and then takes its end for that of a caller. */
enum { MOST_LEVELS = 512 };

static const char *mark_name(struct text *text, const struct slice *slice)
{
	text_clear(text);
	if (slice->kind == SLICE_PTWRITE)
		text_printf(text, "ptwrite 0x%" PRIx64, slice->value);
	else if (slice->cause < GAP_CAUSE_COUNT)
		text_printf(text, "[gap: %s]", gap_cause_name(slice->cause));
	else
		text_add(text, "[gap]");
	return text_string(text);
}

struct slice_look slice_look(struct timeline_file *file, const struct slice *slice)
{
	static const char *const unseen[2][2] = { { NULL, "its return was not seen" },
						  { "its call was not seen",
						    "neither its call nor its return was seen" } };

	switch (slice->kind) {
	case SLICE_DEEPER:
		return (struct slice_look){ { .text = "[deeper calls]" }, "deeper" };
	case SLICE_UNTRACED:
		return (struct slice_look){ { .text = "[not traced]" }, "untraced" };
	case SLICE_OFF_CPU:
		return (struct slice_look){ { .text = "[off CPU]" }, "switch" };
	case SLICE_GAP:
	case SLICE_PTWRITE:
		return (struct slice_look){ { .text = mark_name(&file->labels.scratch, slice) },
					    slice->kind == SLICE_GAP ? "gap" : "ptwrite" };
	default:
		return (struct slice_look){ label_of(&file->labels, slice->function),
					    slice->is_inferred			   ? "inferred"
					    : function_is_inlined(slice->function) ? "inlined"
					    : slice->kind == SLICE_CALL		   ? "call"
										   : "sampled",
					    unseen[slice->start_is_unseen][slice->end_is_unseen] };
	}
}

static void add_line(void *text, const char *line)
{
	text_printf(text, "%s\n", line);
}

static void add_omissions(struct text *text, const struct export_job *job,
			  const struct slice_set *set)
{
	bool is_thinned = set->too_short || set->marks_left_out;

	if (set->too_deep)
		text_printf(
			text,
			"%s calls more than %d levels deep are shown only as [deeper calls], as Perfetto can hold no more; choose fewer with --symbols or --dsos, or export a flame graph%s",
			human_count(set->too_deep).text, MOST_LEVELS - 2,
			is_thinned ? ". Also " : "");
	if (!is_thinned)
		return;
	text_add(text, "left out ");
	if (set->too_short)
		text_printf(text, "%s slice%s shorter than %s%s", human_count(set->too_short).text,
			    human_plural(set->too_short), human_duration(set->min_duration).text,
			    set->marks_left_out ? " and " : "");
	if (set->marks_left_out)
		text_printf(text, "%s of the gaps and PTWRITEs",
			    human_count(set->marks_left_out).text);
	text_printf(text, ", and kept %s", human_count(set->count).text);
	if (set->marks_left_out || set->min_duration > job->options->min_duration)
		text_add(text, "; for the detail, narrow --time or raise --max-size");
}

static uint64_t first_time(const struct slice_set *set)
{
	uint64_t first = UINT64_MAX;

	vector_for_each(thread, &set->threads)
		vector_for_each(slice, &thread->slices)
			first = MIN(first, slice->start);
	return first;
}

DEFINE_U64_MAP(id_map, int32_t);

/* Viewers know a thread or a process only by its id, so all but the first to have one get another.
 */
struct shown_ids {
	struct id_map by_number, by_id;
	bool failed;
};

static void shown_ids_deinit(struct shown_ids *ids)
{
	id_map_deinit(&ids->by_number);
	id_map_deinit(&ids->by_id);
}

static int32_t shown_id(struct shown_ids *ids, uint64_t number, int32_t id)
{
	int32_t *shown = id_map_insert(&ids->by_number, number);
	int32_t *users = id_map_insert(&ids->by_id, (uint32_t)id);

	ids->failed |= !shown || !users;
	if (ids->failed)
		return id;
	if (!*shown)
		*shown = id > 0 && !(*users)++
				 ? id
				 : FIRST_MADE_UP_ID + (int32_t)ids->by_number.entries.count;
	return *shown;
}

static struct timeline_track track_of(struct timeline_file *file, struct shown_ids *ids,
				      const struct slice_thread *thread, uint32_t number)
{
	const struct cpu_task *cpu_task = &thread->cpu_task;
	struct timeline_track track = { number, .pid = FIRST_MADE_UP_ID,
					.is_task = cpu_task->tid > 0 };

	if (track.is_task)
		track.pid = shown_id(ids, thread->id.process,
				     cpu_task->pid > 0 ? cpu_task->pid : cpu_task->tid);
	track.tid = shown_id(ids, thread->id.thread, cpu_task->tid);
	label_of_cpu_task(&file->labels, cpu_task, false);
	if (track.is_task && track.tid != cpu_task->tid)
		text_printf(&file->labels.scratch, " (reused tid %d)", cpu_task->tid);
	else if (!track.is_task && cpu_task->cpu >= 0)
		text_printf(&file->labels.scratch, " on CPU %d", cpu_task->cpu);
	track.name = text_string(&file->labels.scratch);
	return track;
}

/* Into the writer's text, and no further than just past `max_size`. False if memory ran out. */
static bool render(const struct export_job *job, const struct timeline_client *client,
		   struct slice_set *set, uint64_t max_size)
{
	struct timeline_file file = { &job->out->text, .first_time = first_time(set) };
	AUTO(text_deinit) struct text notes = { 0 };
	AUTO(shown_ids_deinit) struct shown_ids ids = { 0 };
	struct slice_edges edges = { 0 };
	bool succeeded = export_describe(&set->quality, add_line, &notes);
	uint32_t tracks = 0;

	add_omissions(&notes, job, set);
	text_clear(file.text);
	client->begin(&file, text_string(&notes));
	vector_for_each(thread, &set->threads) {
		if (!thread->slices.count || !(succeeded &= slice_edges_of(&edges, thread)))
			continue;

		struct timeline_track track = track_of(&file, &ids, thread, ++tracks);

		client->add_track(&file, &track);
		for (size_t i = 0; i < edges.count && file.text->length <= max_size; i++)
			client->add_edge(&file, &track, edges.items[i]);
	}
	text_add(file.text, client->footer);
	succeeded &= !notes.failed && !ids.failed && !file.labels.failed && !file.text->failed;
	vector_deinit(&edges);
	labels_deinit(&file.labels);
	return succeeded;
}

static bool explain_nothing(const struct export_job *job, const struct slice_set *set,
			    struct error *err)
{
	if (!set->too_short)
		return export_nothing(job, "calls or samples", err);
	if (set->min_duration > job->options->min_duration)
		return error_set(err, ERROR_NO_DATA, "%s: no call fits; raise --max-size",
				 session_name(job->query->session));
	return error_set(err, ERROR_NO_DATA, "%s: no call lasts %s; lower --min-duration",
			 session_name(job->query->session), human_duration(set->min_duration).text);
}

static bool has_calls(const struct slice_set *set)
{
	vector_for_each(thread, &set->threads)
		vector_for_each(slice, &thread->slices)
			if (slice_is_function(slice) || slice->kind == SLICE_PTWRITE)
				return true;
	return false;
}

bool timeline_export(const struct export_job *job, const struct timeline_client *client,
		     struct error *err)
{
	uint64_t max_size = job->options->max_size ? job->options->max_size : DEFAULT_MAX_SIZE;
	struct slice_options options = { job->options->min_duration,
					 max_size / client->least_slice_size, job->options->inlines,
					 job->options->own_code };
	AUTO(text_deinit) struct text omissions = { 0 };
	AUTO(sentence_deinit) struct sentence warning = { 0 };
	AUTO(slice_set_deinit) struct slice_set set;

	if (!slice_set_init(&set, job->query, options, err) ||
	    !conclude_decoding(job->out, &set.quality, err))
		return false;
	if (!slice_set_limit_depth(&set, MOST_LEVELS))
		return error_no_memory(err);
	for (;;) {
		size_t count = set.count;

		if (!has_calls(&set))
			return explain_nothing(job, &set, err);
		if (!render(job, client, &set, max_size)) {
			text_clear(&job->out->text);
			return error_no_memory(err);
		}
		if (job->out->text.length <= max_size)
			break;
		text_clear(&job->out->text);
		while (set.count == count)
			slice_set_thin(&set);
	}
	if (set.other_event)
		export_warn_of_other_events(job, set.event, set.other_event);
	add_omissions(&omissions, job, &set);
	sentence_add(&warning, text_string(&omissions));
	if (omissions.length)
		writer_warn_sentence(job->out, &warning);
	return !omissions.failed || error_no_memory(err);
}
