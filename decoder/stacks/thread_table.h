/* The threads of a stack tracker, for the tracker and its checkpoints. */
#pragma once

#include "decoder/stacks/tracker.h"

/* Finds or adds a thread that the trace names, and touches it. NULL if memory ran out. */
struct tracked_thread *stack_tracker_get(struct stack_tracker *tracker, struct thread_id id);
/* Adds a copy, which borrows the frames. NULL if memory ran out. */
struct tracked_thread *stack_tracker_add(struct stack_tracker *tracker,
					 const struct tracked_thread *like);
/* The next checkpoint has to copy it. */
void stack_tracker_touch(struct stack_tracker *tracker, struct tracked_thread *thread);
void stack_tracker_drop_threads(struct stack_tracker *tracker);
