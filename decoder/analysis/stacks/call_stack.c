/* What calls, returns and jumps do to a stack. */
#include "decoder/analysis/stacks/call_stack_parts.h"
#include "decoder/image/landing_pad.h"

enum {
	CALL_SIZE = 5,
	/* Beyond these a tail call takes the place of its caller. An interpreter whose handlers
	 * jump to each other would otherwise have a context for each sequence of them. */
	MOST_TAIL_CALLS = 16,
	MOST_INDIRECT_TAIL_CALLS = 2,
	/* How far below the jump itself the function lies that is known to make it. */
	UNWINDER_DEPTH = 4,
};

void call_stack_deinit(struct call_stack *stack)
{
	vector_deinit(&stack->frames);
	stack_drop_parked(stack);
}

void call_stack_end(struct call_stack *stack)
{
	stack_cut(stack, 0, LEFT_UNSEEN);
	stack_drop_parked(stack);
}

static void call(struct call_stack *stack, struct code_site from, const struct code_point *to)
{
	struct call_frame frame = { .from = from, .return_address = from.address };
	struct code_point inner = *to;

	if (!to->function || to->function != call_stack_top(stack)->function || to->is_entry) {
		stack_push(stack, frame, to, ENTERED_BY_CALL);
		return;
	}
	/* Compilers call into the middle of a function only for a thunk that is inlined there. */
	if (to->function->kind != FUNCTION_UNKNOWN)
		inner.role = ROLE_STUB;
	stack_push(stack, frame, &inner, ENTERED_OTHERWISE);
}

/* ROLE_LONGJMP or ROLE_UNWINDER if one of those is at work. */
static enum function_role unwinder_at_work(const struct call_stack *stack)
{
	const struct call_frames *frames = &stack->frames;

	for (size_t i = frames->count; --i && frames->count - i <= UNWINDER_DEPTH;)
		if (frames->items[i].role == ROLE_LONGJMP || frames->items[i].role == ROLE_UNWINDER)
			return frames->items[i].role;
	return ROLE_ORDINARY;
}

/* Where an exception goes that comes out of the call that a frame is making. False if unknown. */
static bool find_pad(const struct call_frame *frame, uint64_t *pad)
{
	return frame[1].from.offset &&
	       image_landing_pad(frame->function->image, frame[1].from.offset - 1, pad);
}

static bool can_land(const struct call_frame *frame, enum function_role unwinder,
		     const struct code_point *to)
{
	uint64_t pad;

	if (unwinder == ROLE_LONGJMP)
		return frame->has_called_setjmp;
	return !find_pad(frame, &pad) || pad == to->offset;
}

/* This shows an exception even if the unwinder is stripped, and so has no role. */
static bool is_landing_pad(const struct call_frames *frames, size_t end,
			   const struct code_point *to)
{
	uint64_t pad;

	while ((end = frames_find_function(frames, end, to->function)))
		if (find_pad(&frames->items[end], &pad) && pad == to->offset)
			return true;
	return false;
}

/* The frame below index `end` that an unwinder has gone to. Recursion makes it one of several. */
static size_t find_landing(const struct call_stack *stack, size_t end, const struct code_point *to)
{
	const struct call_frames *frames = &stack->frames;
	size_t innermost = frames_find_function(frames, end, to->function);
	enum function_role unwinder = unwinder_at_work(stack);

	/* The top frame, where a transaction may abort to, is making no call to judge by. */
	if (innermost == frames->count - 1 ||
	    !frames_find_function(frames, innermost, to->function))
		return innermost;
	for (size_t i = innermost; i; i = frames_find_function(frames, i, to->function))
		if (can_land(&frames->items[i], unwinder, to))
			return i;
	return innermost;
}

static bool unwind(struct call_stack *stack, size_t end, const struct code_point *to)
{
	size_t landing = find_landing(stack, end, to);

	if (!landing)
		return false;
	stack_come_back_to(stack, landing, LEFT_BY_UNWINDING);
	stack->setup->repairs.unwinds++;
	return true;
}

/* An unwinder has gone to a function that is not on the stack. */
static void unwind_elsewhere(struct call_stack *stack, const struct code_point *to)
{
	size_t hole = stack->frames.count - 1;

	if (stack_switch_by_function(stack, to->function)) {
		unwind(stack, stack->frames.count - 1, to);
		return;
	}
	while (!frame_is_hole(&stack->frames.items[hole]))
		hole--;
	if (stack->frames.items[hole + 1].role == ROLE_PROGRAM_START) {
		stack_switch_to_new(stack, to);
		return;
	}
	stack_cut(stack, hole + 1, LEFT_BY_UNWINDING);
	stack_learn(stack, to);
	stack->setup->repairs.unwinds++;
}

/* An indirect jump into the middle of another function is no tail call, if anything explains it. */
static bool jumps_across_frames(struct call_stack *stack, size_t called,
				const struct code_point *to)
{
	if (unwinder_at_work(stack) || is_landing_pad(&stack->frames, called, to)) {
		if (!unwind(stack, called, to))
			unwind_elsewhere(stack, to);
		return true;
	}
	if (stack_switch_by_return(stack, to))
		return true;

	size_t callee = frames_find_return(&stack->frames, stack->frames.count, to->address);

	if (!callee)
		return unwind(stack, called, to);
	if (callee != called)
		stack_park_from(stack, callee);
	stack_come_back_to(stack, callee - 1,
			   callee == called ? LEFT_BY_RETURN : LEFT_BY_UNWINDING);
	if (frame_is_hole(call_stack_top(stack)))
		stack_learn(stack, to);
	return true;
}

static void tail_call(struct call_stack *stack, size_t called, struct code_site from,
		      bool is_indirect, const struct code_point *to)
{
	struct call_frame frame = { .from = from,
				    .link = LINK_TAIL_CALL,
				    .by_indirect_jump = is_indirect };
	size_t indirect = is_indirect;

	for (size_t i = called + 1; i < stack->frames.count; i++)
		indirect += stack->frames.items[i].by_indirect_jump;
	if (!role_is_stub(to->role) && call_stack_top(stack)->link == LINK_TAIL_CALL &&
	    (stack->frames.count - called > MOST_TAIL_CALLS ||
	     indirect > MOST_INDIRECT_TAIL_CALLS)) {
		frame.from = call_stack_top(stack)->from;
		stack_come_back_to(stack, stack->frames.count - 2, LEFT_BY_RETURN);
	}
	frame.return_address = call_stack_top(stack)->return_address;
	stack_push(stack, frame, to, ENTERED_OTHERWISE);
}

static void jump_from_function(struct call_stack *stack, struct code_site from, bool is_indirect,
			       const struct code_point *to)
{
	const struct call_frame *top = call_stack_top(stack);
	size_t called = frames_called_one(&stack->frames, stack->frames.count - 1);

	for (size_t i = stack->frames.count; i-- > called;)
		if (stack->frames.items[i].function == to->function) {
			stack_come_back_to(stack, i, LEFT_BY_RETURN);
			return;
		}
	if (to->role == ROLE_PROGRAM_START && is_indirect) {
		stack_restart(stack, to);
	} else if (to->role == ROLE_COLD_PART && function_is_part_of(to->function, top->function)) {
		stack_push(stack,
			   (struct call_frame){ .from = from,
						.return_address = top->return_address,
						.link = LINK_COLD_PART },
			   to, ENTERED_OTHERWISE);
	} else if (top->role == ROLE_COLD_PART &&
		   function_is_part_of(top->function, to->function)) {
		stack_replace_top(stack, to, ENTERED_UNSEEN);
	} else if (!is_indirect || to->is_entry || !to->address ||
		   !jumps_across_frames(stack, called, to)) {
		tail_call(stack, called, from, is_indirect, to);
	}
}

void stack_jump(struct call_stack *stack, struct code_site from, bool is_indirect,
		const struct code_point *to)
{
	struct call_frame *top = call_stack_top(stack);
	bool was_in_retpoline = top->in_retpoline;
	struct code_point resolver;

	top->in_retpoline = false;
	if (!role_is_stub(top->role)) {
		jump_from_function(stack, from, is_indirect, to);
		return;
	}
	if (top->function == to->function && !was_in_retpoline)
		return;
	if (top->role == ROLE_PLT_HEADER && !role_is_stub(to->role)) {
		resolver = *to;
		resolver.role = ROLE_STUB;
		to = &resolver;
	}
	if (top->link != LINK_TAIL_CALL) {
		stack_replace_top(stack, to, ENTERED_OTHERWISE);
		return;
	}
	/* A PLT entry stands for a direct jump, and a retpoline for an indirect one. */
	is_indirect = top->by_indirect_jump || was_in_retpoline;
	from = top->from;
	stack_come_back_to(stack, stack->frames.count - 2, LEFT_BY_RETURN);
	jump_from_function(stack, from, is_indirect, to);
}

void stack_return_through_hole(struct call_stack *stack, const struct code_point *to)
{
	size_t hole = stack->frames.count - 1;
	size_t callee = frames_find_return(&stack->frames, hole, to->address);
	size_t caller =
		callee ? callee - 1 : frames_find_function(&stack->frames, hole, to->function);

	if (caller)
		stack_come_back_to(stack, caller, LEFT_UNSEEN);
	if (frame_is_hole(call_stack_top(stack)))
		stack_learn(stack, to);
}

static void return_from(struct call_stack *stack, size_t called, const struct code_point *to)
{
	stack_come_back_to(stack, called - 1, LEFT_BY_RETURN);
	if (!to->address)
		return;
	if (frame_is_hole(call_stack_top(stack)))
		stack_return_through_hole(stack, to);
	else if (call_stack_top(stack)->function != to->function) /* the call was its last word */
		jump_from_function(stack, (struct code_site){ to->address, to->offset }, false, to);
}

static void return_to_restorer(struct call_stack *stack, size_t handler,
			       const struct code_point *to)
{
	struct code_point restorer = *to;

	restorer.role = ROLE_RESTORER;
	stack_cut(stack, handler + 1, LEFT_BY_RETURN);
	stack_replace_top(stack, &restorer, ENTERED_OTHERWISE);
}

/* A return that does not go where its frame was called from. */
static void return_astray(struct call_stack *stack, size_t called, const struct code_point *to)
{
	size_t callee = frames_find_return(&stack->frames, called, to->address);

	if (callee) {
		stack_come_back_to(stack, callee, LEFT_BY_UNWINDING);
		return_from(stack, callee, to);
		stack->setup->repairs.unwinds++;
	} else if (to->is_entry && !stack_in_kernel(stack, to)) {
		stack_switch_to_new(stack, to);
	} else if (unwind(stack, called, to)) {
		return;
	} else if (unwinder_at_work(stack)) {
		unwind_elsewhere(stack, to);
	} else if (stack_in_kernel(stack, to) || called <= stack->presumed) {
		/* The frames below were a wrong guess, but those further down may still be right.
		 */
		stack_cut(stack, called, LEFT_BY_RETURN);
		stack_doubt(stack, called);
		stack_push_unexplained(stack, to);
		stack->setup->repairs.stray_returns++;
	} else {
		stack_switch_to_new(stack, to);
		stack->setup->repairs.stray_returns++;
	}
}

/* A return thunk looks like a retpoline, but its return is a true one. */
bool frame_ends_retpoline(const struct call_frame *top, const struct code_point *to)
{
	return top->in_retpoline &&
	       (to->is_entry || top->role != ROLE_STUB || top->link != LINK_TAIL_CALL ||
		top[-1].function == to->function);
}

static void return_unexpectedly(struct call_stack *stack, struct code_site from, size_t called,
				const struct code_point *to)
{
	const struct call_frame *top = call_stack_top(stack), *frame = &stack->frames.items[called];
	bool has_unknown_caller = !frame->return_address && frame_is_hole(&frame[-1]);

	if (frame->link != LINK_SIGNAL && stack_correct_switch(stack, to))
		return;
	if (frame_ends_retpoline(top, to))
		stack_jump(stack, from, true, to);
	else if (frame->link == LINK_SIGNAL && frame->role != ROLE_RESTORER)
		return_to_restorer(stack, called, to);
	else if (has_unknown_caller && top->role != ROLE_SWITCHER)
		return_from(stack, called, to);
	else
		return_astray(stack, called, to);
}

static void follow_return(struct call_stack *stack, struct code_site from,
			  const struct code_point *to)
{
	struct call_frame *top = call_stack_top(stack);
	size_t called = frames_called_one(&stack->frames, stack->frames.count - 1);
	struct call_frame *frame = &stack->frames.items[called];
	bool is_expected = top->return_address == to->address || !to->address;

	if (frame->role == ROLE_SETJMP)
		frame[-1].has_called_setjmp = true;
	if (to->address && (!is_expected || top->role == ROLE_SWITCHER) &&
	    stack_switch_by_return(stack, to))
		return;
	if (is_expected)
		return_from(stack, called, to);
	else
		return_unexpectedly(stack, from, called, to);
}

void stack_mark_retpoline(struct call_stack *stack, struct code_site from)
{
	struct call_frame *top = call_stack_top(stack);

	top->in_retpoline = true;
	if (top->function && from.offset - CALL_SIZE == top->function->entry)
		top->role = ROLE_STUB;
}

void stack_call(struct call_stack *stack, enum branch_kind kind, struct code_site from,
		const struct code_point *to)
{
	struct call_frame in_kernel = { .from = from,
					.link = kind == BRANCH_SYSCALL ? LINK_SYSCALL
								       : LINK_INTERRUPT };

	if (kind == BRANCH_CALL)
		call(stack, from, to);
	else
		stack_push(stack, in_kernel, to, ENTERED_OTHERWISE);
}

void call_stack_branch(struct call_stack *stack, enum branch_kind kind, struct code_site from,
		       const struct code_point *to)
{
	if (stack->frames.count < 2 || frame_is_hole(call_stack_top(stack)))
		return;
	if (stack->excess && (kind == BRANCH_RETURN || kind == BRANCH_FAR_RETURN)) {
		stack_replace_top(stack, to, ENTERED_AGAIN);
		stack->excess--;
		return;
	}
	switch (kind) {
	case BRANCH_CALL:
	case BRANCH_SYSCALL:
	case BRANCH_INTERRUPT:
		stack_call(stack, kind, from, to);
		break;
	case BRANCH_RETURN:
		follow_return(stack, from, to);
		break;
	case BRANCH_JUMP:
	case BRANCH_INDIRECT_JUMP:
		stack_jump(stack, from, kind == BRANCH_INDIRECT_JUMP, to);
		break;
	case BRANCH_RETPOLINE_CALL:
		stack_mark_retpoline(stack, from);
		break;
	case BRANCH_FAR_RETURN:
		stack_return_from_kernel(stack, to);
		break;
	case BRANCH_ABORT:
		if (!unwind(stack, stack->frames.count, to)) {
			call_stack_suspend(stack, ABSENCE_GAP, from);
			call_stack_resume(stack, to);
		}
		break;
	}
}
