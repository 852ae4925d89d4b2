/* The call tree of a trace: each frame of each stack holds its context. */
#include "base/cleanup.h"
#include "decoder/analysis/calltree/elapsed.h"
#include "decoder/analysis/calltree/parts.h"
#include "decoder/analysis/calltree/place_counter.h"
#include "decoder/query/replay.h"

/* Holes keep equal contexts apart, so a tree with holes is compacted whenever it has doubled. */
enum { FIRST_COMPACTION = 1 << 16 };

struct thread_sums {
	uint32_t cpu_task;
	uint64_t counted; /* of the thread's instructions */
	uint64_t wanted;  /* those of them that had a task */
};

struct tree_builder {
	struct thread_observer observer;
	struct replay_host host;
	const struct call_tree_options *options;
	const struct query *query;
	struct stack_tracker tracker;
	struct contexts contexts;
	struct place_counter counter;
	struct elapsed elapsed; /* zeroed unless it is wanted */
	VECTOR(struct thread_sums) threads;
	size_t compacted_size, compacted_holes;
	struct context_numbers open, moved;
	struct context_numbers merged; /* the context of each node of a partial tree */
};

static void builder_deinit(struct tree_builder *builder)
{
	stack_tracker_deinit(&builder->tracker);
	contexts_deinit(&builder->contexts);
	elapsed_deinit(&builder->elapsed);
	vector_deinit(&builder->threads);
	vector_deinit(&builder->open);
	vector_deinit(&builder->moved);
	vector_deinit(&builder->merged);
	place_counter_deinit(&builder->counter);
	partial_tree_summarizer_destroy(builder->host.partial_tree_summarizer);
}

static struct tree_builder *builder_of(struct stack_observer *observer)
{
	return CONTAINER_OF(observer, struct tree_builder, observer.frames);
}

static struct thread_sums *sums_of(struct tree_builder *builder, struct call_stack *stack)
{
	/* The last takes the counts of the threads that there was no memory for. */
	return &builder->threads
			.items[MIN(thread_of_stack(stack)->number, builder->threads.count - 1)];
}

/* Gives `context` the instructions since the last call. */
static ALWAYS_INLINE void count_up(struct tree_builder *builder, struct call_stack *stack,
				   struct thread_sums *sums, uint32_t context)
{
	uint64_t more = thread_of_stack(stack)->instructions - sums->counted;

	sums->counted += more;
	if (sums->cpu_task == NO_CPU_TASK)
		return;
	sums->wanted += more;
	contexts_counts(&builder->contexts, context, sums->cpu_task)->count += more;
}

static uint64_t site_of(const struct tree_builder *builder, const struct call_frame *frame)
{
	if (!frame->from.offset)
		return 0;
	return call_tree_site(builder->counter.site_places, frame[-1].function,
			      call_frame_site(frame));
}

/* For a frame that is no hole. */
static ALWAYS_INLINE uint32_t context_of(struct tree_builder *builder,
					 const struct call_stack *stack,
					 const struct call_frame *frame, bool is_guess)
{
	struct context_key key = {
		frame->function, frame[-1].context,
		context_way(frame->link, builder->options->by_site ? site_of(builder, frame) : 0)
	};

	/* Nothing calls a program's start. Under a hole, each run would need a tree of its own. */
	if (unlikely(frame->role == ROLE_PROGRAM_START) && frame == stack->frames.items + 1)
		key.parent = ROOT_CONTEXT;
	if (unlikely(is_guess))
		key.way |= WAY_IS_GUESS;
	return contexts_get(&builder->contexts, key);
}

static void enter(struct stack_observer *observer, struct call_stack *stack,
		  struct call_frame *frame, enum frame_entry how)
{
	struct tree_builder *builder = builder_of(observer);
	struct contexts *contexts = &builder->contexts;
	struct thread_sums *sums = sums_of(builder, stack);
	uint32_t parent = frame == stack->frames.items ? ROOT_CONTEXT : frame[-1].context;

	count_up(builder, stack, sums, parent);
	if (unlikely(frame->link == LINK_HOLE)) {
		/* Until a return fills it, that the frame below a gap is the caller is a guess. */
		if (parent != ROOT_CONTEXT && frame[-1].link != LINK_HOLE &&
		    call_stack_infers(stack, frame - 1))
			parent = context_of(builder, stack, frame - 1, true);
		if (frame->context == ROOT_CONTEXT)
			frame->context = contexts_add_hole(contexts, parent);
		else
			contexts_move_hole(contexts, frame->context, parent);
		return;
	}
	if (unlikely(frame->role == ROLE_PROGRAM_START) && frame == stack->frames.items + 1)
		builder->compacted_holes++; /* this one is no reason to compact */
	frame->context = context_of(builder, stack, frame, frame->guess);
	if (sums->cpu_task == NO_CPU_TASK)
		return;

	struct context_counts *counts = contexts_counts(contexts, frame->context, sums->cpu_task);

	counts->calls += how == ENTERED_BY_CALL;
	counts->other_entries += how == ENTERED_OTHERWISE;
}

static void leave(struct stack_observer *observer, struct call_stack *stack,
		  struct call_frame *frame, enum frame_exit how)
{
	struct tree_builder *builder = builder_of(observer);
	struct thread_sums *sums = sums_of(builder, stack);

	count_up(builder, stack, sums, frame->context);
	if (unlikely(frame->link == LINK_HOLE) && frame > stack->frames.items)
		frame[-1].since = sums->wanted; /* what ran on the hole is not in its context */
}

static void fill(struct stack_observer *observer, const struct call_frame *hole,
		 struct call_frame *frame)
{
	contexts_move_hole(&builder_of(observer)->contexts, hole->context, frame->context);
}

static void count_up_top(struct tree_builder *builder, struct call_stack *stack)
{
	if (stack->frames.count)
		count_up(builder, stack, sums_of(builder, stack), call_stack_top(stack)->context);
}

static void doubt(struct stack_observer *observer, struct call_stack *stack,
		  struct call_frame *frame)
{
	count_up_top(builder_of(observer), stack);
	frame->since = sums_of(builder_of(observer), stack)->wanted;
}

static void add_inferred(struct tree_builder *builder, struct thread_sums *sums,
			 struct call_frame *frame)
{
	if (sums->cpu_task != NO_CPU_TASK && frame->link != LINK_HOLE)
		contexts_counts(&builder->contexts, frame->context, sums->cpu_task)->inferred +=
			sums->wanted - frame->since;
	frame->since = sums->wanted;
}

static void end_doubt(struct stack_observer *observer, struct call_stack *stack,
		      struct call_frame *frame, bool is_confirmed)
{
	if (!is_confirmed)
		add_inferred(builder_of(observer), sums_of(builder_of(observer), stack), frame);
}

/* A guess has a context of its own, so that what runs on it is never mixed with what is sure. */
static void guess(struct stack_observer *observer, struct call_stack *stack,
		  struct call_frame *frame)
{
	count_up_top(builder_of(observer), stack);
	for (; frame <= call_stack_top(stack); frame++)
		if (frame->link != LINK_HOLE)
			frame->context =
				context_of(builder_of(observer), stack, frame, frame->guess);
}

static void change_cpu_task(struct thread_observer *observer, struct tracked_thread *thread)
{
	struct tree_builder *builder = builder_of(&observer->frames);
	struct call_stack *stack = &thread->stack;
	uint32_t cpu_task = NO_CPU_TASK;

	builder->contexts.failed |= !vector_extend_to(&builder->threads, thread->number + 1);
	if (builder->elapsed.query)
		elapsed_meet(&builder->elapsed, thread);
	if (thread->is_in_window)
		cpu_task = contexts_cpu_task(&builder->contexts, &builder->options->order,
					     builder->query->filter, thread->cpu_task);

	struct thread_sums *sums = sums_of(builder, stack);

	if (cpu_task == sums->cpu_task)
		return;
	count_up_top(builder, stack);
	for (size_t i = 0; i < stack->presumed; i++)
		if (i + 1 == stack->frames.count || stack->frames.items[i + 1].link != LINK_HOLE)
			add_inferred(builder, sums, &stack->frames.items[i]);
	sums->cpu_task = cpu_task;
}

static void charge(struct thread_observer *observer, struct tracked_thread *thread,
		   const struct mark_time *time)
{
	struct tree_builder *builder = builder_of(&observer->frames);
	uint32_t block = time->block, cpu_task = sums_of(builder, &thread->stack)->cpu_task;
	uint64_t ticks = time->charged;
	const struct function *function = builder->tracker.facts.blocks.items[block].function;
	struct contexts *contexts = &builder->contexts;

	/* Elapsed time goes by the clock, where all else goes by the marks at a window's edges. */
	if (builder->elapsed.query && (ticks = elapsed_charge(&builder->elapsed, thread, time)) &&
	    !thread->is_in_window)
		cpu_task = elapsed_cpu_task(&builder->elapsed, thread);
	if (cpu_task == NO_CPU_TASK)
		return;

	uint32_t context = call_stack_top(&thread->stack)->context;

	if (builder->counter.places && contexts->all.items[context].key.function == function)
		context = place_counter_sample(&builder->counter, context, block);
	contexts_counts(contexts, context, cpu_task)->more += ticks;
}

static void add_absence(struct thread_observer *observer, struct tracked_thread *thread,
			uint64_t since)
{
	elapsed_add_absence(&builder_of(&observer->frames)->elapsed, thread, since);
}

static void add_rest(struct thread_observer *observer, struct tracked_thread *thread)
{
	elapsed_add_rest(&builder_of(&observer->frames)->elapsed, thread);
}

static bool accepts(struct replay_host *host, const struct tracked_thread *thread,
		    const struct partial_trees *found, const struct partial_tree *partial)
{
	return elapsed_accepts(&CONTAINER_OF(host, struct tree_builder, host)->elapsed, thread,
			       partial);
}

/* This is ahead of count_up(). */
static void count_by_place(struct thread_observer *observer, struct tracked_thread *thread,
			   const uint32_t *steps, size_t count)
{
	struct tree_builder *builder = builder_of(&observer->frames);
	struct thread_sums *sums = sums_of(builder, &thread->stack);

	for (size_t i = 0; i < count && sums->cpu_task != NO_CPU_TASK; i++) {
		uint64_t more = place_counter_add(
			&builder->counter, call_stack_top(&thread->stack)->context, sums->cpu_task,
			step_block(step_itself(steps[i])), 1);

		sums->counted += more;
		sums->wanted += more;
	}
}

static void merge(struct replay_host *host, struct tracked_thread *thread,
		  const struct partial_trees *found, const struct partial_tree *partial)
{
	struct tree_builder *builder = CONTAINER_OF(host, struct tree_builder, host);
	struct call_stack *stack = &thread->stack;
	struct thread_sums *sums = sums_of(builder, stack);
	size_t count = partial->nodes.end - partial->nodes.first;

	if (!vector_extend_to(&builder->merged, count) ||
	    (builder->counter.places && !vector_extend_to(&builder->counter.placed, count)) ||
	    !vector_reserve(&stack->frames, partial->demands.height)) {
		builder->tracker.setup.failed = true;
		return;
	}
	count_up_top(builder, stack);
	if (builder->elapsed.query)
		elapsed_merge(&builder->elapsed, thread, partial);

	uint32_t *merged = builder->merged.items;

	merged[0] = call_stack_top(stack)->context;

	uint64_t instructions = builder->counter.places
					? place_counter_merge(&builder->counter, found, partial,
							      sums->cpu_task, merged)
					: contexts_merge(&builder->contexts,
							 &found->nodes.items[partial->nodes.first],
							 count, sums->cpu_task, merged);

	sums->counted = thread->instructions += instructions;
	sums->wanted += sums->cpu_task == NO_CPU_TASK ? 0 : instructions;
	for (uint32_t i = partial->frames.first + 1; i < partial->frames.end; i++) {
		struct call_frame *frame = &stack->frames.items[stack->frames.count++];

		*frame = found->frames.items[i];
		frame->context = merged[frame->context];
	}
}

static bool note_holes(struct tree_builder *builder, struct call_frames *frames)
{
	vector_for_each(frame, frames)
		if (frame->link == LINK_HOLE && !vector_push(&builder->open, frame->context))
			return false;
	return true;
}

static bool renumber(struct tree_builder *builder, struct call_frames *frames)
{
	vector_for_each(frame, frames)
		frame->context = builder->moved.items[frame->context];
	return true;
}

static bool for_all_stacks(struct tree_builder *builder,
			   bool (*visit)(struct tree_builder *, struct call_frames *))
{
	map_for_each(entry, &builder->tracker.threads) {
		if (!visit(builder, &entry->value->stack.frames))
			return false;
		vector_for_each(parked, &entry->value->stack.parked)
			if (!visit(builder, &parked->frames))
				return false;
	}
	return true;
}

static bool compact(struct tree_builder *builder)
{
	builder->open.count = 0;
	if (!for_all_stacks(builder, note_holes) ||
	    !contexts_compact(&builder->contexts, &builder->open, &builder->moved,
			      &builder->query->progress))
		return false;
	builder->compacted_size = builder->contexts.all.count;
	builder->compacted_holes = builder->contexts.holes;
	return for_all_stacks(builder, renumber);
}

static bool between_chunks(struct replay_host *host, struct error *err)
{
	enum { FEW_HOLES = 16 };
	struct tree_builder *builder = CONTAINER_OF(host, struct tree_builder, host);
	const struct contexts *contexts = &builder->contexts;

	if (contexts->failed || builder->tracker.setup.failed)
		return error_no_memory(err);
	if (contexts->all.count < MAX(FIRST_COMPACTION, 2 * builder->compacted_size) ||
	    contexts->holes < builder->compacted_holes + FEW_HOLES)
		return true;
	return compact(builder) || query_fail(builder->query, err);
}

static bool share_work(struct tree_builder *builder, struct query *query)
{
	builder->host.merge = merge;
	builder->host.partial_tree_summarizer = partial_tree_summarizer_create(
		session_trace(query->session), pool_workers(session_pool(query->session)),
		(struct partial_tree_options){
			builder->options->by_site && !builder->counter.site_places,
			builder->counter.places, .ends_at_pauses = builder->elapsed.query });
	return builder->host.partial_tree_summarizer;
}

static bool follow_elapsed(struct tree_builder *builder)
{
	builder->elapsed = (struct elapsed){ builder->query, builder->options, &builder->contexts,
					     builder->counter.site_places };
	builder->observer.reappear = add_absence;
	builder->observer.finish = add_rest;
	builder->host.accepts = accepts;
	return elapsed_init(&builder->elapsed);
}

static bool build(struct call_tree *tree, struct query *query,
		  const struct call_tree_options *options, struct quality *quality,
		  struct error *err)
{
	AUTO(builder_deinit)
	struct tree_builder builder = {
		.observer = { { enter, leave, fill, doubt, end_doubt, guess },
			      NULL,
			      change_cpu_task,
			      charge },
		.host = { between_chunks },
		.options = options,
		.query = query,
		.counter = { &builder.contexts, &session_trace(query->session)->graph, tree->places,
			     tree->places },
	};

	stack_tracker_init(&builder.tracker, session_trace(query->session), &builder.observer);
	if (options->by_line && !tree->places &&
	    !(builder.counter.places = source_places_create(true, true)))
		return error_no_memory(err);
	builder.observer.run = builder.counter.places ? count_by_place : NULL;
	if (!contexts_init(&builder.contexts, 0) || !vector_append(&builder.threads) ||
	    (tree->weight == WEIGHT_ELAPSED && !follow_elapsed(&builder)) ||
	    !share_work(&builder, query))
		return error_no_memory(err);
	builder.contexts.recursion = options->recursion;
	if (!replay_trace(query, &builder.tracker, &builder.host, quality, err))
		return false;
	if (builder.elapsed.query)
		elapsed_add_unmet(&builder.elapsed);
	return ((contexts_are_compact(&builder.contexts) || compact(&builder)) &&
		place_counter_finish(&builder.counter) &&
		call_tree_finish(tree, &builder.contexts, options, query->filter)) ||
	       query_fail(query, err);
}

bool call_forest_add_trace(struct call_forest *forest, struct query *query,
			   const struct call_tree_options *options, struct error *err)
{
	const char *name = query_wanted_trace(query);

	if (!name)
		return true;

	struct call_tree *tree = vector_append(&forest->trees);

	if (!tree)
		return error_no_memory(err);
	tree->name = name;
	tree->is_traced = true;
	tree->places = forest->places;
	tree->progress = query->progress;
	tree->conversion = trace_settings_clock(&session_trace(query->session)->settings);
	if (tree->conversion)
		tree->weight = options->order.weight;
	else if (options->order.weight == WEIGHT_ELAPSED)
		return error_set(
			err, ERROR_NO_DATA,
			"%s: the trace has no times; record with -e intel_pt/tsc,cyc/u, or leave out --weight",
			session_name(query->session));
	return build(tree, query, options, &forest->quality, err);
}
