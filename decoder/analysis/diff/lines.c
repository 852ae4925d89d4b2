#include "decoder/analysis/diff/lines.h"

#include "base/cleanup.h"
#include "decoder/analysis/code/profile.h"
#include "decoder/image/dwarf/own_functions.h"

/* Of one side of a change, the costliest so many are paired. */
enum { MOST_LINES = 256 };

struct line_cost {
	const struct source_frame *frame;
	bool is_inlined; /* in the function of the change */
	uint64_t cost;
};

struct line_costs {
	VECTOR_OF(struct line_cost);
};

DEFINE_U64_MAP(function_set, bool);

struct change_lines {
	struct diff_change *change; /* NULL if it was too small to be listed */
	struct line_costs lines[SIDE_COUNT];
	/* Whose own code it is. More than one if some were inlined, or are parts. */
	struct function_set code[SIDE_COUNT];
};

struct line_finder {
	const struct changes *changes;
	const struct call_paths *paths;
	VECTOR(struct change_lines) by_number;
	struct own_functions own;
};

static void line_finder_deinit(struct line_finder *finder)
{
	vector_for_each(each, &finder->by_number)
		for (unsigned side = 0; side < SIDE_COUNT; side++) {
			vector_deinit(&each->lines[side]);
			function_set_deinit(&each->code[side]);
		}
	vector_deinit(&finder->by_number);
	own_functions_deinit(&finder->own);
}

/* Takes the innermost line in the program's own sources, or else the outermost. */
static bool add_line(struct line_costs *lines, const struct query *query,
		     const struct function *function, uint64_t offset, uint64_t cost)
{
	struct source_location source = image_source_at(function->image, offset);
	size_t at = 0;

	while (at + 1 < source.count &&
	       !(source.frames[at].line &&
		 source_is_own(&query->filter->own, function->image, source.frames[at].file)))
		at++;
	if (!source.count || !source.frames[at].file || !source.frames[at].line)
		return true;
	if (lines->count && vector_last(lines)->frame == &source.frames[at]) {
		vector_last(lines)->cost += cost;
		return true;
	}
	return vector_push(lines,
			   (struct line_cost){ &source.frames[at], at + 1 < source.count, cost });
}

static struct change_lines *lines_of(const struct line_finder *finder, uint32_t path,
				     enum change_aspect aspect)
{
	uint32_t number = finder->changes->of_path.items[path].numbers[aspect];

	return number < finder->by_number.count && finder->by_number.items[number].change
		       ? &finder->by_number.items[number]
		       : NULL;
}

static uint64_t total_of(const struct event_costs *costs, uint32_t top)
{
	uint64_t total = 0;

	for (uint32_t at = top; at < costs->nodes.items[top].end; at++)
		total += costs->nodes.items[at].self;
	return total;
}

/* A library's function that only the other side has inlined stands at the line that calls it. */
static bool stands_at_its_call(struct line_finder *finder, unsigned side, uint32_t at)
{
	const struct event_costs *costs = finder->paths->costs[side];
	const uint32_t *paths = finder->paths->of_node[side].items;
	uint32_t parent = costs->nodes.items[at].parent;

	return parent != NO_NODE && paths[parent] == paths[at] &&
	       cost_node_function(costs, parent)->code != cost_node_function(costs, at)->code &&
	       !own_functions_has(&finder->own, cost_node_function(costs, at)->code);
}

/* For a node that has a parent. */
static bool add_call(struct line_finder *finder, struct line_costs *lines, unsigned side,
		     uint32_t at, uint64_t cost)
{
	const struct event_costs *costs = finder->paths->costs[side];
	const struct cost_node *nodes = costs->nodes.items;

	while (stands_at_its_call(finder, side, nodes[at].parent))
		at = nodes[at].parent;

	const struct function *caller = cost_node_function(costs, nodes[at].parent)->code;

	return !caller || !nodes[at].site ||
	       add_line(lines, costs->query, caller, nodes[at].site, cost);
}

/* Adds the lines of calls, and notes whose own code is wanted. */
static bool visit_node(struct line_finder *finder, unsigned side, uint32_t at)
{
	const struct event_costs *costs = finder->paths->costs[side];
	const struct cost_node *node = &costs->nodes.items[at];
	const struct function *code = cost_node_function(costs, at)->code;
	const uint32_t *paths = finder->paths->of_node[side].items;
	struct change_lines *own = lines_of(finder, paths[at], OF_OWN_CODE);

	if (own && stands_at_its_call(finder, side, at))
		return add_call(finder, &own->lines[side], side, at, node->self);
	if (own && code && !function_set_insert(&own->code[side], (uintptr_t)code))
		return false;
	if (node->parent == NO_NODE || paths[at] == paths[node->parent] ||
	    finder->paths->nodes.items[paths[at]].parent == ROOT_PATH)
		return true;
	for (enum change_aspect aspect = OF_CALLS; aspect <= OF_CALL_COST; aspect++) {
		struct change_lines *call = lines_of(finder, paths[at], aspect);

		if (call && !add_call(finder, &call->lines[side], side, at, total_of(costs, at)))
			return false;
	}
	return true;
}

static bool add_own_lines(struct line_costs *lines, const struct event_costs *costs,
			  const struct code_profile *profile, const struct function *function)
{
	const size_t *number = image_index_find(&profile->index, (uintptr_t)function->image);
	const struct image_profile *code = number ? &profile->images.items[*number - 1] : NULL;

	if (!code)
		return true;
	for (size_t i = FIRST_AT(&code->blocks, offset, function->start);
	     costs->is_traced && i < code->blocks.count &&
	     code->blocks.items[i].offset < function->end;
	     i++) {
		const struct code_block *block = &code->blocks.items[i];
		uint64_t offset = block->offset;

		for (unsigned insn = 0; insn < block->block->insn_count;
		     offset += block_insn_length(block->info, insn++))
			if (!add_line(lines, costs->query, function, offset, block->count))
				return false;
	}
	for (size_t i = FIRST_AT(&code->hits, offset, function->start);
	     i < code->hits.count && code->hits.items[i].offset < function->end; i++) {
		const struct code_hit *hit = &code->hits.items[i];

		if (string_equal(profile->events.items[hit->event].event->name, costs->name) &&
		    !add_line(lines, costs->query, function, hit->offset, hit->period))
			return false;
	}
	return true;
}

static bool has_lines(const struct function_set *code)
{
	map_for_each(entry, code) {
		const struct function *function = (const struct function *)(uintptr_t)entry->key;

		if (image_source_at(function->image, function->entry).count)
			return true;
	}
	return false;
}

static bool gather_lines(struct line_finder *finder, unsigned side, struct error *err)
{
	const struct event_costs *costs = finder->paths->costs[side];
	AUTO(code_profile_deinit) struct code_profile profile = { 0 };
	struct filter filter = *costs->query->filter;
	struct query query = *costs->query;

	/* A change can lie in what a selected function calls. */
	filter.dsos = filter.symbols = (struct name_set){ 0 };
	filter.matcher = NULL;
	query.filter = &filter;
	finder->own.sources = &costs->query->filter->own;
	for (uint32_t at = 0; at < costs->nodes.count; at++)
		if (!visit_node(finder, side, at))
			return error_no_memory(err);
	vector_for_each(each, &finder->by_number) {
		if (!has_lines(&each->code[side]))
			continue;
		if (!profile.quality.query &&
		    !code_profile_init(&profile, &query, (struct code_options){ 0 }, err))
			return false;
		map_for_each(entry, &each->code[side])
			if (!add_own_lines(&each->lines[side], costs, &profile,
					   (const struct function *)(uintptr_t)entry->key))
				return error_no_memory(err);
	}
	return true;
}

static int compare_functions(const struct line_cost *a, const struct line_cost *b)
{
	return strcmp(a->frame->function ?: "", b->frame->function ?: "");
}

static int in_source_order(const void *left, const void *right)
{
	const struct line_cost *a = left, *b = right;

	return compare_functions(a, b) ?:
	       COMPARE(a->frame->line, b->frame->line) ?: strcmp(a->frame->file, b->frame->file);
}

static int costliest_first(const void *left, const void *right)
{
	const struct line_cost *a = left, *b = right;

	return COMPARE(b->cost, a->cost) ?: in_source_order(a, b);
}

static void sum_by_line(struct line_costs *lines)
{
	size_t kept = 0;

	vector_sort(lines, in_source_order);
	vector_for_each(line, lines)
		if (kept && !in_source_order(line, &lines->items[kept - 1]))
			lines->items[kept - 1].cost += line->cost;
		else
			lines->items[kept++] = *line;
	lines->count = kept;
	vector_sort(lines, costliest_first);
	lines->count = MIN(kept, MOST_LINES);
	vector_sort(lines, in_source_order);
}

/* Of the pairings that keep both orders, the best has the most cost in common. */
struct pairing {
	double common;
	double excess;		      /* the most that a line has over its partner */
	const struct line_cost *line; /* that one */
};

static struct pairing extend(struct pairing pairing, const struct line_cost *line, double common)
{
	pairing.common += common;
	if ((double)line->cost - common > pairing.excess)
		return (struct pairing){ pairing.common, (double)line->cost - common, line };
	return pairing;
}

/* `scale` is what the costs of `others` would have been multiplied by without the change. */
static const struct line_cost *find_excess(const struct line_costs *lines,
					   const struct line_costs *others, double scale)
{
	/* For the lines so far, and so many of the others. */
	struct pairing best[MOST_LINES + 1] = { 0 };

	vector_for_each(line, lines) {
		struct pairing without_both = best[0];

		best[0] = extend(best[0], line, 0);
		for (size_t i = 1; i <= others->count; i++) {
			const struct line_cost *other = &others->items[i - 1];
			double common = MIN((double)line->cost, (double)other->cost * scale);
			struct pairing paired = extend(without_both, line,
						       compare_functions(line, other) ? 0 : common);

			without_both = best[i];
			best[i] = extend(best[i], line, 0);
			if (best[i - 1].common > best[i].common)
				best[i] = best[i - 1];
			if (paired.common > best[i].common)
				best[i] = paired;
		}
	}
	return best[others->count].line;
}

static const struct line_cost *choose_line(const struct change_lines *found, unsigned side)
{
	const struct diff_change *change = found->change;
	const struct line_costs *lines = &found->lines[side], *others = &found->lines[!side];
	bool is_per_call =
		change->kind >= CHANGE_DEARER_CALLS && change->calls[OLD] && change->calls[NEW];
	double scale = is_per_call ? (double)change->calls[side] / (double)change->calls[!side] : 1;

	if (lines->count == 1)
		return lines->items;

	const struct line_cost *line = find_excess(lines, others, scale);

	/* With nothing to pair it with, a line has surely grown if it outweighs all there was. */
	return line && (others->count ||
			(double)line->cost > (double)change->cost.count[!side] * scale)
		       ? line
		       : NULL;
}

static void set_line(struct change_lines *found)
{
	struct diff_change *change = found->change;
	unsigned side = change->amount < 0 ? OLD : NEW;

	sum_by_line(&found->lines[OLD]);
	sum_by_line(&found->lines[NEW]);
	/* A call that is still made from one line is best shown where that is now. */
	if (change->callee && found->lines[NEW].count == 1 && found->lines[OLD].count <= 1)
		side = NEW;

	const struct line_cost *line = choose_line(found, side);

	if (!line)
		return;
	change->line = line->frame;
	change->is_old_line = side == OLD;
	change->inlined = line->is_inlined ? line->frame->function : NULL;
}

bool changes_find_lines(struct changes *changes, const struct call_paths *paths, struct error *err)
{
	AUTO(line_finder_deinit) struct line_finder finder = { changes, paths };

	vector_for_each(change, changes) {
		if (change_is_move(change))
			break;
		if (!vector_extend_to(&finder.by_number, (size_t)change->number + 1))
			return error_no_memory(err);
		finder.by_number.items[change->number].change = change;
	}
	for (unsigned side = 0; side < SIDE_COUNT && finder.by_number.count; side++)
		if (paths->costs[side]->query && !gather_lines(&finder, side, err))
			return false;
	vector_for_each(found, &finder.by_number)
		if (found->change)
			set_line(found);
	return true;
}
