/* Samples and gaps, one by one. */
#include "base/cleanup.h"
#include "decoder/api/api.h"
#include "decoder/format/quality/lacks.h"
#include "decoder/query/sample_stream.h"

SAME_VALUE(PTD_GAP_OVERFLOW, GAP_OVERFLOW);
SAME_VALUE(PTD_GAP_LOST_DATA, GAP_LOST_DATA);
SAME_VALUE(PTD_GAP_MISSING_CODE, GAP_MISSING_CODE);
SAME_VALUE(PTD_GAP_MISMATCH, GAP_MISMATCH);
SAME_VALUE(PTD_GAP_BAD_PACKET, GAP_BAD_PACKET);
SAME_VALUE(PTD_GAP_ENDLESS_LOOP, GAP_ENDLESS_LOOP);
SAME_VALUE(PTD_GAP_SNAPSHOT_HOLE, GAP_SNAPSHOT_HOLE);
SAME_VALUE(PTD_GAP_GUEST, GAP_GUEST);
/* The flags are perf's, so those between these two cannot move either. */
SAME_VALUE(PTD_BRANCH, FLAG_BRANCH);
SAME_VALUE(PTD_BRANCH_IN_TRANSACTION, FLAG_IN_TRANSACTION);

struct listing {
	struct question *question;
	struct synth_config config;
	struct script_style style; /* for its filters */
	struct quality quality;
	const struct perf_event *last_event;
	uint32_t last_event_id;
};

static void listing_deinit(struct listing *listing)
{
	quality_deinit(&listing->quality);
	style_deinit(&listing->style);
	synth_config_deinit(&listing->config);
}

/* `offset` is the one by which to find the function. */
static struct ptd_place place_of(struct listing *listing, const struct place *place,
				 uint64_t offset)
{
	if (!place->image)
		return (struct ptd_place){ place->address, place->offset };
	return (struct ptd_place){ place->address, place->offset, image_name(place->image),
				   ids_of_function(listing->question->ids,
						   image_function_at(place->image, offset)) };
}

static bool add_stack(struct listing *listing, struct ptd_sample *result, const struct stack *stack)
{
	struct ptd_place *frames =
		arena_alloc(&listing->question->parts, stack->count, sizeof(*frames));

	for (size_t i = 0; frames && i < stack->count; i++) {
		const struct frame *frame = &stack->frames[i];

		frames[i] = place_of(listing, &frame->place, frame_offset(frame));
		frames[i].flags = (frame_is_inferred(frame) ? PTD_FRAME_INFERRED : 0) |
				  (frame->made_tail_call ? PTD_FRAME_TAIL_CALL : 0) |
				  (stack->cut && i == stack->count - 1 ? PTD_FRAME_CUT : 0);
	}
	result->frames = frames;
	result->frame_count = (uint32_t)stack->count;
	return frames;
}

static void add_traced(struct listing *listing, struct ptd_sample *result,
		       const struct sample_trace *trace)
{
	static const uint8_t kinds[] = {
		[TRACED_BRANCH] = PTD_SAMPLE_BRANCH,
		[TRACED_INSTRUCTION] = PTD_SAMPLE_INSTRUCTION,
		[TRACED_TRANSACTION] = PTD_SAMPLE_TRANSACTION,
		[TRACED_PTWRITE] = PTD_SAMPLE_PTWRITE,
	};

	result->kind = trace->kind < ARRAY_SIZE(kinds) ? kinds[trace->kind] : PTD_SAMPLE_OTHER;
	result->flags = trace->flags;
	result->value = trace->payload;
	if (trace->to.address)
		result->to = place_of(listing, &trace->to, trace->to.offset);
}

static bool take_sample(void *context, const struct sample *sample, struct error *err)
{
	struct listing *listing = context;
	struct question *question = listing->question;

	style_note_sample(&listing->style, sample, &listing->quality);
	if (!style_shows(&listing->style, sample))
		return true;
	if (sample->event != listing->last_event) {
		listing->last_event = sample->event;
		listing->last_event_id = ids_of_event(question->ids, sample->event);
	}

	struct ptd_sample result = {
		.time_ns = sample->time,
		.period = sample->has_period ? sample->period : 0,
		.ip = place_of(listing, &sample->ip, sample->ip.offset),
		.event = listing->last_event_id,
		.thread = ids_of_thread(question->ids, thread_number(sample->task, sample->cpu),
					sample->task->pid, sample->cpu),
		.cpu = sample->cpu,
	};

	if (sample->trace)
		add_traced(listing, &result, sample->trace);
	if (sample->stack && sample->stack->count && !add_stack(listing, &result, sample->stack))
		return error_no_memory(err);
	return question_give(question, &result, sizeof(result), err);
}

static bool take_gap(void *context, const struct sample_gap *gap, struct error *err)
{
	struct listing *listing = context;
	struct question *question = listing->question;

	if (gap->is_broken_ptwrite || itrace_hides_gap(&listing->config.itrace, gap->gap.cause))
		return true;

	struct ptd_sample result = {
		.time_ns = gap->gap.time,
		.value = gap->gap.cause,
		.ip = { gap->gap.ip, gap->gap.ip },
		.event = ids_of_event(question->ids, NULL),
		.thread = ids_of_thread(question->ids, gap->thread, gap->pid, gap->gap.cpu),
		.cpu = gap->gap.cpu,
		.kind = PTD_SAMPLE_GAP,
	};

	return question_give(question, &result, sizeof(result), err);
}

static bool give_samples(struct question *question, struct error *err)
{
	struct query *query = &question->query;
	struct script_options *settings = &question->settings.script;
	const struct trace *trace = settings->no_itrace ? NULL : session_trace(query->session);
	AUTO(listing_deinit) struct listing listing = { question, .quality.query = query };
	struct stream_options stream = {
		.recorded.stacks = STACKS_REPAIRED,
		.traced = { trace ? &listing.config : NULL, &query->windows },
		.repairs_stacks = true,
	};
	struct stream_sink sink = { { { take_sample, &listing }, .take_gap = take_gap } };

	if (settings->itrace.timeless)
		return error_set(
			err, ERROR_UNSUPPORTED,
			"the trace is always decoded with its times; leave Z out of --itrace");
	settings->style.json = true;
	return (!trace || synth_config_init(&listing.config, trace, &settings->itrace, err)) &&
	       style_init(&listing.style, &settings->style, query, stream.traced.config, err) &&
	       sample_stream_run(query, &stream, sink, &listing.quality, err) &&
	       question_flush(question, err) &&
	       (conclude_decoding(&question->writer, &listing.quality, err) ||
		settings->itrace.quickness);
}

int ptd_samples(ptd_query *query, size_t sample_size, ptd_batch_fn *take, void *context)
{
	return question_ask(query, (struct request){ give_samples, true, sample_size, take, context,
						     .shares_include_sideband = true });
}
