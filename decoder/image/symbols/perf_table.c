#include "decoder/image/symbols/perf_table.h"

enum { PAGE = 4096 };

struct perf_symbol {
	struct tree_node node;
	struct function function;
	uint8_t binding;
};

static struct perf_symbol *symbol_of(struct tree_node *node)
{
	return CONTAINER_OF(node, struct perf_symbol, node);
}

static struct function *function_of(struct tree_node *node)
{
	return &symbol_of(node)->function;
}

bool perf_table_add(struct perf_table *table, struct image *image, const struct symbols *symbols)
{
	struct perf_symbol *added = arena_alloc(&table->nodes, symbols->count + 1, sizeof(*added));

	if (!added)
		return false;
	vector_for_each(symbol, symbols) {
		struct tree_node *parent = NULL;
		enum tree_side side = TREE_LEFT;

		for (struct tree_node *node = table->tree.root; node; node = node->child[side]) {
			parent = node;
			side = symbol->start < function_of(node)->start ? TREE_LEFT : TREE_RIGHT;
		}
		function_init(&added->function, image, symbol);
		added->function.is_perfs = true;
		if (!symbol->has_size)
			added->function.end = symbol->start;
		added->binding = symbol->binding;
		tree_attach(&table->tree, parent, side, &added->node);
		added++;
	}
	return true;
}

static bool has_length(const struct function *function)
{
	return function->end != function->start;
}

static bool is_better(const struct perf_symbol *later, const struct perf_symbol *earlier)
{
	if (has_length(&later->function) != has_length(&earlier->function))
		return has_length(&later->function);
	return symbol_is_better_alias(
		&(struct symbol){ .name = later->function.linkage_name, .binding = later->binding },
		&(struct symbol){ .name = earlier->function.linkage_name,
				  .binding = earlier->binding });
}

void perf_table_settle(struct perf_table *table)
{
	struct tree_node *kept = NULL;

	for (struct tree_node *node = tree_first(&table->tree), *next; node; node = next) {
		struct function *function = function_of(node);

		next = tree_next(node);
		if (!has_length(function))
			function->end = next ? function_of(next)->start
					     : (function->start + 2 * PAGE - 1) / PAGE * PAGE;
		if (kept && function_of(kept)->start == function->start) {
			if (!is_better(symbol_of(node), symbol_of(kept))) {
				tree_remove(&table->tree, node);
				continue;
			}
			tree_remove(&table->tree, kept);
		}
		kept = node;
	}
}

struct perf_answer perf_table_find(const struct perf_table *table, uint64_t offset)
{
	uint64_t first = 0, last = UINT64_MAX; /* of the offsets that come this way */

	for (struct tree_node *node = table->tree.root; node;) {
		const struct function *function = function_of(node);
		uint64_t start = function->start;
		uint64_t top = function->end > start ? function->end - 1 : start;

		if (offset - start <= top - start)
			return (struct perf_answer){ function, MAX(first, start), MIN(last, top) };
		if (offset < start)
			last = MIN(last, start - 1);
		else
			first = MAX(first, top + 1);
		node = node->child[offset < start ? TREE_LEFT : TREE_RIGHT];
	}
	return (struct perf_answer){ NULL, first, last };
}

void perf_table_deinit(struct perf_table *table)
{
	arena_deinit(&table->nodes);
	table->tree.root = NULL;
}
