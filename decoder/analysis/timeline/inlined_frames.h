/*
 * The inlined calls that are open in each thread of a timeline. For timeline.c.
 *
 * A compiler mixes the instructions of an inlined call with those around it, but leaves branches in
 * their order. So a call lasts from the block of its first branch up to the next block whose branch
 * is not its own. A call that has no branch is over at once, where its first instruction runs.
 */
#pragma once

#include "decoder/image/dwarf/inlined.h"
#include "decoder/samples/filter.h"
#include "decoder/stacks/tracker.h"

/* Times are in ticks. */
struct inlined_move {
	const struct inlined_call *call;
	uint64_t time, since;
	bool is_exit;
	enum frame_entry entry;
	enum frame_exit exit;
	const struct call_frame *frame; /* the real one that it lies in */
};

struct inlined_frames;

typedef void inlined_move_fn(struct stack_observer *observer, struct call_stack *stack,
			     const struct inlined_move *move);

/* It tells of the functions that pass `filter`, which may be NULL. NULL if memory ran out. */
struct inlined_frames *inlined_frames_create(const struct stack_tracker *tracker,
					     const struct filter *filter, bool skips_instants,
					     inlined_move_fn *tell);
/* Accepts NULL. */
void inlined_frames_destroy(struct inlined_frames *frames);

/*
 * These follow the observer's calls for a thread that is shown, without those for holes. Running
 * out of memory is remembered in the stack's setup.
 */

/* Before the frame's entry is told, and after that. */
void inlined_frames_call(struct inlined_frames *frames, struct call_stack *stack,
			 const struct call_frame *frame);
void inlined_frames_enter(struct inlined_frames *frames, struct call_stack *stack,
			  const struct call_frame *frame, enum frame_entry how);
/* Before its exit is told. */
void inlined_frames_leave(struct inlined_frames *frames, struct call_stack *stack,
			  const struct call_frame *frame, enum frame_exit how);
void inlined_frames_reveal(struct inlined_frames *frames, struct call_stack *stack,
			   const struct code_point *to);
void inlined_frames_reappear(struct inlined_frames *frames, struct call_stack *stack);
void inlined_frames_run(struct inlined_frames *frames, struct call_stack *stack,
			const uint32_t *steps, size_t count);
