/* From contexts that all tasks share to a sorted tree for each. */
#include "base/cleanup.h"
#include "base/huge_pages.h"
#include "decoder/analysis/calltree/leaves.h"
#include "decoder/analysis/calltree/parts.h"

DEFINE_U64_MAP(draft_numbers, uint32_t);

/* The first draft made of a context, which with one task is the only one. */
struct first_draft {
	uint32_t cpu_task, draft;
};

struct layout {
	struct call_tree *tree;
	const struct contexts *contexts;
	/* The nodes in no order, but each after its parent. Draft 0 is the parent of the roots. */
	VECTOR(struct call_node) drafts;
	VECTOR(struct first_draft) firsts; /* by context */
	struct draft_numbers others;	   /* by task << 32 | context */
	struct row_table verdicts;	   /* only to apply the filter */
	VECTOR(uint32_t) children;	   /* of all drafts, one family after another */
	VECTOR(uint32_t) families; /* where each draft's children start; one more ends them */
};

static void layout_deinit(struct layout *layout)
{
	vector_deinit(&layout->drafts);
	vector_deinit(&layout->firsts);
	draft_numbers_deinit(&layout->others);
	row_table_deinit(&layout->verdicts);
	vector_deinit(&layout->children);
	vector_deinit(&layout->families);
}

static uint32_t *draft_slot(struct layout *layout, uint32_t cpu_task, uint32_t context)
{
	struct first_draft *first = &layout->firsts.items[context];

	if (first->cpu_task == NO_CPU_TASK)
		first->cpu_task = cpu_task;
	if (first->cpu_task == cpu_task)
		return &first->draft;
	return draft_numbers_insert(&layout->others, (uint64_t)cpu_task << 32 | context);
}

static uint64_t site_of(const struct layout *layout, struct context_key key,
			const struct function *caller)
{
	return layout->tree->places ? context_site_bits(key) : context_site(key, caller);
}

/* 0 if memory ran out. It recurses no deeper than the tree is. */
static uint32_t draft_of(struct layout *layout, uint32_t cpu_task, uint32_t number)
{
	const struct context *context = &layout->contexts->all.items[number];
	const struct context_key *key = &context->key;
	uint32_t *slot = draft_slot(layout, cpu_task, number), parent = 0;

	if (!slot || *slot)
		return slot ? *slot : 0;
	if (number != ROOT_CONTEXT && !(parent = draft_of(layout, cpu_task, key->parent)))
		return 0;

	struct call_node draft = {
		.function = key->function,
		.site = site_of(layout, *key, layout->drafts.items[parent].function),
		.parent = parent,
		.cpu_task = cpu_task - 1,
		.depth = (uint16_t)context->depth,
		.link = (uint8_t)context_link(*key),
		.is_recursive = number < layout->contexts->are_recursive.count &&
				layout->contexts->are_recursive.items[number],
		.inferred = key->way & WAY_IS_GUESS ? UINT64_MAX : 0, /* all of its total */
	};

	if (layout->drafts.count == UINT32_MAX || !vector_push(&layout->drafts, draft) ||
	    !(slot = draft_slot(layout, cpu_task, number)))
		return 0;
	return *slot = (uint32_t)layout->drafts.count - 1;
}

/* A leaf of elapsed time also passes with the function that it lies under. */
static bool passes(struct layout *layout, const struct call_node *draft)
{
	return !layout->verdicts.filter ||
	       row_table_passes_in(&layout->verdicts, draft->function,
				   call_node_real(layout->drafts.items, draft)->function) ||
	       (layout->tree->weight == WEIGHT_ELAPSED && function_is_leaf(draft->function) &&
		passes(layout, &layout->drafts.items[draft->parent]));
}

static bool add_counts(struct layout *layout, uint32_t cpu_task, uint32_t context,
		       const struct context_counts *counts)
{
	if (cpu_task == NO_CPU_TASK)
		return true;
	if (progress_hook_is_cancelled(&layout->tree->progress))
		return false;

	uint32_t number = draft_of(layout, cpu_task, context);
	struct call_node *draft = &layout->drafts.items[number];

	draft->inferred = add_saturating(draft->inferred, counts->inferred);
	if (passes(layout, draft)) {
		draft->self.count = add_saturating(draft->self.count, counts->count);
		*(layout->tree->is_traced ? &draft->self.ticks : &draft->self.samples) +=
			counts->more;
		draft->calls += counts->calls;
		draft->entries += counts->calls + counts->other_entries;
	}
	return number && !layout->verdicts.failed;
}

static bool make_drafts(struct layout *layout)
{
	const struct contexts *contexts = layout->contexts;

	if (!vector_extend_to(&layout->firsts, contexts->all.count) ||
	    !vector_reserve_huge(&layout->drafts, contexts->all.count + 1) ||
	    !vector_append(&layout->drafts))
		return false;
	for (uint32_t i = 0; i < contexts->all.count; i++)
		if (!add_counts(layout, contexts->all.items[i].cpu_task, i,
				&contexts->all.items[i].counts))
			return false;
	map_for_each(entry, &contexts->aside)
		if (!add_counts(layout, (uint32_t)(entry->key >> 32), (uint32_t)entry->key,
				&entry->value))
			return false;
	map_for_each(entry, &contexts->cpu_tasks)
		if (!vector_push(&layout->tree->cpu_tasks, entry->key))
			return false;
	return true;
}

static bool has_cost(const struct call_node *node)
{
	return node->total.count || node->total.ticks || node->total.samples;
}

/* Sums up the costs, and lists the children that have any. `end` counts a draft's descendants. */
static bool gather_families(struct layout *layout)
{
	struct call_node *drafts = layout->drafts.items;
	uint32_t count = (uint32_t)layout->drafts.count;

	if (!vector_extend_to(&layout->families, count + 1) ||
	    !vector_extend_to(&layout->children, count))
		return false;

	uint32_t *families = layout->families.items;

	for (uint32_t i = count - 1; i; i--) {
		call_cost_add(&drafts[i].total, &drafts[i].self);
		if (!has_cost(&drafts[i]))
			continue;
		call_cost_add(&drafts[drafts[i].parent].total, &drafts[i].total);
		drafts[drafts[i].parent].end += drafts[i].end + 1;
		families[drafts[i].parent]++;
	}
	for (uint32_t i = 1; i <= count; i++)
		families[i] += families[i - 1];
	for (uint32_t i = count - 1; i; i--)
		if (has_cost(&drafts[i]))
			layout->children.items[--families[drafts[i].parent]] = i;
	return true;
}

/* Unlike in a row, stretches of unknown code are told apart. */
static struct row_key key_of(const struct layout *layout, const struct call_node *node,
			     const struct sort_order *order)
{
	struct row_key key = call_node_key(layout->tree, node, order);

	key.function = node->function;
	return key;
}

static int costliest_first(const void *left, const void *right, void *context)
{
	static const struct sort_order everything = {
		{ SORT_PID, SORT_TID, SORT_COMM, SORT_CPU, SORT_DSO, SORT_SYMBOL, SORT_SRCLINE }, 7
	};
	const struct layout *layout = context;
	const struct call_node *a = &layout->drafts.items[*(const uint32_t *)left];
	const struct call_node *b = &layout->drafts.items[*(const uint32_t *)right];

	if (call_tree_ranks_by_ticks(layout->tree) && a->total.ticks != b->total.ticks)
		return COMPARE(b->total.ticks, a->total.ticks);
	if (a->total.count != b->total.count)
		return COMPARE(b->total.count, a->total.count);

	struct row_key key_a = key_of(layout, a, &everything),
		       key_b = key_of(layout, b, &everything);
	int order = row_key_compare(&key_a, &key_b, &everything);

	if (order || a->link != b->link)
		return order ? order : COMPARE(a->link, b->link);
	return a->site != b->site ? COMPARE(a->site, b->site) : COMPARE(a->inferred, b->inferred);
}

/* Writes the descendants of a draft from index `next` on. */
static void place_children(struct layout *layout, uint32_t draft, uint32_t next)
{
	uint32_t *child = &layout->children.items[layout->families.items[draft]];
	uint32_t *end = &layout->children.items[layout->families.items[draft + 1]];
	uint32_t parent = next - 1;

	if (end - child > 1)
		qsort_r(child, (size_t)(end - child), sizeof(*child), costliest_first, layout);
	for (; child < end && !progress_hook_is_cancelled(&layout->tree->progress); child++) {
		struct call_node *node = &layout->tree->nodes.items[next];

		*node = layout->drafts.items[*child];
		node->parent = draft ? parent : next;
		node->end += next + 1;
		node->inferred = MIN(node->inferred, node->total.count);
		place_children(layout, *child, next + 1);
		next = node->end;
	}
}

bool call_tree_lay_out(struct call_tree *tree, struct contexts *contexts,
		       const struct filter *filter)
{
	AUTO(layout_deinit) struct layout layout = { tree, contexts, .verdicts.filter = filter };

	if (contexts->failed || !make_drafts(&layout))
		return false;
	contexts_deinit(contexts);
	vector_deinit(&tree->nodes);
	if (!gather_families(&layout) ||
	    !vector_reserve_huge(&tree->nodes, layout.drafts.items[0].end))
		return false;
	tree->nodes.count = layout.drafts.items[0].end;
	tree->total = layout.drafts.items[0].total;
	place_children(&layout, 0, 0);
	return !progress_hook_is_cancelled(&tree->progress);
}
