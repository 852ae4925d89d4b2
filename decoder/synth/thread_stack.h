/*
 * What each thread has done lately, on whichever CPU: its open calls and its last branches. One
 * thread at a time.
 */
#pragma once

#include "decoder/samples/resolver.h"
#include "decoder/synth/config.h"
#include "decoder/synth/perf_stack.h"

/* A part of one queue's trace in which nothing is missing or skipped. */
struct unbroken_run {
	const struct trace_queue *queue;
	uint64_t number;
};

static inline bool unbroken_run_equal(struct unbroken_run a, struct unbroken_run b)
{
	return a.queue == b.queue && a.number == b.number;
}

struct past_branch {
	uint64_t from, to;
	uint16_t flags;
};

struct thread_stack {
	struct perf_stack calls;
	struct unbroken_run run; /* of its last branch */
	VECTOR(struct past_branch) ring;
	uint64_t branch_count; /* since the last break */
};

DEFINE_U64_MAP(thread_stack_map, struct thread_stack *); /* by thread_number() */

struct thread_stacks {
	const struct synth_config *config;
	bool keeps_calls;
	struct resolver *resolver;
	size_t ring_size;
	struct thread_stack_map threads;
	struct arena arena;

	/* What is lent to the sample at hand. */
	struct frame *frames;
	struct stack stack;
	struct sample_branch *branch_items;
	struct sample_branches branches;
};

/* It borrows both. False if memory ran out; call thread_stacks_deinit() in any case. */
bool thread_stacks_init(struct thread_stacks *stacks, const struct synth_config *config,
			bool keeps_calls, struct resolver *resolver);
void thread_stacks_deinit(struct thread_stacks *stacks);

/* The branch flags of the instructions that thread_stack_follow() has to hear of; 0 for none. */
unsigned thread_stacks_branch_flags(const struct thread_stacks *stacks);

/* It lasts as long as `stacks`. NULL if memory ran out. */
struct thread_stack *thread_stacks_get(struct thread_stacks *stacks, const struct task *task,
				       int32_t cpu);
/* False if memory ran out. */
bool thread_stack_follow(const struct thread_stacks *stacks, struct thread_stack *thread,
			 struct unbroken_run run, const struct sample *branch);

/*
 * For a sample of that thread, at which the resolver is aimed. The result lasts until
 * the next call. A recorded sample is written some time after its event, so what the kernel has
 * done since is left out.
 */
const struct stack *thread_stack_frames(struct thread_stacks *stacks,
					const struct thread_stack *thread,
					const struct sample *sample);
const struct sample_branches *thread_stack_branches(struct thread_stacks *stacks,
						    const struct thread_stack *thread,
						    const struct sample *sample);
