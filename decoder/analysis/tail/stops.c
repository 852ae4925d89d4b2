#include "decoder/analysis/tail/stops.h"

#include "base/cleanup.h"
#include "decoder/analysis/tail/lines.h"
#include "decoder/query/replay.h"

enum {
	STEPS_FOR_LINES = 16 << 10,
	STEPS_FOR_FUNCTIONS = 2 << 10,
	/* The end of an overflow must be on the stack too: this is twice what 8 MiB can hold. */
	EXTRA_FRAMES = 1 << 20,
	MOST_DEEP_REPAIRS = 100,
};

struct stop_finder {
	struct thread_observer observer;
	struct replay_host host;
	struct stack_tracker tracker;
	struct thread_stops *stops;
	struct step_spans spans;
	const struct function *forces_signal; /* or NULL */
	unsigned deep_repairs;
};

static void stop_finder_deinit(struct stop_finder *finder)
{
	stack_tracker_deinit(&finder->tracker);
	partial_tree_summarizer_destroy(finder->host.partial_tree_summarizer);
	vector_deinit(&finder->spans);
}

static struct stop_finder *finder_of(struct thread_observer *observer)
{
	return CONTAINER_OF(observer, struct stop_finder, observer);
}

/* NULL if memory ran out. */
static struct thread_stop *stop_of(struct stop_finder *finder, const struct tracked_thread *thread)
{
	if (vector_extend_to(&finder->stops->threads, (size_t)thread->number + 1))
		return &finder->stops->threads.items[thread->number];
	finder->tracker.setup.failed = true;
	return NULL;
}

size_t frames_kernel_entry(const struct call_frames *frames)
{
	size_t entry = frames->count;

	for (size_t i = entry;
	     i-- && (frames->items[i].in_kernel || frames->items[i].link == LINK_HOLE);)
		if (frames->items[i].in_kernel)
			entry = i;
	return entry;
}

/* A repair may search the whole stack, so one that keeps needing them must not grow on. */
static void note_deep_repair(struct stop_finder *finder, size_t depth)
{
	size_t *extra_frames = &finder->tracker.setup.extra_frames;

	if (++finder->deep_repairs > MOST_DEEP_REPAIRS)
		*extra_frames = MIN(*extra_frames, depth - MOST_FRAMES);
}

static void enter(struct stack_observer *observer, struct call_stack *stack,
		  struct call_frame *frame, enum frame_entry how)
{
	struct stop_finder *finder = CONTAINER_OF(observer, struct stop_finder, observer.frames);

	if (unlikely(stack->frames.count > MOST_FRAMES) &&
	    (frame->link == LINK_SIGNAL || frame->link == LINK_HOLE))
		note_deep_repair(finder, stack->frames.count);
	if (likely(frame->function != finder->forces_signal) || !frame->function)
		return;

	struct thread_stop *stop = stop_of(finder, thread_of_stack(stack));
	size_t entry = frames_kernel_entry(&stack->frames);

	if (stop && entry < stack->frames.count &&
	    stack->frames.items[entry].link == LINK_INTERRUPT)
		stop->forced_signal = stack->frames.items[entry];
}

/* The observer has to hear of that call. */
static bool accepts(struct replay_host *host, const struct tracked_thread *thread,
		    const struct partial_trees *found, const struct partial_tree *partial)
{
	const struct stop_finder *finder = CONTAINER_OF(host, struct stop_finder, host);

	for (uint32_t i = partial->nodes.first; i < partial->nodes.end; i++)
		if (found->nodes.items[i].key.function == finder->forces_signal)
			return false;
	return true;
}

static void take_steps(struct thread_observer *observer, struct tracked_thread *thread,
		       const uint32_t *steps, size_t count)
{
	struct stop_finder *finder = finder_of(observer);

	finder->tracker.setup.failed |=
		!vector_push(&finder->spans, (struct step_span){ steps, count, thread->number });
}

static void reappear(struct thread_observer *observer, struct tracked_thread *thread,
		     uint64_t since)
{
	static const uint32_t gap = STEP_OF_GAP;
	const struct call_stack *stack = &thread->stack;
	/* Decoding goes on with the first user code after kernel code that is missing. */
	bool hides_user_code =
		stack->absence == ABSENCE_GAP ||
		(stack->absence == ABSENCE_NO_CODE && !call_stack_top(stack)->in_kernel);

	if (hides_user_code && thread->cursor->is_in_window)
		take_steps(observer, thread, &gap, 1);
}

static void change_cpu_task(struct thread_observer *observer, struct tracked_thread *thread)
{
	struct thread_stop *stop = stop_of(finder_of(observer), thread);

	if (stop && thread->is_in_window)
		stop->has_moved = true;
}

static void note_stop(struct thread_observer *observer, struct tracked_thread *thread)
{
	struct stop_finder *finder = finder_of(observer);
	struct thread_stop *stop = stop_of(finder, thread);
	const struct call_stack *stack = &thread->stack;

	if (!stop || !stop->has_moved || !stack->frames.count)
		return;

	struct pending_branch position = tracked_thread_position(thread);

	*stop = (struct thread_stop){
		thread->id,
		thread->cpu_task,
		thread->now,
		stop->frames,
		stack->presumed,
		position.from,
		.follows_branch = position.kind != BRANCH_NONE && position.kind != BRANCH_INTERRUPT,
		.absence = stack->absence,
		.gap_cause = thread->gap_cause,
		.was_interrupted = thread->was_interrupted,
		.forced_signal = stop->forced_signal,
	};
	stop->frames.count = 0;
	finder->tracker.setup.failed |=
		!call_frames_append(&stop->frames, stack->frames.items, stack->frames.count);
}

/* The steps that have been gathered may lie in the path that is about to go. */
static bool pass_path(struct replay_host *host, const struct path_reader *reader,
		      const struct decoded_chunk *chunk, bool has_ended)
{
	struct stop_finder *finder = CONTAINER_OF(host, struct stop_finder, host);
	struct thread_stops *stops = finder->stops;
	bool succeeded = last_steps_add(&stops->in_user_code, &finder->spans) &&
			 last_steps_add(&stops->in_own_lines, &finder->spans) &&
			 last_steps_add(&stops->in_own_binaries, &finder->spans);

	finder->spans.count = 0;
	return succeeded;
}

static bool is_user_code(const void *context, const struct block *block,
			 const struct block_info *info)
{
	enum image_kind kind = image_kind(info->function->image);

	return kind != IMAGE_KERNEL && kind != IMAGE_MODULE && kind != IMAGE_BYTES;
}

static bool is_in_own_binary(const void *context, const struct block *block,
			     const struct block_info *info)
{
	return image_may_be_own(info->function->image);
}

static bool has_own_line(const void *context, const struct block *block,
			 const struct block_info *info)
{
	const struct own_sources *own = context;
	struct image *image = info->function->image;
	uint64_t offset = info->offset;

	if (own->folders.count ? !is_user_code(own, block, info) : !image_may_be_own(image))
		return false;
	for (unsigned i = 0; i < block->insn_count; offset += block_insn_length(info, i++))
		if (own_line_at(own, image, offset))
			return true;
	return false;
}

/* Every signal that Linux answers an exception with goes through this function. */
static const struct function *find_forcing_function(const struct trace *trace)
{
	uint64_t address =
		trace->settings.traces_kernel
			? machine_kernel_function(trace->machine, "force_sig_info_to_task")
			: 0;

	return address ? image_function_at(machine_kernel_image(trace->machine), address) : NULL;
}

bool thread_stops_init(struct thread_stops *stops, struct query *query, struct quality *quality,
		       struct error *err)
{
	const struct trace *trace = session_trace(query->session);
	const struct function *forces_signal = find_forcing_function(trace);
	AUTO(stop_finder_deinit)
	struct stop_finder finder = {
		.observer = { { enter, stack_ignore_exit },
			      reappear,
			      change_cpu_task,
			      .steps = take_steps,
			      .finish = note_stop,
			      .leave_window = note_stop },
		.host = { .accepts = forces_signal ? accepts : NULL,
			  replay_merge_frames,
			  pass_path },
		.stops = stops,
		.forces_signal = forces_signal,
	};

	*stops = (struct thread_stops){
		.in_user_code = { &trace->graph, is_user_code, NULL, STEPS_FOR_FUNCTIONS },
		.in_own_lines = { &trace->graph, has_own_line, &query->filter->own,
				  STEPS_FOR_LINES },
		.in_own_binaries = { &trace->graph, is_in_own_binary, NULL, STEPS_FOR_FUNCTIONS },
		.sees_forced_signals = forces_signal,
	};
	stack_tracker_init(&finder.tracker, trace, &finder.observer);
	finder.tracker.setup.extra_frames = EXTRA_FRAMES;
	finder.host.partial_tree_summarizer =
		partial_tree_summarizer_create(trace, pool_workers(session_pool(query->session)),
					       (struct partial_tree_options){ 0 });
	if (!finder.host.partial_tree_summarizer)
		return error_no_memory(err);
	return replay_trace(query, &finder.tracker, &finder.host, quality, err);
}

void thread_stops_deinit(struct thread_stops *stops)
{
	vector_for_each(stop, &stops->threads)
		vector_deinit(&stop->frames);
	vector_deinit(&stops->threads);
	last_steps_deinit(&stops->in_user_code);
	last_steps_deinit(&stops->in_own_lines);
	last_steps_deinit(&stops->in_own_binaries);
}
