/* Timelines. */
#include "decoder/analysis/timeline/slices.h"

#include "base/cleanup.h"
#include "decoder/api/api.h"
#include "decoder/format/quality/empty_results.h"

SAME_VALUE(PTD_SLICE_CALL, SLICE_CALL);
SAME_VALUE(PTD_SLICE_SAMPLED, SLICE_SAMPLED);
SAME_VALUE(PTD_SLICE_UNTRACED, SLICE_UNTRACED);
SAME_VALUE(PTD_SLICE_OFF_CPU, SLICE_OFF_CPU);
SAME_VALUE(PTD_SLICE_GAP, SLICE_GAP);
SAME_VALUE(PTD_SLICE_PTWRITE, SLICE_PTWRITE);

static struct ptd_slice slice_of(struct ids *ids, const struct slice *slice)
{
	struct ptd_slice result = {
		slice->start,
		slice->end,
		.kind = slice->kind,
		.flags = (uint16_t)((slice->is_inferred ? PTD_SLICE_INFERRED : 0) |
				    (slice->start_is_unseen ? PTD_SLICE_START_UNSEEN : 0) |
				    (slice->end_is_unseen ? PTD_SLICE_END_UNSEEN : 0)),
	};

	if (slice_is_function(slice))
		result.function = ids_of_function(ids, slice->function);
	else if (slice->kind == SLICE_PTWRITE)
		result.value = slice->value;
	else if (slice->kind == SLICE_GAP)
		result.value = slice->cause < GAP_CAUSE_COUNT ? slice->cause : PTD_GAP_UNKNOWN;
	return result;
}

static void slice_edges_deinit(struct slice_edges *edges)
{
	vector_deinit(edges);
}

static bool give_thread(struct question *question, struct slice_thread *thread, struct error *err)
{
	AUTO(slice_edges_deinit) struct slice_edges edges = { 0 };
	uint32_t id = ids_of_thread(question->ids, thread->id.thread, thread->cpu_task.pid,
				    thread->cpu_task.cpu);
	uint32_t depth = 0;

	if (!slice_edges_of(&edges, thread))
		return error_no_memory(err);
	vector_for_each(edge, &edges) {
		if (!edge->is_start) {
			depth--;
			continue;
		}

		struct ptd_slice slice = slice_of(question->ids, edge->slice);

		slice.thread = id;
		slice.depth = depth++;
		if (!question_give(question, &slice, sizeof(slice), err))
			return false;
	}
	return true;
}

static bool give_slices(struct question *question, struct error *err)
{
	struct slice_options options = *(const struct slice_options *)question->request.arguments;
	struct ptd_quality *quality = &question->asker->last_answer.quality;
	AUTO(slice_set_deinit) struct slice_set set;

	options.inlines = question->settings.order.inlines;
	options.own_code = question->settings.order.own_code;
	if (!slice_set_init(&set, &question->query, options, err) ||
	    !conclude_decoding(&question->writer, &set.quality, err))
		return false;
	quality->min_slice_ns = set.min_duration;
	quality->slices_left_out = set.too_short + set.marks_left_out;
	vector_for_each(thread, &set.threads)
		if (thread->slices.count && !give_thread(question, thread, err))
			return false;
	return true;
}

int ptd_slices(ptd_query *query, uint64_t min_ns, uint64_t most, size_t slice_size,
	       ptd_batch_fn *take, void *context)
{
	struct slice_options bounds = { min_ns, most ? most : SIZE_MAX };

	return question_ask(
		query, (struct request){ give_slices, true, slice_size, take, context, &bounds });
}
