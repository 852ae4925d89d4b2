/* Samples and gaps, one by one. */
#include "base/cleanup.h"
#include "decoder/api/api.h"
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

struct known_event {
	bool is_known, is_wanted;
	uint32_t id;
};

struct listing {
	struct question *question;
	struct synth_config config;
	struct quality quality;
	VECTOR(struct known_event) events; /* by index */
};

static void listing_deinit(struct listing *listing)
{
	vector_deinit(&listing->events);
	quality_deinit(&listing->quality);
	synth_config_deinit(&listing->config);
}

/* NULL if memory ran out. */
static const struct known_event *find_event(struct listing *listing, const struct perf_event *event)
{
	if (!vector_extend_to(&listing->events, (size_t)event->index + 1))
		return NULL;

	struct known_event *known = &listing->events.items[event->index];

	if (!known->is_known)
		*known = (struct known_event){
			true, filter_passes_event(listing->question->query.filter, event->name),
			ids_of_event(listing->question->ids, event)
		};
	return known;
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
		arena_alloc(&listing->question->batch.parts, stack->count, sizeof(*frames));

	for (size_t i = 0; frames && i < stack->count; i++) {
		const struct frame *frame = &stack->frames[i];

		frames[i] = place_of(listing, &frame->place, frame_offset(frame));
		frames[i].is_inferred = frame_is_inferred(frame);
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

static bool passes(const struct filter *filter, const struct sample *sample)
{
	const struct task *task = sample->task;
	const struct place *ip = &sample->ip;

	if (!filter_passes_task(filter, task->pid, task->tid, task->comm) ||
	    !filter_passes_cpu(filter, sample->cpu))
		return false;
	return (name_set_is_empty(&filter->dsos) && name_set_is_empty(&filter->symbols)) ||
	       (ip->image &&
		filter_passes_function(filter, image_function_at(ip->image, ip->offset)));
}

static bool take_sample(void *context, const struct sample *sample, struct error *err)
{
	struct listing *listing = context;
	struct question *question = listing->question;
	const struct known_event *event = find_event(listing, sample->event);

	if (!event)
		return error_no_memory(err);
	if (!event->is_wanted || !passes(question->query.filter, sample))
		return true;

	struct ptd_sample result = {
		.time_ns = sample->time,
		.period = sample->period,
		.ip = place_of(listing, &sample->ip, sample->ip.offset),
		.event = event->id,
		.thread = ids_of_thread(question->ids, thread_number(sample->task, sample->cpu),
					sample->task->pid, sample->cpu),
		.cpu = sample->cpu,
	};

	if (sample->details) {
		binary_uses_note_samples(&listing->quality.binaries, sample->ip, 1);
	} else {
		add_traced(listing, &result, sample->trace);
	}
	if (sample->details && sample->stack) {
		binary_uses_note_callers(&listing->quality.binaries, sample, NULL);
		quality_note_stack(&listing->quality, sample);
	}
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
	struct query_settings *settings = &question->settings;
	const struct trace *trace = settings->no_itrace ? NULL : session_trace(query->session);
	AUTO(listing_deinit) struct listing listing = { question, .quality.query = query };
	struct stream_options stream = {
		.recorded.stacks = STACKS_REPAIRED,
		.traced = { trace ? &listing.config : NULL, &query->windows },
		.repairs_stacks = true,
	};
	struct stream_sink sink = { { { take_sample, &listing }, .take_gap = take_gap } };

	return (settings->has_itrace || itrace_parse(&settings->itrace, ITRACE_DEFAULT, err)) &&
	       (!trace || synth_config_init(&listing.config, trace, &settings->itrace, err)) &&
	       sample_stream_run(query, &stream, sink, &listing.quality, err) &&
	       question_flush(question, err) &&
	       (question_conclude(question, &listing.quality, err) || settings->itrace.quickness);
}

int ptd_samples(ptd_query *query, size_t sample_size, ptd_batch_fn *take, void *context)
{
	return question_ask(query, &(struct batch){ sample_size, take, context }, NULL,
			    give_samples);
}
