/*
 * A calling-context tree while it grows, by one thread.
 *
 * Contexts are shared by all tasks, and each holds the counts of the task that used it last; the
 * others' are set aside. A hole is a context whose place is not known yet. It can be moved, with
 * all that was counted below it, and dissolves into its parent once no stack has it any more.
 */
#pragma once

#include "decoder/analysis/calltree/call_tree.h"
#include "decoder/stacks/context_key.h"

enum { ROOT_CONTEXT = 0, NO_CPU_TASK = 0 };

struct context_counts {
	uint64_t count;
	uint64_t more; /* ticks or samples */
	uint64_t calls, other_entries, inferred;
};

/* One fills a cache line. */
struct context {
	struct context_key key;
	uint32_t cpu_task; /* what is counted for NO_CPU_TASK is dropped */
	uint32_t depth;
	struct context_counts counts;
};

static inline uint64_t cpu_task_hash(struct cpu_task cpu_task)
{
	return row_key_hash(
		(struct row_key){ cpu_task.cpu, cpu_task.pid, cpu_task.tid, cpu_task.comm });
}

DEFINE_MAP(cpu_task_numbers, struct cpu_task, uint32_t, cpu_task_hash, cpu_task_equal);
DEFINE_U64_MAP(counts_aside, struct context_counts);

struct recent_context {
	struct context_key key;
	uint32_t context;
};

enum { RECENT_CONTEXT_BITS = 14 };

/* Running out of memory is remembered in `failed`; the root then stands in for new contexts. */
struct contexts {
	VECTOR(struct context) all;
	VECTOR(uint32_t) hashes;	   /* by context: see path_hash() */
	struct map_index index;		   /* of all but the holes */
	struct recent_context *recent;	   /* a small cache in front of the index */
	struct counts_aside aside;	   /* by task << 32 | context */
	struct cpu_task_numbers cpu_tasks; /* they count from 1 */
	uint64_t holes;			   /* how many there are */
	enum recursion recursion;	   /* the user may set it at the start */
	VECTOR(uint32_t) stems;	    /* by context: where its callees go; 0 if not known yet */
	VECTOR(bool) are_recursive; /* by context, up to the last that is */
	bool failed;
};

/* `expected` may be 0. Call contexts_deinit() even after a failure. */
bool contexts_init(struct contexts *contexts, size_t expected);
void contexts_deinit(struct contexts *contexts);

/* NO_CPU_TASK if the filter leaves the task out. */
uint32_t contexts_cpu_task(struct contexts *contexts, const struct sort_order *order,
			   const struct filter *filter, struct cpu_task cpu_task);

uint32_t contexts_look_up(struct contexts *contexts, struct context_key key);

/* The context with this key, which is added if it is new. */
static inline uint32_t contexts_get(struct contexts *contexts, struct context_key key)
{
	struct recent_context *recent =
		&contexts->recent[context_key_hash(key) >> (64 - RECENT_CONTEXT_BITS)];

	if (unlikely(!context_key_equal(recent->key, key) || !recent->context))
		*recent = (struct recent_context){ key, contexts_look_up(contexts, key) };
	return recent->context;
}

uint32_t contexts_add_hole(struct contexts *contexts, uint32_t parent);
/* `parent` must not lie below the hole. */
static inline void contexts_move_hole(struct contexts *contexts, uint32_t hole, uint32_t parent)
{
	if (!contexts->failed)
		contexts->all.items[hole].key.parent = parent;
}

/* Deeper calls were folded into it. Only for contexts that will not be compacted. */
static inline void contexts_mark_recursive(struct contexts *contexts, uint32_t context)
{
	if (vector_extend_to(&contexts->are_recursive, context + 1))
		contexts->are_recursive.items[context] = true;
	else
		contexts->failed = true;
}

void contexts_change_cpu_task(struct contexts *contexts, uint32_t number, uint32_t cpu_task);

/* Valid until the next call of any of these functions. */
static inline struct context_counts *contexts_counts(struct contexts *contexts, uint32_t context,
						     uint32_t cpu_task)
{
	if (unlikely(contexts->all.items[context].cpu_task != cpu_task))
		contexts_change_cpu_task(contexts, context, cpu_task);
	return &contexts->all.items[context].counts;
}

/*
 * Adds a partial tree, and returns the sum of its counts. Its first node is the context
 * `places[0]`; the contexts of the others are written after that.
 */
uint64_t contexts_merge(struct contexts *contexts, const struct partial_node *nodes, size_t count,
			uint32_t cpu_task, uint32_t *places);

struct context_numbers {
	VECTOR_OF(uint32_t);
};

static inline void context_numbers_deinit(struct context_numbers *numbers)
{
	vector_deinit(numbers);
}

/* Whether nothing lies in a hole, as when every task was traced from its start. */
bool contexts_are_compact(const struct contexts *contexts);
/*
 * Dissolves all holes but the `open` ones, and merges what is then the same. Each context comes to
 * lie after its parent, and `moved` gives its new number by its old one. False if memory ran out or
 * it was cancelled.
 */
bool contexts_compact(struct contexts *contexts, const struct context_numbers *open,
		      struct context_numbers *moved, const struct progress_hook *progress);

static inline void context_counts_add(struct context_counts *sum, const struct context_counts *more)
{
	sum->count = add_saturating(sum->count, more->count);
	sum->more += more->more;
	sum->calls += more->calls;
	sum->other_entries += more->other_entries;
	sum->inferred = add_saturating(sum->inferred, more->inferred);
}
