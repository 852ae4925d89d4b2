/* Branches that leave several frames at once: longjmp, exceptions and the like. */
#include "decoder/image/elf/landing_pad.h"
#include "decoder/stacks/call_stack_parts.h"

/* How far below the jump itself the function lies that is known to make it. */
enum { UNWINDER_DEPTH = 4 };

/* The frames that a branch may have gone to. Recursion makes them several. */
struct landings {
	size_t innermost, outermost; /* NO_FRAME if there is none */
	bool is_pad;		     /* of an exception */
};

/* ROLE_LONGJMP or ROLE_UNWINDER if one of those is at work. */
static enum function_role unwinder_at_work(const struct call_stack *stack)
{
	const struct call_frames *frames = &stack->frames;

	for (size_t i = frames->count; --i && frames->count - i <= UNWINDER_DEPTH;)
		if (frames->items[i].role == ROLE_LONGJMP || frames->items[i].role == ROLE_UNWINDER)
			return frames->items[i].role;
	return ROLE_ORDINARY;
}

bool stack_is_unwinding(const struct call_stack *stack)
{
	return unwinder_at_work(stack) != ROLE_ORDINARY;
}

static void add_landing(struct landings *landings, size_t index)
{
	if (!landings->innermost)
		landings->innermost = index;
	landings->outermost = index;
}

/* Where an exception goes that comes out of the call that a frame is making. False if unknown. */
static bool find_pad(const struct call_frame *frame, uint64_t *pad)
{
	return frame->function && frame[1].from.offset &&
	       image_landing_pad(frame->function->image, frame[1].from.offset - 1, pad);
}

static bool has_function(const struct call_frame *frame, const struct code_point *to)
{
	return frame->function == to->function ||
	       (to->role == ROLE_PART && function_is_part_of(to->function, frame->function));
}

/* Among the frames of the function below index `end`, those that fit; or else all of them. */
static struct landings find_landings(const struct call_stack *stack, size_t end,
				     const struct code_point *to)
{
	const struct call_frame *frames = stack->frames.items;
	bool is_longjmp = unwinder_at_work(stack) == ROLE_LONGJMP;
	struct landings all = { 0 }, fitting = { 0 };

	for (size_t i = end, whole; to->function && !fitting.is_pad && i-- > 1; i = whole) {
		/* The top frame, where a transaction may abort to, makes no call to judge by. */
		bool is_top = i == stack->frames.count - 1;
		uint64_t pad;

		whole = i - (frames[i].link == LINK_COLD_PART);
		if (!has_function(&frames[i], to) && !has_function(&frames[whole], to))
			continue;
		add_landing(&all, i);
		if (is_longjmp ? !frames[whole].has_called_setjmp
			       : !is_top && frames[i + 1].link == LINK_TAIL_CALL)
			continue;
		if (is_longjmp || is_top || !find_pad(&frames[i], &pad) ||
		    (fitting.is_pad = pad == to->offset))
			add_landing(&fitting, i);
	}
	return fitting.innermost ? fitting : all;
}

bool stack_unwind(struct call_stack *stack, size_t end, const struct code_point *to)
{
	struct landings landings = find_landings(stack, end, to);
	bool is_longjmp = unwinder_at_work(stack) == ROLE_LONGJMP;

	if (!landings.innermost)
		return false;
	stack->setup->repairs.unwinds += landings.outermost < stack->frames.count - 1;
	stack_come_back_to(stack, landings.innermost, LEFT_BY_UNWINDING);
	stack_guess(stack, landings.outermost + 1, stack->frames.count, GUESS_OF_DEPTH);
	if (is_longjmp)
		stack_guess_among_parked(stack, 0);
	if (call_stack_top(stack)->function != to->function)
		stack_jump_from_function(stack, (struct code_site){ 0 }, false, to);
	return true;
}

void stack_unwind_elsewhere(struct call_stack *stack, const struct code_point *to)
{
	size_t hole = stack->frames.count - 1;

	if (stack_switch_by_function(stack, to->function)) {
		stack_unwind(stack, stack->frames.count, to);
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

void stack_guess_among_callees(struct call_stack *stack, size_t callee)
{
	uint64_t address = stack->frames.items[callee].return_address;
	size_t outermost = callee;

	for (size_t i = callee; (i = frames_find_return(&stack->frames, i, address));)
		outermost = i;
	stack_guess(stack, outermost, callee, GUESS_OF_DEPTH);
}

/* Whether the frame has left for a coroutine, which the top is now coming back from. */
static bool has_switched(const struct call_stack *stack, size_t callee, size_t called)
{
	const struct call_frame *frames = stack->frames.items;

	return callee != called && (frames[callee].function == frames[called].function ||
				    frames[callee + 1].link == LINK_TAIL_CALL);
}

bool stack_jump_across_frames(struct call_stack *stack, const struct code_point *to,
			      bool loads_stack)
{
	size_t called = frames_called_one(&stack->frames, stack->frames.count - 1);

	/* A landing pad shows an exception even if the unwinder is stripped, and so has no role. */
	if (stack_is_unwinding(stack) || find_landings(stack, called, to).is_pad) {
		if (!stack_unwind(stack, called, to))
			stack_unwind_elsewhere(stack, to);
		return true;
	}
	if (stack_switch_by_return(stack, to))
		return true;

	size_t callee = frames_find_return(&stack->frames, stack->frames.count, to->address);

	if (!callee)
		return stack_unwind(stack, called, to);

	/* Where __builtin_longjmp lands may only happen to follow a call that does not return. */
	size_t outermost = loads_stack && !has_switched(stack, callee, called)
				   ? find_landings(stack, callee, to).outermost
				   : NO_FRAME;

	if (callee != called)
		stack_park_from(stack, callee);
	if (outermost)
		stack_guess(stack, outermost + 1, callee, GUESS_OF_DEPTH);
	else if (callee != called)
		stack_guess_among_callees(stack, callee);
	stack_come_back_to(stack, callee - 1,
			   callee == called ? LEFT_BY_RETURN : LEFT_BY_UNWINDING);
	if (frame_is_hole(call_stack_top(stack)))
		stack_learn(stack, to);
	return true;
}
