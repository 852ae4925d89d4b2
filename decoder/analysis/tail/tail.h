/*
 * How each thread ended: where it stopped and why, its stack there, and the last lines of the
 * user's own code that it ran. ptdecode-tail(1) says what is proven and what is inferred.
 */
#pragma once

#include "decoder/image/dwarf/inlined.h"
#include "decoder/image/symbols/label.h"
#include "decoder/query/quality.h"
#include "decoder/samples/sample.h"

enum { TAIL_LINES_BY_DEFAULT = 12 };

/* In the order in which threads are listed. The first five come with an exit. */
enum end_reason {
	END_FAULT,
	END_ABORT,  /* a system call under abort() */
	END_SIGNAL, /* it sent one, and did not come back */
	END_EXIT,
	END_KILLED,
	END_RUNNING,
	END_GAP,
	END_UNTRACED, /* it left the address filters */
	END_PREEMPTED,
	END_SYSCALL, /* and is not known to have left its CPU */
	END_BLOCKED,
};

/* The name in JSON, such as "blocked". */
const char *end_reason_name(enum end_reason reason);

/* The last three went to an address without code. */
enum fault_kind { FAULT_NONE, FAULT_OF_INSTRUCTION, FAULT_OF_CALL, FAULT_OF_JUMP, FAULT_OF_RETURN };

/* Where a thread was stopped before it died, or before the signal handler in which it ended. */
struct end_fault {
	enum fault_kind kind;
	bool is_proven; /* or else it may have been an interrupt */
	bool has_handler;
	bool looks_like_overflow; /* of the stack */
	/* The instruction, or the last byte of the branch. It has no image if that is not known. */
	struct place place;
	uint64_t target;       /* of the branch */
	const char *exception; /* "page_fault", from the kernel's entry for it; or NULL */
	char text[96];	       /* of the instruction, or "" */
};

/* An item that has a `length` begins a run of so many, which came `times` times in a row. */
struct repeat {
	uint32_t length, times;
};

/* Without a function it is code that no mapping holds, or a hole: callers that were not seen. */
struct end_frame {
	const struct function *function;
	struct place place; /* if `has_place`; else the function's entry, and address 0 */
	struct repeat repeat;
	bool has_place, is_return_address;
	bool is_hole, is_inferred, in_kernel, is_tail_call;
	bool was_signalled; /* the frame before it is a signal's handler */
};

/* The one by which to look up its lines. */
static inline uint64_t end_frame_offset(const struct end_frame *frame)
{
	return frame->place.offset - frame->is_return_address;
}

/* Without a function it stands for a gap. */
struct end_line {
	const struct function *function;
	uint64_t offset;
	const struct source_frame *source; /* NULL without DWARF: then the function ran */
	struct repeat repeat;
	bool may_repeat_more; /* its run goes back as far as lines were kept */
};

struct thread_end {
	struct thread_id id;
	struct cpu_task cpu_task;
	uint64_t time; /* in nanoseconds, or 0 */
	enum end_reason reason;
	bool is_inferred; /* the reason */
	bool has_exited, is_in_syscall;
	bool has_triggered;	  /* it has just made the call at which the snapshot was taken */
	int32_t syscall;	  /* its number on x86-64, or -1 */
	int32_t killer;		  /* the tid of the thread that ended its process, or -1 */
	enum gap_cause gap_cause; /* of END_GAP; GAP_CAUSE_COUNT if it is not known */
	struct end_fault fault;
	size_t depth;			 /* of its stack, before that was folded */
	VECTOR(struct end_frame) frames; /* the innermost first */
	VECTOR(struct end_line) lines;	 /* the latest last */
	/*
	 * Threads that stopped for one reason with one stack are listed in a row. This is their
	 * number in the first, and 0 in the others.
	 */
	size_t group_size;
};

/* Whether a fault or a signal ended it, rather than its own exit or another thread's. */
static inline bool thread_end_is_death(const struct thread_end *end)
{
	return end->fault.kind || end->reason <= END_SIGNAL ||
	       (end->reason == END_KILLED && end->killer < 0);
}

/* The index of its innermost frame outside the kernel; 0 if there is none. */
size_t thread_end_first_user_frame(const struct thread_end *end);

struct thread_ends {
	VECTOR_OF(struct thread_end);
};

struct tail {
	struct quality quality;
	struct trigger
		trigger; /* at which the threads are taken, for lack of a window; or zeroed */
	struct thread_ends threads; /* those that died first */
};

/* Each thread gets at most `lines`, after folding. A trigger gives the query a window. Call
 * tail_deinit() even after a failure. */
bool tail_init(struct tail *tail, struct query *query, size_t lines, struct error *err);
void tail_deinit(struct tail *tail);

/* Fills in the text of each fault. The library does without: capstone can crash if memory runs out.
 */
bool tail_disassemble(struct tail *tail, struct error *err);

/* How many threads the first `groups` have. */
size_t tail_threads_in(const struct tail *tail, uint64_t groups);
