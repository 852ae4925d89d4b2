#include "decoder/analysis/calltree/contexts.h"

#include "base/cleanup.h"
#include "base/huge_pages.h"

enum { UNMOVED = UINT32_MAX, UNMOVED_AND_OPEN = UINT32_MAX - 1 };

/*
 * Contexts are read at random, which huge pages make much cheaper. Those that are never touched
 * cost nothing, so it grows in large steps.
 */
static bool reserve(struct contexts *contexts, size_t wanted)
{
	if (wanted <= contexts->all.capacity)
		return true;

	size_t capacity = MAX(wanted, 4 * contexts->all.capacity);
	struct context *larger = huge_pages_alloc(capacity, sizeof(*larger));

	if (!larger)
		return false;
	if (contexts->all.count)
		memcpy(larger, contexts->all.items, contexts->all.count * sizeof(*larger));
	free(contexts->all.items);
	contexts->all.items = larger;
	contexts->all.capacity = capacity;
	return true;
}

bool contexts_init(struct contexts *contexts, size_t expected)
{
	*contexts = (struct contexts){
		.recent = calloc(BIT(RECENT_CONTEXT_BITS), sizeof(*contexts->recent)),
	};
	return contexts->recent && reserve(contexts, expected) && vector_append(&contexts->all) &&
	       vector_append(&contexts->hashes) && map_index_reserve(&contexts->index, expected);
}

void contexts_deinit(struct contexts *contexts)
{
	free(TAKE(contexts->recent));
	vector_deinit(&contexts->all);
	vector_deinit(&contexts->hashes);
	vector_deinit(&contexts->stems);
	vector_deinit(&contexts->are_recursive);
	map_index_deinit(&contexts->index);
	counts_aside_deinit(&contexts->aside);
	cpu_task_numbers_deinit(&contexts->cpu_tasks);
}

uint32_t contexts_cpu_task(struct contexts *contexts, const struct sort_order *order,
			   const struct filter *filter, struct cpu_task cpu_task)
{
	struct row_key key = { cpu_task.cpu, cpu_task.pid, cpu_task.tid, cpu_task.comm };

	if (!row_key_keep_task(order, filter, &key))
		return NO_CPU_TASK;

	uint32_t *number = cpu_task_numbers_insert(
		&contexts->cpu_tasks, (struct cpu_task){ key.cpu, key.pid, key.tid, key.comm });

	if (number && !*number)
		*number = (uint32_t)contexts->cpu_tasks.entries.count;
	contexts->failed |= !number;
	return number ? *number : NO_CPU_TASK;
}

/*
 * A context is indexed by a hash of its whole path, from the root or the nearest hole. Unlike the
 * number of its parent, that is known before anything has been looked up.
 */
static uint32_t path_hash(struct context_key key, uint32_t parents_hash)
{
	key.parent = parents_hash;
	return (uint32_t)(context_key_hash(key) >> 32);
}

static uint32_t add(struct contexts *contexts, struct context_key key, uint32_t hash)
{
	uint32_t depth = contexts->all.items[key.parent].depth + (context_link(key) != LINK_HOLE);

	if (contexts->all.count < UNMOVED_AND_OPEN && reserve(contexts, contexts->all.count + 1) &&
	    map_index_reserve(&contexts->index, contexts->all.count) &&
	    vector_push(&contexts->hashes, hash) &&
	    vector_push(&contexts->all, (struct context){ key, .depth = depth }))
		return (uint32_t)contexts->all.count - 1;
	contexts->failed = true;
	return ROOT_CONTEXT;
}

static uint32_t look_up(struct contexts *contexts, struct context_key key, uint32_t hash)
{
	struct map_slot slot;

	for (size_t i = hash; (slot = contexts->index.slots[i & contexts->index.mask]).entry; i++)
		if (slot.hash == hash &&
		    context_key_equal(contexts->all.items[slot.entry].key, key))
			return slot.entry;

	uint32_t context = add(contexts, key, hash);

	if (context != ROOT_CONTEXT)
		map_index_add(&contexts->index, hash, context);
	return context;
}

/* Whether two calls differ at most in their sites. */
static bool is_like_call(const struct context *all, struct context_key a, struct context_key b)
{
	return a.function == b.function && !((a.way ^ b.way) & ~context_way(0, UINT64_MAX)) &&
	       all[a.parent].key.function == all[b.parent].key.function;
}

/* That of the outermost call like it, if it is to be merged. Otherwise its own. */
static uint32_t merged_way(const struct contexts *contexts, struct context_key call)
{
	const struct context *all = contexts->all.items;
	uint32_t way = call.way;
	bool is_merged = contexts->recursion == RECURSION_MERGE_ALL;

	for (struct context_key outer = all[call.parent].key;
	     outer.parent != ROOT_CONTEXT && context_link(outer) != LINK_HOLE;
	     outer = all[outer.parent].key) {
		if (!is_like_call(all, outer, call))
			continue;
		is_merged |= outer.way == call.way;
		way = outer.way;
	}
	return is_merged ? way : call.way;
}

static uint32_t stem_of(struct contexts *contexts, uint32_t context)
{
	struct context_key key = contexts->all.items[context].key;

	if (context == ROOT_CONTEXT || context_link(key) == LINK_HOLE)
		return context;
	if (!vector_extend_to(&contexts->stems, (size_t)context + 1)) {
		contexts->failed = true;
		return context;
	}
	if (!contexts->stems.items[context]) {
		key.way = merged_way(contexts, key);
		contexts->stems.items[context] =
			look_up(contexts, key, path_hash(key, contexts->hashes.items[key.parent]));
	}
	return contexts->stems.items[context];
}

uint32_t contexts_look_up(struct contexts *contexts, struct context_key key)
{
	if (contexts->recursion && context_link(key) != LINK_SAMPLE)
		key.parent = stem_of(contexts, key.parent);
	return look_up(contexts, key, path_hash(key, contexts->hashes.items[key.parent]));
}

uint32_t contexts_add_hole(struct contexts *contexts, uint32_t parent)
{
	contexts->holes++;
	return add(contexts, (struct context_key){ .parent = parent, .way = LINK_HOLE },
		   (uint32_t)hash_u64(contexts->holes));
}

static void set_aside(struct contexts *contexts, uint32_t context, uint32_t cpu_task,
		      const struct context_counts *counts)
{
	struct context_counts *sum =
		counts_aside_insert(&contexts->aside, (uint64_t)cpu_task << 32 | context);

	if (sum)
		context_counts_add(sum, counts);
	contexts->failed |= !sum;
}

void contexts_change_cpu_task(struct contexts *contexts, uint32_t number, uint32_t cpu_task)
{
	struct context *context = &contexts->all.items[number];

	if (context->cpu_task != NO_CPU_TASK)
		set_aside(contexts, number, context->cpu_task, &context->counts);
	context->cpu_task = cpu_task;
	context->counts = (struct context_counts){ 0 };
}

static ALWAYS_INLINE void prefetch_slot(const struct contexts *contexts, uint32_t hash)
{
	__builtin_prefetch(&contexts->index.slots[hash & contexts->index.mask]);
}

static ALWAYS_INLINE void prefetch_context(const struct contexts *contexts, uint32_t hash)
{
	const struct map_index *index = &contexts->index;
	struct map_slot slot;

	for (size_t i = hash; (slot = index->slots[i & index->mask]).entry && slot.hash != hash;)
		i++;
	__builtin_prefetch(&contexts->all.items[slot.entry], 1);
}

/* Each node misses the cache twice, in the index and in its context, so both are fetched ahead. */
uint64_t contexts_merge(struct contexts *contexts, const struct partial_node *nodes, size_t count,
			uint32_t cpu_task, uint32_t *places)
{
	enum { AHEAD = 16 };
	uint32_t base = places[0], *hashes = places; /* each is replaced once it has been used */
	uint64_t sum = 0;

	hashes[0] = contexts->hashes.items[base];
	for (size_t i = 1; i < count; i++) {
		hashes[i] = path_hash(nodes[i].key, hashes[nodes[i].key.parent]);
		if (i < 2 * AHEAD)
			prefetch_slot(contexts, hashes[i]);
	}
	for (size_t i = 0; i < count; i++) {
		const struct partial_node *node = &nodes[i];
		struct context_key key = { node->key.function, places[node->key.parent],
					   node->key.way };
		struct context_counts counts = { node->count, node->ticks, node->calls,
						 node->other_entries };

		if (i + 2 * AHEAD < count)
			prefetch_slot(contexts, hashes[i + 2 * AHEAD]);
		if (i + AHEAD < count)
			prefetch_context(contexts, hashes[i + AHEAD]);
		if (!i)
			places[i] = base;
		else if (unlikely(contexts->recursion)) /* the path may not be the hashed one */
			places[i] = contexts_look_up(contexts, key);
		else
			places[i] = look_up(contexts, key, hashes[i]);
		sum += node->count;
		if (cpu_task != NO_CPU_TASK)
			context_counts_add(contexts_counts(contexts, places[i], cpu_task), &counts);
	}
	return sum;
}

/* Its parent has been moved. */
static uint32_t move(const struct context *old, struct contexts *to, const uint32_t *moved,
		     bool is_open)
{
	struct context_key key = old->key;

	key.parent = moved[key.parent];
	if (context_link(key) == LINK_HOLE)
		return is_open ? contexts_add_hole(to, key.parent) : key.parent;
	/* Callers that were learnt one by one can add up to any depth. */
	if (to->all.items[key.parent].depth >= MOST_FRAMES)
		key.parent = to->all.items[key.parent].key.parent;

	uint32_t context = contexts_look_up(to, key);

	if (old->cpu_task != NO_CPU_TASK)
		context_counts_add(contexts_counts(to, context, old->cpu_task), &old->counts);
	return context;
}

static void numbers_deinit(struct context_numbers *numbers)
{
	vector_deinit(numbers);
}

static bool move_all(const struct contexts *from, struct contexts *to, uint32_t *moved,
		     const struct progress_hook *progress)
{
	AUTO(numbers_deinit) struct context_numbers waiting = { 0 };

	for (uint32_t next = 0; next < from->all.count; next++) {
		if (progress_hook_is_cancelled(progress))
			return false;
		for (uint32_t at = next; moved[at] >= UNMOVED_AND_OPEN;
		     at = from->all.items[at].key.parent)
			if (!vector_push(&waiting, at))
				return false;
		while (waiting.count) {
			uint32_t at = waiting.items[--waiting.count];

			moved[at] = move(&from->all.items[at], to, moved, moved[at] != UNMOVED);
		}
	}
	map_for_each(entry, &from->aside)
		set_aside(to, moved[(uint32_t)entry->key], (uint32_t)(entry->key >> 32),
			  &entry->value);
	return !to->failed;
}

bool contexts_are_compact(const struct contexts *contexts)
{
	vector_for_each(context, &contexts->all)
		if (context_link(contexts->all.items[context->key.parent].key) == LINK_HOLE)
			return false;
	return true;
}

bool contexts_compact(struct contexts *contexts, const struct context_numbers *open,
		      struct context_numbers *moved, const struct progress_hook *progress)
{
	AUTO(contexts_deinit) struct contexts other;

	if (!contexts_init(&other, contexts->all.count) || contexts->failed ||
	    !vector_extend_to(moved, contexts->all.count))
		return false;
	other.recursion = contexts->recursion;
	vector_for_each(number, moved)
		*number = UNMOVED;
	vector_for_each(hole, open)
		moved->items[*hole] = UNMOVED_AND_OPEN;
	moved->items[ROOT_CONTEXT] = ROOT_CONTEXT;
	/* Nothing is looked up in the old tree any more. */
	map_index_deinit(&contexts->index);
	if (!move_all(contexts, &other, moved->items, progress))
		return false;

	struct contexts old = *contexts;

	*contexts = other;
	contexts->cpu_tasks = old.cpu_tasks;
	other = old;
	other.cpu_tasks = (struct cpu_task_numbers){ 0 };
	return true;
}
