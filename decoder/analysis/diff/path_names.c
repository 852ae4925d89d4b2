#include "decoder/analysis/diff/path_names.h"

#include "decoder/analysis/diff/names.h"

static bool is_in_both(const struct name_table *table, const char *name)
{
	const struct name_facts *facts = name ? name_table_find(table, name) : NULL;

	return facts && facts->runs[OLD] && facts->runs[NEW];
}

bool path_names_have_one_build(const struct path_names *names, const struct cost_function *function)
{
	return is_in_both(&names->builds, function->build_id);
}

/* What is shown for a function that has no name. NULL if memory ran out. */
static const char *name_by_binary(struct path_names *names, const struct cost_function *function,
				  const char *binary)
{
	struct arena *strings = names->strings;

	if (*binary == '[')
		return binary;
	return cost_function_is_unnamed(function) && path_names_have_one_build(names, function)
		       ? arena_printf(strings, "%s+%s", binary, function->symbol)
		       : arena_printf(strings, "[%s]", binary);
}

static struct name_facts *note_name(struct name_table *table, const char *name, unsigned side)
{
	struct name_facts *facts = name ? name_table_insert(table, name) : NULL;

	if (facts)
		facts->runs[side] = true;
	return facts;
}

static bool has_parameters(const struct cost_function *function)
{
	size_t length = strlen(function->symbol);

	return function->label && strncmp(function->label, function->symbol, length) == 0 &&
	       function->label[length] == '(';
}

/* A label has parameters only if its binary has overloads, so both sides must have such labels. */
static const char *overload_of(const struct path_names *names, const struct cost_function *function)
{
	return has_parameters(function) && is_in_both(&names->overloaded, function->symbol)
		       ? function->label
		       : function->symbol;
}

/* A binary that only one side has may have been renamed, so it is no part of the key. */
static bool number_name(struct path_names *names, unsigned side,
			const struct cost_function *function)
{
	struct arena *strings = names->strings;
	const char *binary = stable_binary_name(strings, function->dso), *symbol = function->symbol;
	bool has_name = !cost_function_is_unnamed(function) && !string_equal(symbol, "[unknown]");

	if (!binary || (!has_name && !(symbol = name_by_binary(names, function, binary))))
		return false;

	const char *name = has_name ? overload_of(names, function) : symbol;
	const char *key = has_name && is_in_both(&names->binaries, binary)
				  ? arena_printf(strings, "%s (%s)", name, binary)
				  : name;
	struct name_facts *facts = note_name(&names->table, key, side);

	if (!facts)
		return false;
	/* Every program begins so. */
	facts->symbol = string_equal(symbol, "_start") ? key : symbol;
	if (facts->symbol == function->symbol)
		shared_label_add(&facts->label, function);
	return vector_push(&names->of_function[side],
			   (uint32_t)(CONTAINER_OF(facts, struct name_table_entry, value) -
				      names->table.entries.items));
}

bool path_names_init(struct path_names *names, const struct event_costs *const costs[SIDE_COUNT],
		     struct arena *strings)
{
	*names = (struct path_names){ .strings = strings };
	for (unsigned side = 0; side < SIDE_COUNT; side++)
		vector_for_each(function, &costs[side]->functions)
			if (!note_name(&names->binaries,
				       stable_binary_name(names->strings, function->dso), side) ||
			    (has_parameters(function) &&
			     !note_name(&names->overloaded, function->symbol, side)) ||
			    (function->build_id &&
			     !note_name(&names->builds, function->build_id, side)))
				return false;
	for (unsigned side = 0; side < SIDE_COUNT; side++)
		vector_for_each(function, &costs[side]->functions)
			if (!number_name(names, side, function))
				return false;
	return true;
}

void path_names_deinit(struct path_names *names)
{
	name_table_deinit(&names->table);
	name_table_deinit(&names->binaries);
	name_table_deinit(&names->builds);
	name_table_deinit(&names->overloaded);
	vector_deinit(&names->of_function[OLD]);
	vector_deinit(&names->of_function[NEW]);
}
