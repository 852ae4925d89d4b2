/*
 * Why a function's slow calls were slow: they are compared one by one with its typical calls, and
 * like differences are put together. ptdecode-latency(1) has the rules. It points into the session.
 */
#pragma once

#include "decoder/analysis/latency/call.h"
#include "decoder/image/dwarf/own_sources.h"
#include "decoder/image/symbols/function.h"

enum cause_kind {
	CAUSE_PATH,	 /* code that typical calls do not run */
	CAUSE_LOOP,	 /* it turned more often */
	CAUSE_BRANCH,	 /* it ran as often, but went one way more often */
	CAUSE_RECURSION, /* the function called itself more often */
	CAUSE_MORE_WORK, /* more instructions, which no one branch explains */
	CAUSE_SLOWER,	 /* the same instructions took longer */
	CAUSE_WAIT,	 /* off the CPU, by its own doing */
	CAUSE_SYSCALL,	 /* in the kernel, which is not traced */
	CAUSE_UNTRACED,	 /* outside the address filters */
	CAUSE_FAULT,	 /* inferred, unless it has a handler */
	CAUSE_SIGNAL,
	CAUSE_INTERRUPT, /* without a handler, it may be a fault */
	CAUSE_PREEMPTION,
};

#define NO_OFFSET UINT64_MAX

struct cause_place {
	const struct function *function; /* a real one; NULL if no binary is known */
	uint64_t offset;		 /* or NO_OFFSET for the whole function */
};

struct cause_frame {
	const struct function *function; /* that of `place`, or one that was inlined there */
	struct cause_place place;
	const char *file; /* NULL if the line is not known */
	uint32_t line;
	bool is_own; /* it is of the user's own sources, as far as can be told */
};

struct cause {
	enum cause_kind kind;
	uint64_t calls;
	uint64_t excess, most_excess; /* over a typical call: in all, and in one */
	bool is_warm_up;	      /* each of its calls is the first of a thread */
	struct measured_call slowest; /* its call with the most excess */
	/*
	 * From the function down, each with the line of its call. A signal and the kinds after it
	 * have none unless they always came at one place. The frames after the subject are where
	 * most of the time went, or the kernel's.
	 */
	VECTOR(struct cause_frame) frames;
	size_t subject;

	/* Of a path. */
	bool enters_subject;	   /* it is a call of the subject, and not a part of it */
	struct cause_frame branch; /* where it leaves the usual one; zeroed if that is not known */
	/* Of a path, and from CAUSE_WAIT to CAUSE_FAULT: among all calls, slow or not. */
	uint64_t calls_that_do;
	/* How often it happened in one of these calls and in a typical one, on average; or 0. */
	double times, usual_times;
	const struct function *handler;
};

/* It could have struck any call, whatever that ran. */
static inline bool cause_is_external(const struct cause *cause)
{
	return cause->kind >= CAUSE_INTERRUPT;
}

struct explained_call {
	struct measured_call call;
	size_t cause; /* the index of its largest, or SIZE_MAX */
};

struct causes {
	/* The most excess in each call first; but then warm-up, and what is external last. */
	VECTOR_OF(struct cause);
	enum latency_measure measure; /* of all figures here */
	uint64_t calls;
	uint64_t threshold;		    /* a call is slow from this on */
	VECTOR(struct explained_call) slow; /* the slowest first */
	bool has_more_slow_calls;	    /* than were kept */
	struct measured_call typical;	    /* unless there are no calls */
};

struct examples;
struct sites;

struct cause_options {
	const struct function *function;
	const struct own_sources *own;
	uint64_t resolution;	/* of the measure */
	const uint64_t *median; /* of all calls; NULL if it is not known */
	struct progress_hook progress;
};

/* False if memory ran out or it was cancelled. Call causes_deinit() even then. */
bool causes_init(struct causes *causes, const struct sites *sites, const struct examples *examples,
		 const struct cause_options *options);
void causes_deinit(struct causes *causes);

/* The innermost of the user's frames above the subject, unless that is the user's; or NULL. */
const struct cause_frame *cause_own_caller(const struct cause *cause);
