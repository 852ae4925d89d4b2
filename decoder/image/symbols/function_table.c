#include "decoder/image/symbols/function_table.h"

#include <fnmatch.h>

#include "base/cleanup.h"
#include "base/huge_pages.h"

enum { LOOK_AHEAD = 32 };

/* Walks the symbols by start. Where they nest, the innermost has the place. */
struct tiler {
	struct function_table *table;
	struct image *image;
	bool has_doubts;
	struct symbols open;  /* those that have begun, the innermost last */
	uint64_t done;	      /* the offset up to which the table is complete */
	uint64_t named_until; /* the furthest end of a symbol with a name and a size */
};

void function_init(struct function *function, struct image *image, const struct symbol *symbol)
{
	*function = (struct function){
		.start = symbol->start,
		.end = symbol->end,
		.entry = symbol->start,
		.image = image,
		.kind = symbol->kind == SYMBOL_UNNAMED ? FUNCTION_UNNAMED
			: symbol->kind == SYMBOL_PLT   ? FUNCTION_PLT
						       : FUNCTION_SYMBOL,
		.is_global = symbol->binding == BINDING_GLOBAL,
		.linkage_name = symbol->name,
	};
}

/* Pieces with one entry count as one function, so the doubted piece must not share it. */
static void end_where_doubt_changes(struct function *function)
{
	uint64_t until;

	function->is_uncertain = image_is_uncertain_at(function->image, function->start, &until);
	function->end = MIN(function->end, until);
	if (function->is_uncertain !=
	    image_is_uncertain_at(function->image, function->entry, &until))
		function->entry = function->start;
}

static bool tile_until(struct tiler *tiler, uint64_t offset)
{
	while (tiler->done < offset) {
		struct function *function = vector_append(&tiler->table->functions);

		if (!function)
			return false;
		while (tiler->open.count && vector_last(&tiler->open)->end <= tiler->done)
			tiler->open.count--;
		if (tiler->open.count)
			function_init(function, tiler->image, vector_last(&tiler->open));
		else
			*function = (struct function){ .end = offset,
						       .entry = tiler->done,
						       .image = tiler->image };
		function->start = tiler->done;
		function->end = MIN(function->end, offset);
		if (tiler->has_doubts && function->linkage_name)
			end_where_doubt_changes(function);
		tiler->done = function->end;
	}
	return true;
}

/* Such a name is that of a section or a table, and lands on whichever function comes first. */
static NO_INLINE bool is_section_mark(const struct symbol *symbol)
{
	static const char *const marks[] = {
		"_text",	 "_[se]text",	    "_[se]inittext", "__start_*",
		"__stop_*",	 "__*_text_start",  "__*_text_end",  "__*_thunk_start",
		"__*_thunk_end", "__*_thunk_array",
	};
	const char *name = symbol->name;

	/* Matching is slow, and a kernel has thousands of aliases. */
	if (!name || name[0] != '_' ||
	    !(strstr(name, "text") || strstr(name, "thunk") || strstr(name, "__st")))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(marks); i++)
		if (fnmatch(marks[i], name, 0) == 0)
			return true;
	return false;
}

static int rank(const struct symbol *symbol)
{
	if (symbol->kind == SYMBOL_UNNAMED)
		return 0;
	return symbol->kind == SYMBOL_PLT		      ? 2
	       : !symbol->has_size && is_section_mark(symbol) ? 1
							      : 3;
}

/*
 * One symbol for the `count` that start at one offset. perf stretches a symbol with no size to the
 * next one, so of several aliases only the last gets a length, and having one counts first.
 */
static struct symbol merge_aliases(const struct symbol *symbols, const uint32_t *aliases,
				   size_t count)
{
	struct symbol best = symbols[aliases[0]];
	bool best_has_length = best.has_size;
	uint64_t sized_end = 0;

	for (size_t i = 1; i < count; i++) {
		const struct symbol *alias = &symbols[aliases[i]];
		bool is_last = i + 1 == count || rank(&symbols[aliases[i + 1]]) < rank(alias);
		bool has_length = alias->has_size || is_last;

		if (rank(alias) < rank(&best) || !alias->name)
			continue;
		if (best.has_size && rank(alias) == rank(&best))
			sized_end = best.end;
		if (rank(alias) > rank(&best) || alias->kind == SYMBOL_GENERATED ||
		    (has_length != best_has_length ? has_length
						   : symbol_is_better_alias(alias, &best))) {
			best = *alias;
			best_has_length = has_length;
		}
	}
	if (!best.has_size && sized_end) {
		best.has_size = true;
		best.end = sized_end;
	}
	return best;
}

static bool add_symbol(struct tiler *tiler, struct symbol symbol, enum table_subject subject)
{
	bool is_inside = symbol.start < tiler->named_until;

	if (is_inside &&
	    (symbol.kind == SYMBOL_UNNAMED || (symbol.kind == SYMBOL_LABEL && !symbol.has_size)))
		return true;
	if (tiler->open.count && !vector_last(&tiler->open)->has_size)
		vector_last(&tiler->open)->end = MIN(vector_last(&tiler->open)->end, symbol.start);
	if ((symbol.kind == SYMBOL_VARIABLE) != (subject == TABLE_OF_VARIABLES) ||
	    symbol.end <= symbol.start)
		return true;
	if (is_inside && !symbol.has_size)
		symbol.end = MIN(symbol.end, tiler->named_until);
	if (symbol.has_size && symbol.name)
		tiler->named_until = MAX(tiler->named_until, symbol.end);
	return tile_until(tiler, symbol.start) && vector_push(&tiler->open, symbol);
}

static bool tile(struct tiler *tiler, const struct symbols *symbols, enum table_subject subject)
{
	AUTO_FREE uint32_t *order = symbols_order(symbols);
	const struct symbol *all = symbols->items;

	/* Each may bring a gap. Growing would copy, and pages that stay untouched cost nothing. */
	if (!order || !vector_reserve_huge(&tiler->table->functions, 2 * symbols->count + 1))
		return false;
	for (size_t first = 0, next = 0; first < symbols->count; first = next) {
		__builtin_prefetch(&all[order[MIN(first + LOOK_AHEAD, symbols->count - 1)]]);
		while (next < symbols->count && all[order[next]].start == all[order[first]].start)
			next++;
		if (!add_symbol(tiler, merge_aliases(all, order + first, next - first), subject))
			return false;
	}
	return tile_until(tiler, UINT64_MAX);
}

static bool build_guide(struct function_table *table)
{
	const struct function *functions = table->functions.items;
	size_t last = table->functions.count - 1;

	table->base = MIN(functions[0].end, functions[last].start);

	uint64_t span = functions[last].start - table->base;

	while (table->shift < 63 && span >> table->shift > last / 2)
		table->shift++;
	for (uint64_t step = 0, index = 0; step <= span >> table->shift; step++) {
		while (index < last && functions[index].end <= table->base + (step << table->shift))
			index++;
		if (!vector_push(&table->guide, (uint32_t)index))
			return false;
	}
	return vector_push(&table->guide, (uint32_t)last);
}

bool function_table_init(struct function_table *table, struct image *image,
			 const struct symbols *symbols, enum table_subject subject)
{
	struct tiler tiler = { .table = table,
			       .image = image,
			       .has_doubts = image_origin(image)->mismatch };

	*table = (struct function_table){ 0 };

	bool ok = tile(&tiler, symbols, subject) && build_guide(table);

	vector_deinit(&tiler.open);
	if (!ok)
		function_table_deinit(table);
	return ok;
}

void function_table_deinit(struct function_table *table)
{
	vector_deinit(&table->functions);
	vector_deinit(&table->guide);
}

const struct function *function_table_find(const struct function_table *table, uint64_t offset)
{
	if (!table->functions.count || offset < table->base)
		return table->functions.items;

	uint64_t step = MIN((offset - table->base) >> table->shift, table->guide.count - 2);
	const struct function *first = &table->functions.items[table->guide.items[step]];
	size_t count = table->guide.items[step + 1] - table->guide.items[step];

	return first + PARTITION_POINT(i, count, first[i].end <= offset);
}
