/* How long calls took, and why. */
#include "base/cleanup.h"
#include "decoder/api/api.h"
#include "decoder/format/causes.h"
#include "decoder/format/quality/empty_results.h"

SAME_VALUE(PTD_CAUSE_SLOWER, CAUSE_SLOWER);
SAME_VALUE(PTD_CAUSE_FAULT, CAUSE_FAULT);
SAME_VALUE(PTD_CAUSE_PREEMPTION, CAUSE_PREEMPTION);

static struct ptd_call call_of(struct ids *ids, const struct measured_call *call)
{
	return (struct ptd_call){ call->start, call->duration, call->off_cpu, call->instructions,
				  ids_of_thread(ids, call->thread, call->cpu_task.pid,
						call->cpu_task.cpu) };
}

static struct ptd_cause_frame frame_of(struct ids *ids, const struct cause_frame *frame)
{
	return (struct ptd_cause_frame){ frame->file, frame->place.offset, frame->line,
					 ids_of_function(ids, frame->function) };
}

static struct ptd_cause cause_of(struct question *question, const struct causes *causes,
				 const struct cause *cause)
{
	AUTO(text_deinit) struct text words = { 0 };
	struct ptd_cause_frame *frames =
		question_array(question, cause->frames.count, sizeof(*frames));

	for (size_t i = 0; frames && i < cause->frames.count; i++)
		frames[i] = frame_of(question->ids, &cause->frames.items[i]);
	cause_add_description((struct cause_writer){ &words }, cause, causes->calls);

	const char *text = arena_strdup(&question->parts, text_string(&words));

	question->ids->failed |= !text || words.failed;
	return (struct ptd_cause){ text,
				   cause->calls,
				   cause->excess,
				   cause->most_excess,
				   cause->calls_that_do,
				   cause->times,
				   cause->usual_times,
				   call_of(question->ids, &cause->slowest),
				   frame_of(question->ids, &cause->branch),
				   frames,
				   (uint32_t)cause->frames.count,
				   (uint32_t)cause->subject,
				   cause->kind,
				   cause->is_warm_up };
}

static struct ptd_explanation_node node_of(struct ids *ids, const struct explanation_node *node)
{
	static const enum ptd_slice_kind kinds[] = { [PART_OF_CALLEE] = PTD_SLICE_CALL,
						     [PART_UNTRACED] = PTD_SLICE_UNTRACED,
						     [PART_OFF_CPU] = PTD_SLICE_OFF_CPU };
	struct ptd_explanation_node result = { .function = ids_of_function(ids, node->function),
					       node->depth,
					       kinds[node->kind],
					       node->link };

	for (size_t side = 0; side < SIDES; side++) {
		result.calls[side] = node->calls[side];
		result.ns[side] = node->totals[side].duration;
		result.off_cpu_ns[side] = node->totals[side].off_cpu;
		result.instructions[side] = node->totals[side].instructions;
	}
	return result;
}

static bool give_function(struct question *question, const struct function_latency *function,
			  const struct explanation *explanation, struct error *err)
{
	const struct causes *found = &function->causes;
	struct ids *ids = question->ids;
	struct ptd_bucket *buckets =
		question_array(question, function->buckets.count, sizeof(*buckets));
	struct ptd_call *slowest =
		question_array(question, function->slowest.count, sizeof(*slowest));
	struct ptd_cause *causes = question_array(question, found->count, sizeof(*causes));
	struct ptd_explanation_node *nodes =
		question_array(question, explanation->nodes.count, sizeof(*nodes));
	struct ptd_latency item = {
		function->calls,
		function->total,
		function->p50,
		function->p90,
		function->p99,
		function->max,
		function->off_cpu,
		function->across_gaps,
		function->unfinished,
		buckets,
		slowest,
		causes,
		nodes,
		.function = ids_of_function(ids, function->function),
		.causes_by_instructions = found->measure == MEASURE_INSTRUCTIONS,
	};

	if (ids->failed)
		return error_no_memory(err);
	if (found->calls)
		item.typical = call_of(ids, &found->typical);
	vector_for_each(bucket, &function->buckets)
		buckets[item.bucket_count++] =
			(struct ptd_bucket){ bucket->longest, bucket->calls };
	vector_for_each(slow, &function->slowest) {
		slowest[item.slowest_count] = call_of(ids, &slow->call);
		slowest[item.slowest_count++].cause =
			slow->cause ? (uint32_t)(slow->cause - found->items) + 1 : 0;
	}
	vector_for_each(cause, found)
		causes[item.cause_count++] = cause_of(question, found, cause);
	vector_for_each(node, &explanation->nodes)
		nodes[item.node_count++] = node_of(ids, node);
	return question_give(question, &item, sizeof(item), err);
}

static bool give_latency(struct question *question, struct error *err)
{
	struct latency_options options = question->settings.latency;
	AUTO(latency_deinit) struct latency latency;

	options.inlines = question->settings.order.inlines;
	options.most_slow_calls =
		MIN(*(const uint32_t *)question->request.arguments, MOST_SLOW_CALLS);
	if (!latency_init(&latency, &question->query, &options, err) ||
	    !conclude_decoding(&question->writer, &latency.quality, err))
		return false;
	warn_if_no_calls(&question->writer, &latency);
	vector_for_each(function, &latency.functions)
		if (!give_function(question, function, &latency.explanation, err))
			return false;
	return true;
}

int ptd_latency(ptd_query *query, uint32_t slowest, size_t latency_size, ptd_batch_fn *take,
		void *context)
{
	return question_ask(query, (struct request){ give_latency, true, latency_size, take,
						     context, &slowest });
}
