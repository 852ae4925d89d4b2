/*
 * Keeps a call stack for each thread of a trace, from the steps and marks of its paths.
 *
 * Each queue has a cursor, which is fed that queue's steps and marks in order, in parts of any
 * size. The feeder must see to it that a thread's runs on different queues come in their true
 * order; replay.h does. A branch takes effect once its target is known: with the step after it, or
 * with stack_cursor_arrive(). Everything here belongs to one thread.
 */
#pragma once

#include "decoder/queue/block_counts.h"
#include "decoder/stacks/block_facts.h"
#include "decoder/stacks/forks.h"
#include "decoder/stacks/stretch.h"

struct stack_checkpoint;
struct stack_cursor;

/* One whose target is not known yet. */
struct pending_branch {
	uint8_t kind; /* enum branch_kind, or BRANCH_NONE */
	struct code_site from;
};

struct tracked_thread {
	struct call_stack stack;
	struct thread_id id;
	uint32_t number;	  /* counts from 0 */
	struct cpu_task cpu_task; /* where it last ran, and under which name */
	bool is_in_window;	  /* of time, and in the tracker's stretch */
	uint64_t instructions;	  /* so far, as is `now`, whenever an observer is called */
	uint64_t now;		  /* in ticks; it never goes back */
	/* A packet dates a later branch, so what happens `now` may be as early as this. */
	uint64_t earlier;
	/* Of the gap that took it out of sight, or GAP_CAUSE_COUNT. */
	enum gap_cause gap_cause;
	bool was_switched_out; /* the trace shows it: it went out of sight at a switch */
	bool was_interrupted;  /* its pause began with an interrupt or a fault */

	/* The rest is private. */
	struct stack_cursor *cursor;
	struct pending_branch pending;
	bool is_forking, is_touched;
	struct tracked_thread *next_touched;
};

static inline struct tracked_thread *thread_of_stack(struct call_stack *stack)
{
	return CONTAINER_OF(stack, struct tracked_thread, stack);
}

/* Embed it. Any of its own functions may be NULL. */
struct thread_observer {
	struct stack_observer frames;
	/* The thread was out of sight from `since`, and is now back. Its stack has yet to resume.
	 */
	void (*reappear)(struct thread_observer *observer, struct tracked_thread *thread,
			 uint64_t since);
	/* Its `cpu_task` or `is_in_window` has been set. For a new thread this is the first call.
	 */
	void (*change_cpu_task)(struct thread_observer *observer, struct tracked_thread *thread);
	/* A timing packet charges an interval to a block, which the top frame is about to run. */
	void (*charge)(struct thread_observer *observer, struct tracked_thread *thread,
		       const struct mark_time *time);
	void (*ptwrite)(struct thread_observer *observer, struct tracked_thread *thread,
			uint64_t value);
	/*
	 * In a window, the top frame is about to run steps, which may be tagged. Only the last can
	 * leave its function. It may move the thread's `instructions` on over them.
	 */
	void (*run)(struct thread_observer *observer, struct tracked_thread *thread,
		    const uint32_t *steps, size_t count);
	/* In a window, the thread runs these steps, which may be tagged. They last as their path
	 * does. */
	void (*steps)(struct thread_observer *observer, struct tracked_thread *thread,
		      const uint32_t *steps, size_t count);
	/* The trace is over, and the frames are about to be left: also of a checkpoint's threads.
	 */
	void (*finish)(struct thread_observer *observer, struct tracked_thread *thread);
	/* The thread is still as a window of time has left it. This may be told more than once. */
	void (*leave_window)(struct thread_observer *observer, struct tracked_thread *thread);
};

DEFINE_U64_MAP(callers, struct code_point); /* by function: where it returned to */

/* A thread is always switched in by way of the same calls, but a new one by others. */
struct switch_in_callers {
	struct callers of[2];
};

void switch_in_callers_deinit(struct switch_in_callers *callers);

/* Those that lead to a frame on a hole that `is_switch_in`. */
static inline struct callers *switch_in_callers_for(struct switch_in_callers *callers,
						    const struct call_frame *frame)
{
	return &callers->of[!frame[-1].from.address];
}

static inline bool frame_is_switching_in(const struct call_frame *frame)
{
	return frame[-1].is_switch_in && frame->in_kernel;
}

DEFINE_U64_MAP(tracked_threads, struct tracked_thread *);

/* It must stay in place. Running out of memory is remembered in setup.failed. */
struct stack_tracker {
	struct stack_setup setup;
	const struct trace *trace;
	struct thread_observer *observer;
	struct stretch stretch; /* what lies outside it counts as outside the windows */
	struct block_facts facts;
	struct tracked_threads threads;
	uint32_t thread_count; /* with those that are still in the checkpoint */
	struct open_forks forks;
	struct switch_in_callers switch_in_callers;
	VECTOR(struct stack_cursor *) cursors;	   /* by queue */
	const struct stack_checkpoint *checkpoint; /* that it has gone on from, or NULL */
	struct tracked_thread *touched; /* the first of those that a checkpoint has to copy */
};

void stack_tracker_init(struct stack_tracker *tracker, const struct trace *trace,
			struct thread_observer *observer);
/* Whether the thread's next instruction lies in the stretch. */
static inline bool stretch_holds(const struct stretch *stretch, const struct tracked_thread *thread)
{
	return !stretch->end ||
	       (thread->id.thread == stretch->thread && thread->instructions >= stretch->first &&
		thread->instructions < stretch->end);
}

/* How many instructions the thread can run before it comes into the stretch or leaves it. */
static inline uint64_t stretch_room(const struct stretch *stretch,
				    const struct tracked_thread *thread)
{
	if (thread->id.thread != stretch->thread || thread->instructions >= stretch->end)
		return UINT64_MAX;
	return (thread->instructions < stretch->first ? stretch->first : stretch->end) -
	       thread->instructions;
}

/* The trace is over: leaves the frames of all threads. */
void stack_tracker_finish(struct stack_tracker *tracker);
void stack_tracker_deinit(struct stack_tracker *tracker);

/* It must stay in place. */
struct stack_cursor {
	struct stack_tracker *tracker;
	const struct trace_queue *queue;
	struct tracked_thread *thread; /* NULL until a mark has named a task */
	uint64_t ticks;		       /* the latest time that the queue has told */
	bool is_in_window;
	/* If the feeder holds steps back, this must feed them: another cursor wants the thread. */
	void (*catch_up)(struct stack_cursor *cursor);

	/* The rest is private. */
	uint64_t bias;
	uint64_t ip; /* of the latest mark */
	struct cpu_task cpu_task;
};

/* For `finish` and `leave_window`: the branch that it is taking, or else where it stands. */
struct pending_branch tracked_thread_position(const struct tracked_thread *thread);

/* Makes a zeroed cursor that of the next queue. False if memory ran out. */
bool stack_tracker_add_cursor(struct stack_tracker *tracker, struct stack_cursor *cursor);

void stack_cursor_steps(struct stack_cursor *cursor, const uint32_t *steps, size_t count);
void stack_cursor_mark(struct stack_cursor *cursor, const struct mark *mark);
/* `step` is the next: makes the stack what it is during that step. */
void stack_cursor_arrive(struct stack_cursor *cursor, uint32_t step);
/* The same for the next instruction, known only by its address. */
void stack_cursor_arrive_at(struct stack_cursor *cursor, uint64_t address);
/* What comes next does not go on from what came before. */
void stack_cursor_break(struct stack_cursor *cursor);

/* What a path tells of a cursor's `ticks`, and of the `earlier` and `now` of its running thread. */
struct path_clock {
	uint64_t ticks, earlier, now;
};

/* The cursor and its thread may know of later times than the path does, and those stand. */
void tracked_thread_set_clock(struct tracked_thread *thread, const struct path_clock *clock);

/* What a cursor has come to, after steps and marks that were followed elsewhere. */
struct cursor_advance {
	struct pending_branch pending;
	struct code_site paused_at; /* zero unless the thread has paused, and gone on there */
	uint64_t bias;
	struct path_clock clock;
};

/* Does all that comes before `step`, which is the next. False if there is no stack to run it on. */
bool stack_cursor_approach(struct stack_cursor *cursor, uint32_t step);
/* After that. The thread's frames and instructions are the caller's to bring up to date. */
void stack_cursor_advance(struct stack_cursor *cursor, const struct cursor_advance *advance);

/* By its thread_number(). NULL if the trace has not named it so far. */
struct tracked_thread *stack_tracker_find(struct stack_tracker *tracker, uint64_t thread);

/* Adds the blocks of steps to its `facts`, without following them. */
void stack_tracker_note_steps(struct stack_tracker *tracker, const uint32_t *steps, size_t count);

/* An observer's `reveal`, which fills the tracker's `switch_in_callers`. */
void stack_note_switch_in_caller(struct stack_observer *observer, struct call_stack *stack,
				 const struct call_frame *frame, const struct code_point *to);
/* For an observer that has no use for them. */
void stack_ignore_exit(struct stack_observer *observer, struct call_stack *stack,
		       struct call_frame *frame, enum frame_exit how);
