#include "decoder/stacks/checkpoint.h"

#include "decoder/stacks/thread_table.h"

/* In bytes: what malloc() adds to a block, and the most that a map takes for an entry. */
enum { BLOCK_OVERHEAD = 16, ENTRY_COST = 160 };

struct saved_thread {
	uint32_t checkpoint;
	const struct trace_queue *queue; /* of its cursor, or NULL */
	struct tracked_thread thread;
};

/*
 * A hole stays under its callers as they were when it opened, though a guess among them may be
 * settled since. So `context` tells whether a frame was a guess when the next hole above it opened.
 */
static void enter(struct stack_observer *observer, struct call_stack *stack,
		  struct call_frame *frame, enum frame_entry how)
{
	if (likely(frame->link != LINK_HOLE))
		return;
	for (struct call_frame *below = frame;
	     below > stack->frames.items && (--below)->link != LINK_HOLE;)
		below->context =
			below + 1 == frame ? call_stack_infers(stack, below) : below->guess;
}

const struct stack_observer checkpoint_observer = { enter, stack_ignore_exit,
						    .reveal = stack_note_switch_in_caller };

void checkpoint_ignore_charge(struct thread_observer *observer, struct tracked_thread *thread,
			      const struct mark_time *time)
{
}

static void enter_again(struct call_stack *stack, const struct call_stack *saved)
{
	struct stack_observer *observer = stack->setup->observer;
	size_t last_hole = 0;

	for (size_t i = 0; i < saved->frames.count; i++)
		if (saved->frames.items[i].link == LINK_HOLE)
			last_hole = i;
	stack->frames.count = stack->presumed = 0;
	while (stack->frames.count < saved->frames.count) {
		struct call_frame *frame = &stack->frames.items[stack->frames.count++];

		if (stack->frames.count <= last_hole && frame->link != LINK_HOLE)
			frame->guess = frame->context ? GUESS_OF_DEPTH : GUESS_NONE;
		frame->since = frame->context = 0;
		observer->enter(observer, stack, frame, ENTERED_UNSEEN);
	}
	for (size_t i = 0; i < last_hole; i++)
		stack->frames.items[i].guess = saved->frames.items[i].guess;
	if (last_hole && observer->guess)
		observer->guess(observer, stack, stack->frames.items);
	stack->presumed = saved->presumed;
}

static size_t frames_cost(const struct call_frames *frames)
{
	return frames->count ? MAX(frames->count, 4) * sizeof(*frames->items) + BLOCK_OVERHEAD : 0;
}

/* Replaces frames that are borrowed with a copy, or with none if memory runs out. */
static bool own_frames(struct call_frames *frames)
{
	struct call_frames borrowed = *frames;

	*frames = (struct call_frames){ 0 };
	return !borrowed.count || call_frames_append(frames, borrowed.items, borrowed.count);
}

/* The same for all that a stack has. */
static bool own_stack(struct call_stack *stack)
{
	const struct call_stack borrowed = *stack;
	bool succeeded = own_frames(&stack->frames);

	succeeded &= own_frames(&stack->inherited.frames);
	memset(&stack->parked, 0, sizeof(stack->parked));
	vector_for_each(parked, &borrowed.parked)
		succeeded = succeeded && vector_push(&stack->parked, *parked) &&
			    own_frames(&vector_last(&stack->parked)->frames);
	return succeeded;
}

static bool copy_forks(struct open_forks *to, const struct open_forks *from)
{
	vector_for_each(fork, from)
		if (!vector_push(to, *fork) || !own_frames(&vector_last(to)->stack.frames))
			return false;
	return true;
}

static bool copy_callers(struct switch_in_callers *to, const struct switch_in_callers *from)
{
	for (size_t i = 0; i < ARRAY_SIZE(from->of); i++)
		map_for_each(entry, &from->of[i]) {
			struct code_point *caller = callers_insert(&to->of[i], entry->key);

			if (!caller)
				return false;
			*caller = entry->value;
		}
	return true;
}

size_t stack_checkpoint_cost(const struct stack_tracker *tracker)
{
	const struct callers *callers = tracker->switch_in_callers.of;
	size_t cost = MAX(tracker->cursors.count, 4) * sizeof(struct saved_cursor) +
		      vector_bytes(&tracker->forks) +
		      (callers[0].entries.count + callers[1].entries.count) * ENTRY_COST;

	vector_for_each(fork, &tracker->forks)
		cost += frames_cost(&fork->stack.frames);
	for (struct tracked_thread *thread = tracker->touched; thread;
	     thread = thread->next_touched) {
		const struct call_stack *stack = &thread->stack;

		cost += sizeof(struct saved_thread) + ENTRY_COST + frames_cost(&stack->frames) +
			frames_cost(&stack->inherited.frames) + vector_bytes(&stack->parked);
		vector_for_each(parked, &stack->parked)
			cost += frames_cost(&parked->frames);
	}
	return cost;
}

static bool save_thread(struct stack_history *history, const struct tracked_thread *thread)
{
	struct thread_copies *copies = saved_threads_insert(&history->threads, thread->id.thread);
	struct saved_thread *saved =
		copies && vector_reserve(copies, 1) ? malloc(sizeof(*saved)) : NULL;

	if (!saved)
		return false;
	*saved = (struct saved_thread){ history->checkpoints,
					thread->cursor ? thread->cursor->queue : NULL, *thread };
	copies->items[copies->count++] = saved;
	return own_stack(&saved->thread.stack);
}

void stack_history_deinit(struct stack_history *history)
{
	map_for_each(entry, &history->threads) {
		vector_for_each(saved, &entry->value) {
			call_stack_deinit(&(*saved)->thread.stack);
			free(*saved);
		}
		vector_deinit(&entry->value);
	}
	saved_threads_deinit(&history->threads);
}

bool stack_checkpoint_init(struct stack_checkpoint *checkpoint, struct stack_history *history,
			   struct stack_tracker *tracker)
{
	*checkpoint = (struct stack_checkpoint){ history, ++history->checkpoints,
						 tracker->thread_count, tracker->setup.switch_in };
	for (; tracker->touched; tracker->touched = tracker->touched->next_touched) {
		if (!save_thread(history, tracker->touched))
			return false;
		tracker->touched->is_touched = false;
	}
	if (!vector_extend_to(&checkpoint->cursors, tracker->cursors.count))
		return false;
	for (size_t i = 0; i < tracker->cursors.count; i++) {
		const struct stack_cursor *cursor = tracker->cursors.items[i];

		checkpoint->cursors.items[i] =
			(struct saved_cursor){ *cursor, cursor->thread,
					       cursor->thread ? cursor->thread->id.thread : 0 };
		if (cursor->thread)
			stack_tracker_touch(tracker, cursor->thread);
	}
	return copy_forks(&checkpoint->forks, &tracker->forks) &&
	       copy_callers(&checkpoint->switch_in_callers, &tracker->switch_in_callers);
}

void stack_checkpoint_deinit(struct stack_checkpoint *checkpoint)
{
	switch_in_callers_deinit(&checkpoint->switch_in_callers);
	open_forks_deinit(&checkpoint->forks);
	vector_deinit(&checkpoint->cursors);
}

static const struct saved_thread *find_saved(const struct stack_checkpoint *checkpoint,
					     uint64_t thread)
{
	const struct thread_copies *copies =
		saved_threads_find(&checkpoint->history->threads, thread);
	size_t count = PARTITION_POINT(i, copies ? copies->count : 0,
				       copies->items[i]->checkpoint <= checkpoint->number);

	return count ? copies->items[count - 1] : NULL;
}

bool stack_checkpoint_test_ahead(const struct stack_checkpoint *checkpoint, uint64_t ticks,
				 struct thread_test *test)
{
	map_for_each(entry, &checkpoint->history->threads) {
		const struct saved_thread *saved = find_saved(checkpoint, entry->key);

		if (saved && saved->thread.now >= ticks && !test->passes(test, &saved->thread))
			return false;
	}
	return true;
}

struct tracked_thread *stack_tracker_restore_thread(struct stack_tracker *tracker, uint64_t number)
{
	const struct saved_thread *saved = find_saved(tracker->checkpoint, number);
	struct tracked_thread *thread = saved ? stack_tracker_add(tracker, &saved->thread) : NULL;

	if (!thread)
		return NULL;
	thread->instructions = 0;
	tracker->setup.failed |= !own_stack(&thread->stack);
	if (!saved->queue || tracker->setup.failed)
		return thread;
	thread->cursor = tracker->cursors.items[saved->queue - tracker->trace->queues.items];
	if (tracker->observer->change_cpu_task)
		tracker->observer->change_cpu_task(tracker->observer, thread);
	enter_again(&thread->stack, &saved->thread.stack);
	return thread;
}

void stack_tracker_resume(struct stack_tracker *tracker, const struct stack_checkpoint *checkpoint)
{
	tracker->checkpoint = checkpoint;
	tracker->thread_count = checkpoint->threads;
	tracker->setup.switch_in = checkpoint->switch_in;
	tracker->setup.failed |=
		!copy_forks(&tracker->forks, &checkpoint->forks) ||
		!copy_callers(&tracker->switch_in_callers, &checkpoint->switch_in_callers);
	for (size_t i = 0; i < tracker->cursors.count; i++) {
		const struct saved_cursor *saved = &checkpoint->cursors.items[i];
		struct stack_cursor *cursor = tracker->cursors.items[i];

		cursor->ticks = saved->cursor.ticks;
		cursor->bias = saved->cursor.bias;
		cursor->ip = saved->cursor.ip;
		cursor->cpu_task = saved->cursor.cpu_task;
		cursor->thread =
			saved->has_thread ? stack_tracker_find(tracker, saved->thread) : NULL;
		CONTAINER_OF(cursor, struct path_reader, cursor)->passed = saved->place;
	}
}
