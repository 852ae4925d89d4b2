/* Finding the stack again when a thread comes back: from the kernel, or after a gap. */
#include "decoder/stacks/call_stack_parts.h"

enum {
	/* The kernel steps back over a system call to restart it, and INT returns past itself. */
	SYSCALL_SIZE = 2,
	/* Without a limit, each gap could leave a guess on top of the last. */
	MOST_HOLES = 4,
};

void stack_restart(struct call_stack *stack, const struct code_point *to)
{
	stack_cut(stack, 0, LEFT_BY_UNWINDING);
	stack_drop_parked(stack);
	stack_push_unexplained(stack, to);
}

/* Where the top frame went out of sight, if that is known. */
static struct code_site last_seen(const struct call_stack *stack)
{
	const struct function *function =
		stack->frames.count ? call_stack_top(stack)->function : NULL;
	struct code_site site = stack->paused_at;

	if (function && function->start <= site.offset && site.offset < function->end)
		return site;
	return (struct code_site){ 0 };
}

void stack_push_unexplained(struct call_stack *stack, const struct code_point *at)
{
	size_t holes = 0;

	for (size_t i = 0; i < stack->frames.count; i++)
		if (frame_is_hole(&stack->frames.items[i]) && ++holes == MOST_HOLES)
			stack_cut(stack, i, LEFT_UNSEEN);
	if (!stack->frames.count || !frame_is_hole(call_stack_top(stack)))
		stack_push_hole(stack, (struct call_frame){ .from = last_seen(stack) });
	if (!stack->frames.count)
		return;
	stack_confirm_top(stack);
	stack_push(stack, (struct call_frame){ 0 }, at, entry_found_at(at));
}

static bool goes_on_from(struct code_site site, const struct code_point *at)
{
	return at->address == site.address ||
	       (!at->is_entry && (at->address + SYSCALL_SIZE == site.address ||
				  at->address == site.address + SYSCALL_SIZE));
}

static bool ends_signal(struct call_stack *stack, const struct code_point *at)
{
	for (size_t i = stack->frames.count; --i;) {
		const struct call_frame *frame = &stack->frames.items[i];

		if (frame->link == LINK_SIGNAL && goes_on_from(frame->from, at)) {
			stack_come_back_to(stack, i - 1, LEFT_BY_RETURN);
			return true;
		}
	}
	return false;
}

/*
 * The frame of the scheduler's call in which a thread was switched out, if the thread comes back in
 * another. The trace of a process stops and starts deep in those calls, perhaps even at the same
 * write to a register. Between two of its threads it runs on, through __switch_to.
 */
static size_t find_switch_out(const struct call_stack *stack, const struct code_point *at)
{
	const struct call_frame *frames = stack->frames.items;
	const struct switch_in *known = &stack->setup->switch_in;

	for (size_t i = stack->frames.count - 1;
	     frames[i].in_kernel && frames[i].link != LINK_INTERRUPT && frames[i - 1].function; i--)
		if (frames[i].role == ROLE_SWITCH_OUT ||
		    (at->address == known->address && frames[i - 1].function == known->scheduler))
			return i;
	return NO_FRAME;
}

void call_stack_prepare(struct call_stack *stack, const struct code_point *at)
{
	if (stack->absence != ABSENCE_PAUSE || !stack->frames.count || !stack_in_kernel(stack, at))
		return;

	size_t out = find_switch_out(stack, at);

	if (!out)
		return;
	stack->absence = ABSENCE_SWITCH;
	stack->paused_at = stack->frames.items[out].from;
	stack_come_back_to(stack, out - 1, LEFT_UNSEEN);
}

static void resume_in_scheduler(struct call_stack *stack, const struct code_point *at)
{
	const struct function *scheduler = call_stack_top(stack)->function;
	struct call_frame hole = { .from = stack->paused_at, .is_switch_in = true };

	if (!at->is_entry)
		stack->setup->switch_in = (struct switch_in){ at->address, scheduler };
	if (at->function != scheduler)
		stack_push_hole(stack, hole);
}

/* The driver stops the trace in an NMI to move to the next buffer, and starts it in another call.
 */
static bool resumes_in_nmi(struct call_stack *stack, const struct code_point *at)
{
	size_t nmi = stack->frames.count - 1;

	while (stack->frames.items[nmi].in_kernel && stack->frames.items[nmi].role != ROLE_NMI)
		nmi--;
	if (stack->frames.items[nmi].role != ROLE_NMI)
		return false;
	stack_guess(stack, nmi + 1, stack->frames.count, GUESS_OF_STACK);
	stack_push_unexplained(stack, at);
	return true;
}

static bool resumes_after_pause(struct call_stack *stack, const struct code_point *at)
{
	const struct call_frame *top = call_stack_top(stack);
	struct code_site site = stack->paused_at;

	if (goes_on_from(site, at) || ends_signal(stack, at))
		return true;
	if (stack_in_kernel(stack, at))
		return resumes_in_nmi(stack, at);
	if (!at->is_entry || top->in_kernel)
		return false;
	/* One handler has ended, and the next was waiting. */
	if (top->role == ROLE_RESTORER && top->link == LINK_SIGNAL) {
		site = top->from;
		stack_come_back_to(stack, stack->frames.count - 2, LEFT_BY_RETURN);
	}
	stack_push(stack, (struct call_frame){ .from = site, .link = LINK_SIGNAL }, at,
		   entry_at(at));
	stack->setup->repairs.signals++;
	return true;
}

/* Code that is not traced may return to any frame, and may call back. */
static bool resumes_after_untraced(struct call_stack *stack, const struct code_point *at)
{
	size_t callee = frames_find_return(&stack->frames, stack->frames.count, at->address);

	if (callee)
		stack_come_back_to(stack, callee - 1, LEFT_BY_RETURN);
	else if (at->is_entry)
		stack_push_unexplained(stack, at);
	return callee || at->is_entry;
}

/* Anything may have happened, unless the very next thing seen is the return from that code. */
static bool resumes_after_missing_code(struct call_stack *stack, const struct code_point *at)
{
	size_t called = frames_called_one(&stack->frames, stack->frames.count - 1);

	if (!called || stack->frames.items[called].from.address != at->address)
		return false;
	stack_come_back_to(stack, called - 1, LEFT_BY_RETURN);
	return true;
}

size_t stack_first_kernel_frame(const struct call_stack *stack)
{
	size_t first = stack->frames.count;

	for (size_t i = first; --i;)
		if (stack->frames.items[i].in_kernel)
			first = i;
		else if (!frame_is_hole(&stack->frames.items[i]))
			break;
	return first;
}

static void resume_after_gap(struct call_stack *stack, const struct code_point *at)
{
	if (!stack_in_kernel(stack, at))
		stack_cut(stack, stack_first_kernel_frame(stack), LEFT_UNSEEN);

	size_t count = stack->frames.count;
	size_t callee = frames_find_return(&stack->frames, count, at->address);
	size_t same =
		callee ? callee - 1 : frames_find_function(&stack->frames, count, at->function);

	/* At its entry a function has just been called, whatever frames it has already. */
	if (!callee && code_point_takes_call(at))
		same = NO_FRAME;
	if (same)
		stack_cut(stack, same + 1, LEFT_UNSEEN);
	stack_doubt(stack, same ? same : stack->frames.count);
	stack->setup->repairs.presumptions++;
	if (same)
		stack_confirm_top(stack);
	else
		stack_push_unexplained(stack, at);
}

static bool resumes_surely(struct call_stack *stack, enum absence why, const struct code_point *at)
{
	switch (why) {
	case ABSENCE_NONE:
		return true;
	case ABSENCE_SWITCH:
		resume_in_scheduler(stack, at);
		return true;
	case ABSENCE_PAUSE:
		return resumes_after_pause(stack, at);
	case ABSENCE_NO_CODE:
		return resumes_after_missing_code(stack, at);
	case ABSENCE_UNTRACED:
		return resumes_after_untraced(stack, at);
	default:
		return false;
	}
}

void call_stack_resume(struct call_stack *stack, const struct code_point *at)
{
	enum absence why = stack->absence;

	stack->absence = ABSENCE_NONE;
	if (!stack->frames.count && stack_inherit(stack, at, 0))
		return;
	if (!stack->frames.count ||
	    (at->role == ROLE_PROGRAM_START && at->address != stack->paused_at.address)) {
		stack_restart(stack, at);
		return;
	}
	if (!resumes_surely(stack, why, at))
		resume_after_gap(stack, at);
	if (frame_is_hole(call_stack_top(stack)))
		stack_push_unexplained(stack, at);
	else if (call_stack_top(stack)->function != at->function)
		stack_replace_top(stack, at, entry_found_at(at));
}

void call_stack_suspend(struct call_stack *stack, enum absence why, struct code_site at)
{
	if (!stack->absence)
		stack->paused_at = at;
	stack->absence = MAX(stack->absence, why);
}

/*
 * The kernel goes back to where it was interrupted, or to the fixup of an instruction that faulted.
 */
static void return_within_kernel(struct call_stack *stack, const struct code_point *to)
{
	/* An IRET to the next instruction only serialises. */
	if (call_stack_top(stack)->function == to->function &&
	    call_stack_top(stack)->link != LINK_INTERRUPT)
		return;
	for (size_t i = stack->frames.count; i--;) {
		const struct call_frame *frame = &stack->frames.items[i];

		if (frame_is_hole(frame)) {
			stack_cut(stack, i + 1, LEFT_BY_RETURN);
			stack_return_through_hole(stack, to);
			return;
		}
		if (frame->link == LINK_INTERRUPT) {
			stack_come_back_to(stack, i - 1, LEFT_BY_RETURN);
			if (frame_is_hole(call_stack_top(stack)))
				stack_return_through_hole(stack, to);
			else if (call_stack_top(stack)->function != to->function)
				resume_after_gap(stack, to);
			return;
		}
	}
}

void stack_return_from_kernel(struct call_stack *stack, const struct code_point *to)
{
	size_t first = stack_first_kernel_frame(stack);

	if (to->address && (stack_in_kernel(stack, to) || first == stack->frames.count)) {
		return_within_kernel(stack, to);
		return;
	}
	if (first == stack->frames.count)
		return;

	struct call_frame entry = stack->frames.items[first];
	/* After a gap, an entry is taken for a new call, unless the interrupt came right there. */
	bool was_presumed =
		first < stack->presumed && !(to->is_entry && to->address == entry.from.address);

	stack_cut(stack, first, LEFT_BY_RETURN);
	if (!to->address)
		return;
	if (frame_is_hole(call_stack_top(stack)) && to->role != ROLE_PROGRAM_START) {
		stack_return_through_hole(stack, to);
		return;
	}
	call_stack_suspend(stack, was_presumed ? ABSENCE_GAP : ABSENCE_PAUSE, entry.from);
	call_stack_resume(stack, to);
	stack_confirm_top(stack);
}
