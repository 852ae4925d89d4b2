#include "decoder/stacks/thread_table.h"

#include "decoder/stacks/checkpoint.h"

struct tracked_thread *stack_tracker_find(struct stack_tracker *tracker, uint64_t thread)
{
	struct tracked_thread **slot = tracked_threads_find(&tracker->threads, thread);

	if (slot)
		return *slot;
	return tracker->checkpoint ? stack_tracker_restore_thread(tracker, thread) : NULL;
}

struct tracked_thread *stack_tracker_add(struct stack_tracker *tracker,
					 const struct tracked_thread *like)
{
	struct tracked_thread *thread = malloc(sizeof(*thread));
	struct tracked_thread **slot =
		thread ? tracked_threads_insert(&tracker->threads, like->id.thread) : NULL;

	if (!slot) {
		free(thread);
		tracker->setup.failed = true;
		return NULL;
	}
	*thread = *like;
	thread->stack.setup = &tracker->setup;
	thread->cursor = NULL;
	return *slot = thread;
}

void stack_tracker_touch(struct stack_tracker *tracker, struct tracked_thread *thread)
{
	if (thread->is_touched)
		return;
	thread->is_touched = true;
	thread->next_touched = tracker->touched;
	tracker->touched = thread;
}

struct tracked_thread *stack_tracker_get(struct stack_tracker *tracker, struct thread_id id)
{
	struct tracked_thread *thread =
		stack_tracker_find(tracker, id.thread)
			?: stack_tracker_add(tracker, &(struct tracked_thread){
							      .stack.absence = ABSENCE_GAP,
							      .number = tracker->thread_count++,
							      .id = id,
							      .pending.kind = BRANCH_NONE,
						      });

	if (!thread || tracker->setup.failed)
		return NULL;
	stack_tracker_touch(tracker, thread);
	return thread;
}

static int by_number(const void *left, const void *right)
{
	const struct tracked_threads_entry *a = left, *b = right;

	return COMPARE(a->value->number, b->value->number);
}

void stack_tracker_finish(struct stack_tracker *tracker)
{
	if (tracker->checkpoint && tracker->observer->finish)
		map_for_each(saved, &tracker->checkpoint->history->threads)
			stack_tracker_find(tracker, saved->key);
	/* Those of a checkpoint have come in any order. None is looked up after this. */
	vector_sort_unless_sorted(&tracker->threads.entries, by_number);
	map_for_each(entry, &tracker->threads) {
		if (tracker->observer->finish && !tracker->setup.failed)
			tracker->observer->finish(tracker->observer, entry->value);
		call_stack_end(&entry->value->stack);
	}
}

void stack_tracker_drop_threads(struct stack_tracker *tracker)
{
	map_for_each(entry, &tracker->threads) {
		call_stack_deinit(&entry->value->stack);
		free(entry->value);
	}
	tracked_threads_deinit(&tracker->threads);
}
