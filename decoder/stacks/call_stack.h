/*
 * The call stack of one thread, kept from its branches alone.
 *
 * A trace has no stack pointer, so the stack goes by return addresses, and repairs itself where
 * calls and returns do not pair up; ptdecode-stacks(7) gives the rules. Callers that were never
 * seen are a hole: a frame with no function, which returns fill in from the inside out. Every
 * stack has a hole at its bottom, and one more for each gap that it has not yet returned across.
 *
 * It knows nothing of packets, blocks or tasks, and belongs to one thread at a time.
 */
#pragma once

#include "base/limits.h"
#include "base/vector.h"
#include "decoder/image/symbols/role.h"

/* How a frame came to be on the one below. */
enum frame_link {
	LINK_CALL,
	LINK_TAIL_CALL, /* the one below jumped here, and both return together */
	LINK_COLD_PART, /* likewise, but it is a part of the one below */
	LINK_SIGNAL,
	LINK_SYSCALL,
	LINK_INTERRUPT,
	LINK_SAMPLE, /* only in a call tree: no frame, but a place in the one below */
	LINK_HOLE,   /* never seen outside a call_stack */
};

/* The name in JSON, such as "tail_call". */
const char *frame_link_name(enum frame_link link);

/* The end of a branch instruction, or the start of an instruction that was interrupted. */
struct code_site {
	uint64_t address, offset;
};

/* Why a frame may not be there, where more than one stack would fit the trace. */
enum frame_guess {
	GUESS_NONE,
	GUESS_OF_DEPTH, /* an unwinding may have gone on to a frame below it */
	GUESS_OF_STACK, /* a switch may have gone to another stack; a return can settle that */
};

struct call_frame {
	const struct function *function; /* NULL in a hole, and where no binary is known */
	struct code_site from;		 /* in the frame below; zero if that is not known */
	uint64_t return_address;	 /* `from`, but for a frame that was jumped to */
	/* These are the observer's. A frame that fills a hole starts with the hole's `since`. */
	union {
		uint64_t since;
		uint64_t entry; /* enum frame_entry, for an observer that needs no time */
	};
	uint32_t context;
	uint8_t link; /* enum frame_link */
	uint8_t role; /* enum function_role */
	bool in_kernel : 1, in_retpoline : 1, has_called_setjmp : 1, by_indirect_jump : 1;
	bool is_handler : 1;   /* of an interpreter: the next one takes its place */
	bool is_switch_in : 1; /* a hole for the calls that lead to where the trace starts again */
	uint8_t guess : 2;     /* enum frame_guess */
};

/* An offset within the instruction that it came from, or 0 if that is not known. */
static inline uint64_t call_frame_site(const struct call_frame *frame)
{
	bool is_behind = frame->link != LINK_INTERRUPT && frame->link != LINK_SIGNAL;

	return frame->from.offset ? frame->from.offset - is_behind : 0;
}

enum frame_entry {
	ENTERED_BY_CALL,   /* in the sense of ptdecode-stacks(7), which analysis/calls.h shares */
	ENTERED_OTHERWISE, /* it is a part or a return thunk, or a jump went past its entry */
	ENTERED_UNSEEN,	   /* it was found running or inherited, or a return revealed it */
	ENTERED_AGAIN,	   /* its stack had been parked, or a call too deep had its place */
};

enum frame_exit {
	LEFT_BY_RETURN,	   /* or, if it is a stub or a part, by its jump */
	LEFT_BY_UNWINDING, /* longjmp, an exception or exec */
	LEFT_PARKED,	   /* the thread goes on with another stack */
	LEFT_UNSEEN,	   /* in a gap, or not before the trace ended */
};

struct call_stack;

/* Embed it. `frame` is the top of the stack, holes included. The last five may be NULL. */
struct stack_observer {
	void (*enter)(struct stack_observer *observer, struct call_stack *stack,
		      struct call_frame *frame, enum frame_entry how);
	void (*leave)(struct stack_observer *observer, struct call_stack *stack,
		      struct call_frame *frame, enum frame_exit how);
	/* What ran on `hole`, which has been left, was called by `frame`. */
	void (*fill)(struct stack_observer *observer, const struct call_frame *hole,
		     struct call_frame *frame);
	/* A frame, at any depth, is from now on only presumed; or it no longer is. */
	void (*doubt)(struct stack_observer *observer, struct call_stack *stack,
		      struct call_frame *frame);
	void (*end_doubt)(struct stack_observer *observer, struct call_stack *stack,
			  struct call_frame *frame, bool is_confirmed);
	/* The `guess` of a frame, at any depth, has changed, as may that of those above it. */
	void (*guess)(struct stack_observer *observer, struct call_stack *stack,
		      struct call_frame *frame);
	/* `frame` lies on a hole, and is about to return to `to`. */
	void (*reveal)(struct stack_observer *observer, struct call_stack *stack,
		       const struct call_frame *frame, const struct code_point *to);
};

/* How often calls and returns did not pair up. */
struct stack_repairs {
	uint64_t unwinds, switches, signals;
	uint64_t learnt_frames; /* callers known only from a return */
	uint64_t presumptions;	/* times that frames were kept across a gap, or picked by a guess */
	uint64_t stray_returns; /* to a place that no stack explains */
	uint64_t calls_too_deep; /* beyond the limit of a stack */
};

/* Where the trace of a process starts again, and the function that it does so under. */
struct switch_in {
	uint64_t address;
	const struct function *scheduler;
};

/* What the stacks of a recording share. */
struct stack_setup {
	struct stack_observer *observer; /* not NULL */
	uint64_t kernel_start;
	size_t extra_frames;	    /* a stack may have so many more than MOST_FRAMES */
	struct switch_in switch_in; /* the latest; zero if there has been none */
	struct stack_repairs repairs;
	bool failed; /* memory ran out, so frames are missing */
};

struct call_frames {
	VECTOR_OF(struct call_frame); /* the outermost first */
};

/* False if memory ran out. */
bool call_frames_append(struct call_frames *frames, const struct call_frame *more, size_t count);

/* That of a parent as it forked. */
struct inherited_stack {
	struct call_frames frames;
	size_t presumed;
	struct code_site site; /* of the system call, where the child goes on */
};

/* That of a coroutine which is not running. */
struct parked_stack {
	struct call_frames frames;
	size_t presumed;
};

/* Why a thread is out of sight. The later ones leave less of its stack certain. */
enum absence {
	ABSENCE_NONE,
	ABSENCE_SWITCH,	  /* a pause that began and ends in different calls of the scheduler */
	ABSENCE_PAUSE,	  /* a system call, an interrupt or a switch: only a signal may come */
	ABSENCE_UNTRACED, /* it has branched to code that is not traced */
	ABSENCE_NO_CODE,  /* it has branched to code that we lack */
	ABSENCE_GAP,
};

/* Zero it and set `setup`. It is then empty, and waits for call_stack_resume(). */
struct call_stack {
	struct stack_setup *setup;
	struct call_frames frames;
	size_t presumed; /* so many of the outermost frames are */
	uint64_t excess; /* open calls beyond its limit; the top stands for them */
	VECTOR(struct parked_stack) parked; /* the oldest first */
	struct inherited_stack inherited;   /* set it for a child: it is taken on at its site */
	enum absence absence;
	struct code_site paused_at;
};

void call_stack_deinit(struct call_stack *stack);

static inline size_t call_stack_limit(const struct call_stack *stack)
{
	return MOST_FRAMES + stack->setup->extra_frames;
}

enum branch_kind {
	BRANCH_CALL,
	BRANCH_RETURN,
	BRANCH_JUMP, /* or falling into the next function */
	BRANCH_INDIRECT_JUMP,
	BRANCH_STACK_JUMP,     /* an indirect one, right after the stack pointer was loaded */
	BRANCH_RETPOLINE_CALL, /* one that only serves to mislead the return predictor */
	BRANCH_SYSCALL,
	BRANCH_INTERRUPT,
	BRANCH_FAR_RETURN, /* from either of those two */
	BRANCH_ABORT,	   /* of a transaction */
};

/*
 * Follows a branch on a stack that has been resumed. Jumps within a function may be left out, but
 * for an indirect one to its entry. `to` is zeroed if the trace withholds it.
 */
void call_stack_branch(struct call_stack *stack, enum branch_kind kind, struct code_site from,
		       const struct code_point *to);

/* Both ends are in it. If `last` is 0, nothing is. */
struct return_targets {
	uint64_t first, last;
};

/* What the upper part of a stack asks of the rest. */
struct stack_demands {
	uint32_t height; /* room for so many frames */
	/* No parked stack may wait for one of these, or that return would be a switch. */
	struct return_targets retpolines;
};

/*
 * For a stack of which only the upper part is known. Its first frame, the base, has nothing but
 * `function` and `in_kernel`, and the others came by this function. It follows a branch that would
 * do the same to any whole stack that can carry those frames. For any other it is false, and
 * changes nothing. The height is the observer's to note.
 */
bool call_stack_branch_above_base(struct call_stack *stack, enum branch_kind kind,
				  struct code_site from, const struct code_point *to,
				  struct stack_demands *demands);
/* Whether the top can be such a base. */
bool call_stack_can_carry(const struct call_stack *stack, const struct call_frame *base,
			  const struct stack_demands *demands);

/* The thread goes out of sight. After a pause it is to go on at `at`. */
void call_stack_suspend(struct call_stack *stack, enum absence why, struct code_site at);
/* It is about to be seen at `at`: leaves the frames that ended right after it went. */
void call_stack_prepare(struct call_stack *stack, const struct code_point *at);
/* After that, and at the start, the thread is seen at `at`. */
void call_stack_resume(struct call_stack *stack, const struct code_point *at);
/* The thread is not seen again: leaves all frames. */
void call_stack_end(struct call_stack *stack);

static inline struct call_frame *call_stack_top(const struct call_stack *stack)
{
	return vector_last(&stack->frames);
}

/* Whether a frame of the stack is not known for sure to be there. */
static inline bool call_stack_infers(const struct call_stack *stack, const struct call_frame *frame)
{
	return frame->guess || (size_t)(frame - stack->frames.items) < stack->presumed;
}

/* Makes the frame of a call to a function's entry. Returning it would cost a stalled copy. */
static ALWAYS_INLINE void call_frame_init(struct call_frame *frame, const struct stack_setup *setup,
					  struct code_site from, const struct code_point *to)
{
	*frame = (struct call_frame){ to->function, from, from.address, .role = to->role,
				      .in_kernel = to->address >= setup->kernel_start };
}

/* Whether a return to `to` is just that of `top`, to the frame below it. */
static ALWAYS_INLINE bool call_frame_returns_plainly(const struct call_frame *top,
						     const struct code_point *to)
{
	return top->link == LINK_CALL && top->return_address == to->address &&
	       top->role == ROLE_ORDINARY && top[-1].function == to->function;
}

/*
 * Nearly all calls and returns are plain ones. These two follow those as call_stack_branch() would,
 * but faster. They are false, and change nothing, for any other.
 */

static ALWAYS_INLINE bool call_stack_try_call(struct call_stack *stack, struct code_site from,
					      const struct code_point *to)
{
	struct stack_observer *observer = stack->setup->observer;
	struct call_frame *frame = stack->frames.items + stack->frames.count;

	if (unlikely(!code_point_takes_call(to) || frame[-1].link == LINK_HOLE ||
		     stack->frames.count >= MIN(stack->frames.capacity, MOST_FRAMES)))
		return false;
	call_frame_init(frame, stack->setup, from, to);
	stack->frames.count++;
	observer->enter(observer, stack, frame, ENTERED_BY_CALL);
	return true;
}

static ALWAYS_INLINE bool call_stack_try_return(struct call_stack *stack,
						const struct code_point *to)
{
	struct stack_observer *observer = stack->setup->observer;
	struct call_frame *top = call_stack_top(stack);

	if (unlikely(!call_frame_returns_plainly(top, to) || top[-1].guess ||
		     stack->presumed + 1 >= stack->frames.count || stack->excess))
		return false;
	observer->leave(observer, stack, top, LEFT_BY_RETURN);
	stack->frames.count--;
	return true;
}
