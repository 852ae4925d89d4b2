/*
 * A calling-context tree while it grows, by one thread.
 *
 * Contexts are shared by all owners, and each holds the counts of the owner that used it last; the
 * others' are set aside. A hole is a context whose place is not known yet. It can be moved, with
 * all that was counted below it, and dissolves into its parent once no stack has it any more.
 */
#pragma once

#include "decoder/analysis/stacks/call_tree.h"

enum { ROOT_CONTEXT = 0, NO_OWNER = 0 };

struct context_key {
	const struct function *function;
	uint64_t site;
	uint32_t parent;
	uint8_t link; /* enum frame_link */
};

struct context_counts {
	uint64_t count;
	uint64_t more; /* ticks or samples */
	uint64_t calls, other_entries, inferred;
};

struct context {
	struct context_key key;
	uint32_t owner; /* what is counted for NO_OWNER is dropped */
	uint32_t depth;
	struct context_counts counts;
};

static inline uint64_t owner_hash(struct owner owner)
{
	return row_key_hash((struct row_key){ owner.cpu, owner.pid, owner.tid, owner.comm });
}

static inline bool owner_equal(struct owner a, struct owner b)
{
	return a.cpu == b.cpu && a.pid == b.pid && a.tid == b.tid && a.comm == b.comm;
}

DEFINE_MAP(owner_numbers, struct owner, uint32_t, owner_hash, owner_equal);
DEFINE_U64_MAP(counts_aside, struct context_counts);

/* Running out of memory is remembered in `failed`; the root then stands in for new contexts. */
struct contexts {
	VECTOR(struct context) all;
	struct map_index index;	     /* of all but the holes */
	struct counts_aside aside;   /* by owner << 32 | context */
	struct owner_numbers owners; /* they count from 1 */
	uint64_t holes;		     /* how many there are */
	bool failed;
};

bool contexts_init(struct contexts *contexts);
void contexts_deinit(struct contexts *contexts);

/* NO_OWNER if the filter leaves the task out. */
uint32_t contexts_owner(struct contexts *contexts, const struct sort_order *order,
			const struct filter *filter, struct owner owner);

/* The context with this key, which is added if it is new. */
uint32_t contexts_get(struct contexts *contexts, struct context_key key);
uint32_t contexts_add_hole(struct contexts *contexts, uint32_t parent);
/* `parent` must not lie below the hole. */
static inline void contexts_move_hole(struct contexts *contexts, uint32_t hole, uint32_t parent)
{
	if (!contexts->failed)
		contexts->all.items[hole].key.parent = parent;
}

void contexts_change_owner(struct contexts *contexts, uint32_t context, uint32_t owner);

/* Valid until the next call of any of these functions. */
static inline struct context_counts *contexts_counts(struct contexts *contexts, uint32_t context,
						     uint32_t owner)
{
	if (unlikely(contexts->all.items[context].owner != owner))
		contexts_change_owner(contexts, context, owner);
	return &contexts->all.items[context].counts;
}

struct context_numbers {
	VECTOR_OF(uint32_t);
};

/*
 * Dissolves all holes but the `open` ones, and merges what is then the same. Each context comes to
 * lie after its parent, and `moved` gives its new number by its old one.
 */
bool contexts_compact(struct contexts *contexts, const struct context_numbers *open,
		      struct context_numbers *moved);

static inline void context_counts_add(struct context_counts *sum, const struct context_counts *more)
{
	sum->count += more->count;
	sum->more += more->more;
	sum->calls += more->calls;
	sum->other_entries += more->other_entries;
	sum->inferred += more->inferred;
}
