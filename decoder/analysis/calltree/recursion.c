#include "decoder/analysis/calltree/recursion.h"

#include "base/cleanup.h"
#include "decoder/analysis/calltree/parts.h"

struct call {
	const struct function *caller, *callee;
	uint64_t callers_site, site;
};

static uint64_t call_hash(struct call call)
{
	return hash_combine((uintptr_t)call.caller + call.callers_site,
			    (uintptr_t)call.callee + call.site);
}

static bool call_equal(struct call a, struct call b)
{
	return memcmp(&a, &b, sizeof(a)) == 0;
}

DEFINE_MAP(call_map, struct call, uint32_t, call_hash, call_equal);

/* A node that repeats none, on the path to the present one. */
struct open_node {
	uint32_t index;
	uint32_t barrier; /* no node before this can be repeated below it */
	uint32_t entry;	  /* of its call in `latest` */
	uint32_t hidden;  /* what that entry held before */
};

struct finder {
	struct call_map latest; /* the innermost open node of each call, or 0 */
	VECTOR(struct open_node) path;
};

static void finder_deinit(struct finder *finder)
{
	call_map_deinit(&finder->latest);
	vector_deinit(&finder->path);
}

/* The copies of an inlined function, like stretches of unknown code, need not call each other. */
static bool can_recur(const struct call_node *node)
{
	return node->function && node->function->kind != FUNCTION_UNKNOWN &&
	       !function_is_inlined(node->function);
}

static bool breaks_off(const struct call_node *node)
{
	return node->link == LINK_SIGNAL || node->link == LINK_INTERRUPT ||
	       node->link == LINK_SYSCALL;
}

bool call_tree_find_repeats(const struct call_tree *tree, enum repetition repetition,
			    struct context_numbers *firsts)
{
	AUTO(finder_deinit) struct finder finder = { 0 };
	const struct call_node *nodes = tree->nodes.items;

	if (!vector_extend_to(firsts, tree->nodes.count))
		return false;
	for (uint32_t i = 0; i < tree->nodes.count; i++) {
		const struct call_node *node = &nodes[i], *parent = &nodes[node->parent];
		struct call call = { .callee = node->function, .site = node->site };

		for (struct open_node *last;
		     finder.path.count && nodes[(last = vector_last(&finder.path))->index].end <= i;
		     finder.path.count--)
			finder.latest.entries.items[last->entry].value = last->hidden;

		uint32_t barrier = !finder.path.count || breaks_off(node)
					   ? i
					   : vector_last(&finder.path)->barrier;
		bool calls_itself =
			node->function == parent->function && node->site == parent->site;

		if (repetition == REPEATS_CALL) {
			call.caller = parent->function;
			call.callers_site = parent->site;
		}

		uint32_t *latest = call_map_insert(&finder.latest, call);

		if (!latest)
			return false;
		firsts->items[i] = !can_recur(node) || barrier == i ? i
				   : calls_itself		    ? firsts->items[node->parent]
				   : *latest && *latest >= barrier  ? *latest
								    : i;
		if (firsts->items[i] != i)
			continue;

		ptrdiff_t entry = CONTAINER_OF(latest, struct call_map_entry, value) -
				  finder.latest.entries.items;

		if (!vector_push(&finder.path,
				 (struct open_node){ i, barrier, (uint32_t)entry, *latest }))
			return false;
		*latest = i;
	}
	return true;
}

bool call_tree_fold_recursion(struct call_tree *tree)
{
	AUTO(context_numbers_deinit) struct context_numbers numbers = { 0 };
	AUTO(contexts_deinit) struct contexts contexts = { 0 };
	struct call_cost total = tree->total;

	if (!call_tree_find_repeats(tree, REPEATS_CALL, &numbers) || !contexts_init(&contexts, 0))
		return false;
	/* Each node's first gives way to its context. */
	for (uint32_t i = 0; i < tree->nodes.count; i++) {
		const struct call_node *node = &tree->nodes.items[i];
		uint32_t first = numbers.items[i], *context = &numbers.items[i];

		if (!node->depth) {
			*context = ROOT_CONTEXT;
			continue;
		}
		*context =
			first != i
				? numbers.items[first]
				: contexts_get(&contexts,
					       (struct context_key){
						       node->function, numbers.items[node->parent],
						       context_way(node->link, node->site) });

		struct context_counts *counts =
			contexts_counts(&contexts, *context, node->cpu_task + 1);

		context_counts_add_cost(counts, &node->self);
		context_counts_add_entries(counts, node);
		if (first != i)
			contexts_mark_recursive(&contexts, *context);
		/* The totals of nested calls overlap, so they cannot be added. */
		counts->inferred = first != i ? MAX(counts->inferred, node->inferred)
					      : add_saturating(counts->inferred, node->inferred);
	}

	bool succeeded = call_tree_lay_out(tree, &contexts, NULL);

	tree->total = total;
	return succeeded;
}
