/* Samples and gaps, one by one. */
#include "base/cleanup.h"
#include "decoder/api/api.h"
#include "decoder/format/script/sample_list.h"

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

enum { KNOWN_STEPS = 1 << 16, MOST_KNOWN_SAMPLES = 1 << 18, NOT_SHOWN = 255 };

/* Where the samples are that a step gave when it last ran. */
struct known_step {
	struct step_key key;
	uint32_t first;
	uint16_t count;
	uint16_t state; /* the flags of the run's header */
};

struct listing {
	struct question *question;
	struct sample_list list;
	uint64_t gaps; /* among the items that were given */
	/* Most samples are like an earlier one. */
	const struct perf_event *last_event;
	const struct function *last_function;
	uint32_t last_event_id, last_function_id;
	struct known_step *steps;
	VECTOR(struct ptd_sample) known; /* some have NOT_SHOWN for a kind */
};

static void listing_deinit(struct listing *listing)
{
	vector_deinit(&listing->known);
	free(listing->steps);
	sample_list_deinit(&listing->list);
}

/* `offset` is the one by which to find the function. */
static struct ptd_place place_of(struct listing *listing, const struct place *place,
				 uint64_t offset)
{
	const struct function *last = listing->last_function;

	if (!place->image)
		return (struct ptd_place){ place->address, place->offset };
	if (!last || last->image != place->image || offset < last->start || offset >= last->end) {
		listing->last_function = image_function_at(place->image, offset);
		listing->last_function_id =
			ids_of_function(listing->question->ids, listing->last_function);
	}
	return (struct ptd_place){ place->address, place->offset, image_name(place->image),
				   listing->last_function_id };
}

static uint32_t event_of(struct listing *listing, const struct perf_event *event)
{
	if (event != listing->last_event) {
		listing->last_event = event;
		listing->last_event_id = ids_of_event(listing->question->ids, event);
	}
	return listing->last_event_id;
}

static uint32_t thread_of(struct listing *listing, const struct task *task, int32_t cpu)
{
	return ids_of_thread(listing->question->ids, thread_number(task, cpu), task->pid, cpu);
}

static bool add_stack(struct listing *listing, struct ptd_sample *result, const struct stack *stack)
{
	struct ptd_place *frames =
		arena_alloc(&listing->question->parts, stack->count, sizeof(*frames));

	for (size_t i = 0; frames && i < stack->count; i++) {
		const struct frame *frame = &stack->frames[i];

		frames[i] = place_of(listing, &frame->place, frame_offset(frame));
		frames[i].flags = (frame_is_inferred(frame) ? PTD_FRAME_INFERRED : 0) |
				  (frame->is_return_address ? PTD_FRAME_RETURN : 0) |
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

/* All but its stack. */
static struct ptd_sample sample_of(struct listing *listing, const struct sample *sample)
{
	struct ptd_sample result = {
		.time_ns = sample->time,
		.period = sample->has_period ? sample->period : 0,
		.ip = place_of(listing, &sample->ip, sample->ip.offset),
		.event = event_of(listing, sample->event),
		.thread = thread_of(listing, sample->task, sample->cpu),
		.cpu = sample->cpu,
	};

	if (sample->trace)
		add_traced(listing, &result, sample->trace);
	return result;
}

static bool take_sample(void *context, const struct sample *sample, struct error *err)
{
	struct listing *listing = context;

	style_note_sample(&listing->list.style, sample, &listing->list.quality);
	if (!style_shows(&listing->list.style, sample))
		return true;

	struct ptd_sample result = sample_of(listing, sample);

	if (sample->stack && sample->stack->count && !add_stack(listing, &result, sample->stack))
		return error_no_memory(err);
	return question_give(listing->question, &result, sizeof(result), err);
}

static bool learn_sample(void *context, const struct sample *sample, struct error *err)
{
	struct listing *listing = context;

	return vector_push(&listing->known, style_shows_code(&listing->list.style, sample)
						    ? sample_of(listing, sample)
						    : (struct ptd_sample){ .kind = NOT_SHOWN }) ||
	       error_no_memory(err);
}

static bool learn_step(struct listing *listing, const struct sample_header *header,
		       struct step_key key, struct known_step *known, struct error *err)
{
	if (listing->known.count > MOST_KNOWN_SAMPLES) {
		memset(listing->steps, 0, KNOWN_STEPS * sizeof(*listing->steps));
		listing->known.count = 0;
	}
	*known = (struct known_step){ key, (uint32_t)listing->known.count, .state = header->flags };
	if (!step_expand(&listing->list.config, header, key,
			 (struct sample_sink){ learn_sample, listing }, err))
		return false;
	known->count = (uint16_t)(listing->known.count - known->first);
	return true;
}

/* A trace has millions of steps and few different ones, so each is worked out once. */
static bool take_run(void *context, const struct sample_run *run, struct error *err)
{
	struct listing *listing = context;
	const struct sample_header *header = &run->header;

	if (!style_shows_task(&listing->list.style, header->task, header->cpu))
		return true;

	uint32_t thread = thread_of(listing, header->task, header->cpu);

	for (size_t i = 0; i < run->count; i++) {
		if (!listing->list.config.every_instruction && !step_taken(run->steps[i]))
			continue;

		struct step_key key = sample_run_step(run, i);
		uint64_t hash = hash_u64(((uint64_t)key.next_block << 32 | key.step) + key.bias);
		struct known_step *known = &listing->steps[hash % KNOWN_STEPS];

		if ((memcmp(&known->key, &key, sizeof(key)) != 0 ||
		     known->state != header->flags) &&
		    !learn_step(listing, header, key, known, err))
			return false;
		for (uint32_t n = i ? 0 : run->skipped; n < known->count; n++) {
			struct ptd_sample result = listing->known.items[known->first + n];

			result.time_ns = header->time;
			result.thread = thread;
			result.cpu = header->cpu;
			if (result.kind != NOT_SHOWN &&
			    !question_give(listing->question, &result, sizeof(result), err))
				return false;
		}
	}
	return true;
}

static bool take_batch(void *context, const struct sample_batch *batch, struct error *err)
{
	struct listing *listing = context;

	for (struct sample_batch rest = *batch; rest.step < rest.end;) {
		struct sample_run run = batch_take_run(&rest, &listing->list.config);

		if (!take_run(listing, &run, err))
			return false;
	}
	return true;
}

static bool take_gap(void *context, const struct sample_gap *gap, struct error *err)
{
	struct listing *listing = context;
	struct question *question = listing->question;

	if (!sample_list_shows_gap(&listing->list, gap))
		return true;

	struct ptd_sample result = {
		.time_ns = gap->gap.time,
		.value = gap->is_broken_ptwrite ? 0 : gap->gap.cause,
		.ip = { gap->gap.ip, gap->gap.ip },
		.event = ids_of_event(question->ids, NULL),
		.thread = ids_of_thread(question->ids, gap->thread, gap->pid, gap->gap.cpu),
		.cpu = gap->gap.cpu,
		.kind = gap->is_broken_ptwrite ? PTD_SAMPLE_BROKEN_PTWRITE : PTD_SAMPLE_GAP,
	};

	listing->gaps++;
	return question_give(question, &result, sizeof(result), err);
}

static bool give_samples(struct question *question, struct error *err)
{
	struct script_options *options = &question->settings.script;
	AUTO(listing_deinit) struct listing listing = { question };
	struct sample_list *list = &listing.list;

	if (options->itrace.timeless)
		return error_set(
			err, ERROR_UNSUPPORTED,
			"the trace is always decoded with its times; leave Z out of --itrace");
	options->style.json = true;
	question->skips_instructions = options->itrace.quickness;
	if (!sample_list_init(list, &question->query, options, err))
		return false;
	if (list->style.config && !(listing.steps = calloc(KNOWN_STEPS, sizeof(*listing.steps))))
		return error_no_memory(err);

	struct sample_request request = sample_list_request(list);

	request.sink =
		(struct trace_sink){ { take_sample, &listing }, take_run, take_gap, take_batch };
	return query_samples(&question->query, &request, &list->quality, err) &&
	       question_flush(question, err) &&
	       sample_list_conclude(list, question->given > listing.gaps, &question->writer, err) ==
		       OUTCOME_DONE;
}

int ptd_samples(ptd_query *query, size_t sample_size, ptd_batch_fn *take, void *context)
{
	return question_ask(query, (struct request){ give_samples, true, sample_size, take, context,
						     .shares_include_sideband = true });
}
