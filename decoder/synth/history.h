/*
 * What each thread has done lately, on whichever CPU: its open calls and its last branches. One
 * thread at a time.
 */
#pragma once

#include "decoder/sideband/resolver.h"
#include "decoder/synth/recipe.h"
#include "decoder/synth/stack_model.h"

/* An unbroken piece of one queue's trace. */
struct leg {
	const struct trace_queue *queue;
	uint64_t number;
};

static inline bool leg_equal(struct leg a, struct leg b)
{
	return a.queue == b.queue && a.number == b.number;
}

struct past_branch {
	uint64_t from, to;
	uint16_t flags;
};

struct history {
	void *stack;	/* the model's state */
	struct leg leg; /* of its last branch */
	VECTOR(struct past_branch) ring;
	uint64_t branch_count; /* since the last break */
};

DEFINE_U64_MAP(history_map, struct history *); /* by thread_number() */

struct histories {
	const struct recipe *recipe;
	const struct stack_model *model; /* NULL if stacks are not kept */
	struct resolver *resolver;
	size_t ring_size;
	struct history_map threads;
	struct arena arena;

	/* What is lent to the sample at hand. */
	struct frame *frames;
	struct stack stack;
	struct sample_branch *branch_items;
	struct sample_branches branches;
};

/* It borrows all three. False if memory ran out; call histories_deinit() in any case. */
bool histories_init(struct histories *histories, const struct recipe *recipe,
		    const struct stack_model *model, struct resolver *resolver);
void histories_deinit(struct histories *histories);

/* The branch flags of the instructions that history_follow() has to hear of; 0 for none. */
unsigned histories_branch_flags(const struct histories *histories);

/* It lasts as long as `histories`. NULL if memory ran out. */
struct history *histories_get(struct histories *histories, const struct task *task, int32_t cpu);
/* False if memory ran out. */
bool history_follow(const struct histories *histories, struct history *history, struct leg leg,
		    const struct sample *branch);

/*
 * For a sample of the history's thread, at which the resolver is aimed. The result lasts until the
 * next call. A recorded sample is written some time after its event, so what the kernel has done
 * since is left out.
 */
const struct stack *history_stack(struct histories *histories, const struct history *history,
				  const struct sample *sample);
const struct sample_branches *history_branches(struct histories *histories,
					       const struct history *history,
					       const struct sample *sample);
