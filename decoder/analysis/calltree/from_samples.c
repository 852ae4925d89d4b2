/* The call trees of sampled events: each sample's stack is one path from the root. */
#include "base/cleanup.h"
#include "decoder/analysis/calltree/parts.h"
#include "decoder/analysis/calltree/sampled_waits.h"
#include "decoder/query/samples.h"

struct event_contexts {
	struct contexts contexts;
	bool lacks_periods;
};

struct sample_trees {
	const struct call_tree_options *options;
	const struct filter *filter;
	struct source_places *places;
	struct quality *quality;
	struct row_table verdicts; /* only to apply the filter */
	VECTOR(struct event_contexts) events;
	struct sampled_waits waits; /* zeroed but for elapsed time, which all goes to its clock */
};

static void sample_trees_deinit(struct sample_trees *trees)
{
	vector_for_each(event, &trees->events)
		contexts_deinit(&event->contexts);
	vector_deinit(&trees->events);
	row_table_deinit(&trees->verdicts);
	sampled_waits_deinit(&trees->waits);
}

static bool take(void *context, const struct sample *sample, struct error *err)
{
	struct sample_trees *trees = context;
	const struct perf_event *counted = trees->waits.events.clock ?: sample->event;
	bool is_wait = sample->event == trees->waits.events.waits;

	if (trees->waits.events.clock && !sampled_waits_want(&trees->waits, sample))
		return true;

	struct event_contexts *event = &trees->events.items[counted->index];
	struct contexts *contexts = &event->contexts;
	const struct task *task = sample->task;
	struct cpu_task who = { sample->cpu, task->pid, task->tid, task->comm };
	uint32_t cpu_task = contexts_cpu_task(contexts, &trees->options->order, trees->filter, who);
	const struct frame leaf = { sample->ip };
	struct stack stack = sample->stack ? *sample->stack : (struct stack){ 0 };
	struct context_key key = { .parent = ROOT_CONTEXT };
	uint64_t site = 0;
	size_t most_frames = MOST_FRAMES - (size_t)(trees->options->by_sample || is_wait);

	/* The cost lies at the sample's own address, even where a chain begins a little later. */
	for (size_t i = MIN(MAX(stack.count, 1), most_frames); i--;) {
		const struct frame *frame = i ? &stack.frames[i] : &leaf;
		struct image *image = frame->place.image;

		key.function = image ? image_function_at(image, frame_offset(frame)) : NULL;
		key.parent = contexts_get(contexts, key);
		if (trees->options->by_site || (!i && trees->options->by_sample))
			site = call_tree_site(trees->places, key.function, frame_offset(frame));
		key.way = context_way(frame->made_tail_call ? LINK_TAIL_CALL : LINK_CALL, site);
		if (frame_is_inferred(frame) && !is_wait)
			context_counts_add(contexts_counts(contexts, key.parent, cpu_task),
					   &(struct context_counts){ .inferred = sample->period });
	}
	if (is_wait) {
		key.way = context_way(LINK_CALL, site);
		sampled_waits_take(&trees->waits, sample, key, cpu_task);
	} else {
		if (trees->options->by_sample)
			key.parent = contexts_get_sample(contexts, key.parent, site);
		context_counts_add(contexts_counts(contexts, key.parent, cpu_task),
				   &(struct context_counts){ sample->period, 1 });
		event->lacks_periods |= !sample->has_period;
	}
	binary_uses_note_samples(&trees->quality->binaries, sample->ip, 1);
	/* Also where the filter fails, as that may be for lack of a caller's name. */
	binary_uses_note_callers(&trees->quality->binaries, sample, NULL);
	if (trees->options->keeps_all_functions || row_table_passes(&trees->verdicts, key.function))
		quality_note_stack(trees->quality, sample);
	return !contexts->failed || error_no_memory(err);
}

/* `sampled` is a copy of the query, whose windows it may widen. */
static bool follow_waits(struct sample_trees *trees, struct query *sampled, struct error *err)
{
	struct sampled_waits *waits = &trees->waits;

	*waits = (struct sampled_waits){ trees->quality->query, &trees->options->order };
	if (!sampled_waits_init(waits, &sampled->windows, err))
		return false;
	waits->contexts = &trees->events.items[waits->events.clock->index].contexts;
	return true;
}

bool call_forest_add_samples(struct call_forest *forest, struct query *query,
			     const struct call_tree_options *options, struct error *err)
{
	const struct perf_file *file = session_file(query->session);
	const struct sampler_options sampling = { .stacks = STACKS_REPAIRED };
	AUTO(sample_trees_deinit)
	struct sample_trees trees = { options,
				      query->filter,
				      forest->places,
				      &forest->quality,
				      { .filter = query->filter } };

	if (!file)
		return true;
	if (!vector_extend_to(&trees.events, file->events.count))
		return error_no_memory(err);
	vector_for_each(event, &trees.events) {
		if (!contexts_init(&event->contexts, 0))
			return error_no_memory(err);
		event->contexts.recursion = options->recursion;
	}

	struct query sampled = *query;

	if (options->order.weight == WEIGHT_ELAPSED && !follow_waits(&trees, &sampled, err))
		return false;
	if (!query_samples(&sampled, &(struct sample_request){ sampling, { { take, &trees } } },
			   &forest->quality, err))
		return false;

	const struct perf_event *clock = trees.waits.events.clock;

	if (clock)
		sampled_waits_finish(&trees.waits);
	vector_for_each(event, &file->events) {
		if (clock ? event != clock : !query_wants_event(query, event))
			continue;

		struct event_contexts *counted = &trees.events.items[event->index];
		struct call_tree tree = { event->name,
					  event,
					  counted->lacks_periods,
					  .weight = clock ? WEIGHT_ELAPSED : WEIGHT_DEFAULT,
					  .places = forest->places,
					  .progress = query->progress };

		if (!vector_push(&forest->trees, tree) ||
		    !call_tree_finish(vector_last(&forest->trees), &counted->contexts, options,
				      trees.filter))
			return query_fail(query, err);
	}
	return true;
}
