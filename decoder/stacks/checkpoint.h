/*
 * Checkpoints of a stack tracker, from which another can go on, with any observer.
 *
 * A checkpoint copies only the threads that have run since the one before, and a tracker takes a
 * thread back only when the trace names it. So neither costs more for threads that sleep.
 */
#pragma once

#include "decoder/stacks/path_reader.h"

struct saved_thread;

/* The oldest first. */
struct thread_copies {
	VECTOR_OF(struct saved_thread *);
};

DEFINE_U64_MAP(saved_threads, struct thread_copies);

/* What the checkpoints of one pass share. A zeroed one is empty. */
struct stack_history {
	struct saved_threads threads;
	uint32_t checkpoints;
};

void stack_history_deinit(struct stack_history *history);

struct saved_cursor {
	struct stack_cursor cursor;
	bool has_thread;
	uint64_t thread;
	struct reader_place place; /* set by whoever feeds the cursor */
};

struct stack_checkpoint {
	const struct stack_history *history;
	uint32_t number, threads;
	struct switch_in switch_in;
	struct switch_in_callers switch_in_callers;
	struct open_forks forks;
	VECTOR(struct saved_cursor) cursors;
};

/* A tracker can be saved only if these hear of its holes and of what returns reveal. */
extern const struct stack_observer checkpoint_observer;

/* With this, time is charged as for a call tree, and states have the time that draws carry over. */
void checkpoint_ignore_charge(struct thread_observer *observer, struct tracked_thread *thread,
			      const struct mark_time *time);

/* How many bytes a checkpoint would take now, with what it adds to the history. */
size_t stack_checkpoint_cost(const struct stack_tracker *tracker);
/* False if memory ran out. Call stack_checkpoint_deinit() in any case. */
bool stack_checkpoint_init(struct stack_checkpoint *checkpoint, struct stack_history *history,
			   struct stack_tracker *tracker);
void stack_checkpoint_deinit(struct stack_checkpoint *checkpoint);

/*
 * For a new tracker, whose cursors are all those of path readers. It borrows the checkpoint. Its
 * observer sees the frames entered unseen, outside the windows. Memory may run out as elsewhere.
 */
void stack_tracker_resume(struct stack_tracker *tracker, const struct stack_checkpoint *checkpoint);

/* Embed it. */
struct thread_test {
	bool (*passes)(struct thread_test *test, const struct tracked_thread *thread);
};

/* Whether all threads pass that had come to `ticks` or further. */
bool stack_checkpoint_test_ahead(const struct stack_checkpoint *checkpoint, uint64_t ticks,
				 struct thread_test *test);

/* For the tracker: adds the thread as its checkpoint has it. NULL if that has not. */
struct tracked_thread *stack_tracker_restore_thread(struct stack_tracker *tracker, uint64_t number);
