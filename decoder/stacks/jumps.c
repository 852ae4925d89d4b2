/* What jumps do to a stack: tail calls, the parts of a function, stubs and retpolines. */
#include "decoder/stacks/call_stack_parts.h"

enum {
	CALL_SIZE = 5,
	/* Beyond this a tail call takes the place of its caller. */
	MOST_TAIL_CALLS = 16,
	/* With more, the chain is taken for the handlers of an interpreter. */
	MOST_INDIRECT_TAIL_CALLS = 2,
};

/*
 * The frame whose place a tail call takes, or NO_FRAME if it goes on top. A cycle starts again
 * where it began. The handlers of an interpreter jump to each other without end, and none is the
 * caller of the rest, so they take turns in one place.
 */
static size_t find_place_of_tail_call(const struct call_frames *frames, size_t called,
				      bool is_indirect, const struct code_point *to,
				      bool *is_handler)
{
	size_t indirect = is_indirect, handler = NO_FRAME, first_indirect = NO_FRAME;

	for (size_t i = frames->count; i-- > called;) {
		const struct call_frame *frame = &frames->items[i];

		if (frame->function == to->function) {
			*is_handler = frame->is_handler || indirect;
			return i;
		}
		if (frame->is_handler && is_indirect)
			handler = i;
		if (frame->by_indirect_jump) {
			first_indirect = i;
			indirect++;
		}
	}
	*is_handler = handler || indirect > MOST_INDIRECT_TAIL_CALLS;
	if (*is_handler)
		return handler ? handler : first_indirect;
	return frames->count - called > MOST_TAIL_CALLS ? frames->count - 1 : NO_FRAME;
}

/* Through a pointer or a retpoline, rather than by name: directly, or through the PLT or GOT. */
static bool was_called_by_pointer(const struct call_frame *frame)
{
	const struct function *caller = frame[-1].function;
	uint8_t code[CALL_SIZE + 1];
	struct cursor call = cursor_little_endian((struct bytes){ code + 1, CALL_SIZE });

	if (frame->link != LINK_CALL || !caller || caller->kind == FUNCTION_UNKNOWN ||
	    image_read(caller->image, frame->from.offset - sizeof(code), code, sizeof(code)) !=
		    sizeof(code))
		return false;
	if (cursor_u8(&call) != 0xe8)
		return memcmp(code, "\xff\x15", 2) != 0;

	const struct function *named = image_function_at(
		caller->image, frame->from.offset + (uint64_t)(int32_t)cursor_u32(&call));

	return named != frame->function && named->kind != FUNCTION_PLT;
}

static void tail_call(struct call_stack *stack, size_t called, struct code_site from,
		      bool is_indirect, const struct code_point *to)
{
	struct call_frame frame = { .from = from,
				    .return_address = call_stack_top(stack)->return_address,
				    .link = LINK_TAIL_CALL,
				    .by_indirect_jump = is_indirect };
	bool is_handler = false;
	size_t place = role_is_stub(to->role)
			       ? NO_FRAME
			       : find_place_of_tail_call(&stack->frames, called, is_indirect, to,
							 &is_handler);

	if (!place) {
		stack_push(stack, frame, to, entry_at(to));
		return;
	}

	const struct call_frame *taken = &stack->frames.items[place];

	/* What started the handlers is one of them, if it was reached and left as they are. */
	if (is_handler && !taken->is_handler && place == called + 1 && taken->by_indirect_jump &&
	    was_called_by_pointer(taken - 1))
		place = called;
	stack_come_back_to(stack, place, LEFT_BY_RETURN);
	stack_replace_top(stack, to, entry_at(to));
	call_stack_top(stack)->is_handler = is_handler;
}

/* All parts of a function lie right on it, however they lead to each other. */
static void enter_part(struct call_stack *stack, struct code_site from, const struct code_point *to)
{
	const struct call_frame *top = call_stack_top(stack);
	struct call_frame part = { .from = from,
				   .return_address = top->return_address,
				   .link = LINK_COLD_PART };

	if (top->role == ROLE_PART)
		stack_replace_top(stack, to, ENTERED_OTHERWISE);
	else
		stack_push(stack, part, to, ENTERED_OTHERWISE);
}

/* Goes back to a frame from `called` up, if one has the function of `to`. */
static bool comes_back(struct call_stack *stack, size_t called, const struct code_point *to)
{
	for (size_t i = stack->frames.count; i-- > called;)
		if (stack->frames.items[i].function == to->function) {
			stack_come_back_to(stack, i, LEFT_BY_RETURN);
			return true;
		}
	return false;
}

void stack_jump_from_function(struct call_stack *stack, struct code_site from, bool is_indirect,
			      const struct code_point *to)
{
	const struct call_frame *top = call_stack_top(stack);
	size_t called = frames_called_one(&stack->frames, stack->frames.count - 1);
	bool is_to_part = to->role == ROLE_PART;
	/* A part's direct jump to its function's entry is a loop, as the function's own is. */
	bool is_to_whole = top->role == ROLE_PART && !is_to_part && !role_is_stub(to->role) &&
			   !(is_indirect && to->is_entry) &&
			   function_is_part_of(top->function, to->function);
	/* A landing pad may be the first thing in a part. */
	bool may_unwind =
		is_indirect && to->address &&
		(is_to_part ? !function_is_part_of(to->function, top->function) : !to->is_entry);

	if ((is_to_whole || !code_point_takes_call(to)) && comes_back(stack, called, to))
		return;
	if (to->role == ROLE_PROGRAM_START && is_indirect) {
		stack_restart(stack, to);
	} else if (is_to_whole) {
		stack_replace_top(stack, to, ENTERED_UNSEEN);
	} else if (!may_unwind || !stack_jump_across_frames(stack, to, false)) {
		if (is_to_part)
			enter_part(stack, from, to);
		else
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
		stack_jump_from_function(stack, from, is_indirect, to);
		return;
	}
	if (top->function == to->function && !was_in_retpoline && !to->is_entry)
		return;
	/* The return that ends the retpoline is still to come. */
	if (was_in_retpoline && to->role == ROLE_RETURN_THUNK) {
		stack_replace_top(stack, to, ENTERED_OTHERWISE);
		call_stack_top(stack)->in_retpoline = true;
		return;
	}
	if (top->role == ROLE_PLT_HEADER && !role_is_stub(to->role)) {
		resolver = *to;
		resolver.role = ROLE_STUB;
		to = &resolver;
	}
	if (top->link != LINK_TAIL_CALL) {
		stack_replace_top(stack, to, entry_at(to));
		return;
	}
	/* A PLT entry stands for a direct jump, and any other retpoline for an indirect one. */
	is_indirect = top->by_indirect_jump ||
		      (was_in_retpoline && top->function && top->function->kind != FUNCTION_PLT);
	from = top->from;
	stack_come_back_to(stack, stack->frames.count - 2, LEFT_BY_RETURN);
	stack_jump_from_function(stack, from, is_indirect, to);
}

/* Such a jump may leave frames even if it stays in its function, as OCaml's raise does. */
void stack_jump_with_stack(struct call_stack *stack, struct code_site from,
			   const struct code_point *to)
{
	const struct call_frame *top = call_stack_top(stack);
	bool is_go = top->role == ROLE_GO_RESUME;

	if (is_go && to->address && stack_switch_goroutine(stack, to))
		return;
	if (!to->is_entry && (top->function == to->function || is_go)) {
		if (stack_unwind(stack, stack->frames.count, to))
			return;
	} else if (!to->is_entry && to->address &&
		   frames_find_return(&stack->frames, stack->frames.count, to->address)) {
		stack_jump_across_frames(stack, to, true);
		return;
	}
	stack_jump(stack, from, true, to);
}

void stack_enter_retpoline(struct call_stack *stack, struct code_site from,
			   const struct code_point *to)
{
	struct call_frame *top = call_stack_top(stack);

	if (top->function != to->function)
		stack_jump(stack, from, false, to);
	else if (top->function && from.offset - CALL_SIZE == top->function->entry &&
		 !role_is_stub(top->role))
		top->role = ROLE_STUB;
	call_stack_top(stack)->in_retpoline = true;
}
