/* For the files that implement call_stack.h: the moves that all of its rules are made of. */
#pragma once

#include "decoder/stacks/call_stack.h"

/* The searches give this for "none". It is the index of the bottom hole, which none looks for. */
enum { NO_FRAME = 0 };

static inline bool frame_is_hole(const struct call_frame *frame)
{
	return frame->link == LINK_HOLE;
}

/* The frame whose return ends frame `index` too: itself, unless it was jumped to. */
static inline size_t frames_called_one(const struct call_frames *frames, size_t index)
{
	while (frames->items[index].link == LINK_TAIL_CALL ||
	       frames->items[index].link == LINK_COLD_PART)
		index--;
	return index;
}

static inline bool stack_in_kernel(const struct call_stack *stack, const struct code_point *point)
{
	return point->address >= stack->setup->kernel_start;
}

static inline enum frame_entry entry_at(const struct code_point *point)
{
	return code_point_takes_call(point) ? ENTERED_BY_CALL : ENTERED_OTHERWISE;
}

/* For a point that the thread came to unseen. */
static inline enum frame_entry entry_found_at(const struct code_point *point)
{
	return code_point_takes_call(point) ? ENTERED_BY_CALL : ENTERED_UNSEEN;
}

/* frames.c */

/* For one more frame. If there is none, the frame is counted as too deep. */
bool stack_make_room(struct call_stack *stack, enum frame_link link);
/* `like` gives its site, its `since` and `is_switch_in`. */
void stack_push_hole(struct call_stack *stack, struct call_frame like);
/* Leaves frames until `count` remain. */
void stack_cut(struct call_stack *stack, size_t count, enum frame_exit how);
/* Puts `to` in the place of the top. */
void stack_replace_top(struct call_stack *stack, const struct code_point *to, enum frame_entry how);
/* Frame `index` is seen to run again, so it is what called those above it, which are left. */
void stack_come_back_to(struct call_stack *stack, size_t index, enum frame_exit how);
/* If a forked child is first seen in user space `at` its fork, gives it its parent's frames. */
bool stack_inherit(struct call_stack *stack, const struct code_point *at, uint64_t since);
/* The top is a hole, and `to` has turned out to be in it. */
void stack_learn(struct call_stack *stack, const struct code_point *to);
/* The outermost `count` frames are from now on only presumed. */
void stack_doubt(struct call_stack *stack, size_t count);
/* Makes guesses of the frames from index `first` up to `end`. It is counted if there are any. */
void stack_guess(struct call_stack *stack, size_t first, size_t end, enum frame_guess why);
/* The frames from index `first` up are no longer a guess among stacks. */
void stack_settle(struct call_stack *stack, size_t first);
/* The top is seen to run. */
void stack_confirm_top(struct call_stack *stack);

/* The innermost of the frames below index `end` that fits. */
size_t frames_find_return(const struct call_frames *frames, size_t end, uint64_t address);
size_t frames_find_function(const struct call_frames *frames, size_t end,
			    const struct function *function);

/* Takes in the frame that has been written above the top. */
static inline void stack_enter(struct call_stack *stack, enum frame_entry how)
{
	struct stack_observer *observer = stack->setup->observer;

	stack->frames.count++;
	observer->enter(observer, stack, call_stack_top(stack), how);
}

/*
 * Puts `to` on the stack. `like` gives its link, its site, its return address and its `since`. The
 * frame is built in its place, since copying one that has just been written stalls the processor.
 */
static ALWAYS_INLINE void stack_push(struct call_stack *stack, struct call_frame like,
				     const struct code_point *to, enum frame_entry how)
{
	if (!stack_make_room(stack, like.link)) {
		stack_replace_top(stack, to, how);
		return;
	}
	stack->frames.items[stack->frames.count] = (struct call_frame){
		.function = to->function,
		.from = { like.from.address, like.from.offset },
		.return_address = like.return_address,
		.since = like.since,
		.link = like.link,
		.role = to->role,
		.in_kernel = stack_in_kernel(stack, to),
		.by_indirect_jump = like.by_indirect_jump,
	};
	stack_enter(stack, how);
}

/* coroutines.c */

/* Goes on with the parked stack that waits for a return to `to`, if there is one. */
bool stack_switch_by_return(struct call_stack *stack, const struct code_point *to);
/* The same for a longjmp to a function in a parked stack. The caller still has to unwind. */
bool stack_switch_by_function(struct call_stack *stack, const struct function *function);
/* Follows the jump of Go's scheduler. False if it is for the caller to unwind. */
bool stack_switch_goroutine(struct call_stack *stack, const struct code_point *to);
/*
 * The top has been resumed by a return to `address`, or by a longjmp if that is 0. If a parked
 * stack fits as well, makes guesses of the frames in which they differ.
 */
void stack_guess_among_parked(struct call_stack *stack, uint64_t address);
/* The top is such a guess, and a return has gone to `address` in it. */
void stack_check_guess(struct call_stack *stack, uint64_t address);
/* If a return to `to` shows that an earlier switch went to another stack, makes up for that. */
bool stack_correct_switch(struct call_stack *stack, const struct code_point *to);
/* False if no return to `targets` can make that or stack_switch_by_return() switch. */
bool stack_may_switch_by_return(const struct call_stack *stack, struct return_targets targets);
/* Parks the stack, and begins another at `to`. */
void stack_switch_to_new(struct call_stack *stack, const struct code_point *to);
/* Parks the frames from `index` up as a stack of their own. */
void stack_park_from(struct call_stack *stack, size_t index);
void stack_drop_parked(struct call_stack *stack);

/* resume.c */

/* A program starts at `to`, and nothing before it matters. */
void stack_restart(struct call_stack *stack, const struct code_point *to);
/* Puts `at` on a hole, since how it came there is not known. */
void stack_push_unexplained(struct call_stack *stack, const struct code_point *at);
/* The outermost of the kernel's frames at the top; the count of frames if there is none. */
size_t stack_first_kernel_frame(const struct call_stack *stack);
/* Follows a BRANCH_FAR_RETURN. */
void stack_return_from_kernel(struct call_stack *stack, const struct code_point *to);

/* unwinding.c */

/* Whether a longjmp or the like is near the top. */
bool stack_is_unwinding(const struct call_stack *stack);
/* Goes back to a frame of the function of `to`, below index `end`. False if there is none. */
bool stack_unwind(struct call_stack *stack, size_t end, const struct code_point *to);
/* An unwinder has gone to a function that is not on the stack. */
void stack_unwind_elsewhere(struct call_stack *stack, const struct code_point *to);
/* A branch has gone to the return address of frame `callee`, which others below it may share. */
void stack_guess_among_callees(struct call_stack *stack, size_t callee);
/* Follows an indirect jump that is no call, if anything explains it. */
bool stack_jump_across_frames(struct call_stack *stack, const struct code_point *to,
			      bool loads_stack);

/* jumps.c */

/* Follows a jump that leaves the top frame, which is no stub. */
void stack_jump_from_function(struct call_stack *stack, struct code_site from, bool is_indirect,
			      const struct code_point *to);
/* Follows a BRANCH_JUMP or BRANCH_INDIRECT_JUMP. */
void stack_jump(struct call_stack *stack, struct code_site from, bool is_indirect,
		const struct code_point *to);
/* Follows a BRANCH_STACK_JUMP. */
void stack_jump_with_stack(struct call_stack *stack, struct code_site from,
			   const struct code_point *to);
/* Follows a BRANCH_RETPOLINE_CALL. */
void stack_enter_retpoline(struct call_stack *stack, struct code_site from,
			   const struct code_point *to);

/* call_stack.c */

/* Follows a BRANCH_CALL, BRANCH_SYSCALL or BRANCH_INTERRUPT. */
void stack_call(struct call_stack *stack, enum branch_kind kind, struct code_site from,
		const struct code_point *to);
/* Whether an unexpected return from the top to `to` stands for an indirect jump. */
bool frame_ends_retpoline(const struct call_frame *top, const struct code_point *to);
/* The top is a hole, and a return has gone from it to `to`. */
void stack_return_through_hole(struct call_stack *stack, const struct code_point *to);
