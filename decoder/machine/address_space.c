#include "decoder/machine/spaces.h"

struct version {
	uint64_t since;
	uint32_t tree;
};

/*
 * Unmapping leaves a mapping without an image in the tree. So an address never goes back to what it
 * had before, and its history can be bisected.
 */
struct address_space {
	struct spaces *spaces;
	VECTOR(struct version) versions;
	VECTOR(uint64_t) code_changes;
	uint32_t first_tree; /* before any version */
	size_t first_node;   /* older nodes were inherited, with everything under them */
	const struct address_space *before_exec;
	int32_t pid;
	bool timed_out;
	bool has_jit_code; /* that it loaded itself */
};

/* How many versions have begun by `time`. */
static size_t versions_by(const struct address_space *space, uint64_t time)
{
	size_t count = space->versions.count;

	if (!count || space->versions.items[count - 1].since <= time)
		return count;
	return PARTITION_POINT(i, count, space->versions.items[i].since <= time);
}

static uint32_t tree_after(const struct address_space *space, size_t versions)
{
	return versions ? space->versions.items[versions - 1].tree : space->first_tree;
}

static uint32_t latest_tree(const struct address_space *space)
{
	return tree_after(space, space->versions.count);
}

static struct mapping *holder_after(const struct address_space *space, size_t versions,
				    uint64_t address)
{
	return map_tree_find(&space->spaces->forest, tree_after(space, versions), address);
}

const struct mapping *address_space_find(const struct address_space *space, uint64_t address,
					 uint64_t time)
{
	const struct mapping *found = holder_after(space, versions_by(space, time), address);

	return found && found->image ? found : NULL;
}

/* Whether both are the same mapping or pieces of it, or both are nothing. */
static bool same_origin(const struct mapping *a, const struct mapping *b)
{
	if (!a || !b)
		return a == b;
	return a->image == b->image && a->number == b->number;
}

const struct mapping *address_space_find_later(const struct address_space *space, uint64_t address,
					       uint64_t time)
{
	size_t versions = versions_by(space, time);
	const struct mapping *holder = holder_after(space, versions, address);

	do {
		versions += PARTITION_POINT(
			i, space->versions.count + 1 - versions,
			same_origin(holder_after(space, versions + i, address), holder));
		if (versions > space->versions.count)
			return NULL;
		holder = holder_after(space, versions, address);
	} while (!holder->image);
	return holder;
}

static size_t code_changes_by(const struct address_space *space, uint64_t time)
{
	return PARTITION_POINT(i, space->code_changes.count, space->code_changes.items[i] <= time);
}

uint64_t address_space_next_change(const struct address_space *space, uint64_t time)
{
	size_t past = code_changes_by(space, time);

	return past < space->code_changes.count ? space->code_changes.items[past] : END_OF_TIME;
}

uint64_t address_space_last_change(const struct address_space *space, uint64_t time)
{
	size_t past = code_changes_by(space, time);

	return past ? space->code_changes.items[past - 1] : 0;
}

const struct address_space *address_space_before_exec(const struct address_space *space)
{
	return space->before_exec;
}

bool address_space_timed_out(const struct address_space *space)
{
	return space->timed_out;
}

void address_space_note_timeout(struct address_space *space)
{
	space->timed_out = true;
}

struct address_space *spaces_add(struct spaces *spaces, int32_t pid,
				 const struct address_space *inherited,
				 const struct address_space *before_exec)
{
	struct address_space *space = ARENA_NEW(&spaces->arena, struct address_space);

	if (!space || !vector_push(&spaces->all, space))
		return NULL;
	map_forest_freeze(&spaces->forest);
	*space = (struct address_space){
		.spaces = spaces,
		.first_tree = inherited ? latest_tree(inherited) : EMPTY_TREE,
		.first_node = spaces->forest.nodes.count,
		.before_exec = before_exec,
		.pid = pid,
		.timed_out = inherited && inherited->timed_out,
	};
	return space;
}

void spaces_deinit(struct spaces *spaces)
{
	vector_for_each(space, &spaces->all) {
		vector_deinit(&(*space)->versions);
		vector_deinit(&(*space)->code_changes);
	}
	vector_deinit(&spaces->all);
	vector_deinit(&spaces->mappings);
	vector_deinit(&spaces->forest.nodes);
	arena_deinit(&spaces->arena);
}

bool address_space_touch(struct address_space *space, uint64_t time)
{
	if (space->code_changes.count && *vector_last(&space->code_changes) == time)
		return true;
	return vector_push(&space->code_changes, time);
}

/* Changes at one time share a version, and its nodes too unless another space came between. */
static struct version *open_version(struct address_space *space, uint64_t time)
{
	bool is_open = space->versions.count && vector_last(&space->versions)->since == time;
	struct version version = { time, latest_tree(space) };

	if (!is_open || space->spaces->last_changed != space)
		map_forest_freeze(&space->spaces->forest);
	space->spaces->last_changed = space;
	if (!is_open && !vector_push(&space->versions, version))
		return NULL;
	return vector_last(&space->versions);
}

/*
 * Ends the mappings in `tree`, and says whether any may be code. What was inherited is not visited,
 * or every child that dropped its parent's mappings would pay for all of them.
 */
static bool retire(struct address_space *space, uint32_t tree, uint64_t time)
{
	if (tree == EMPTY_TREE || tree < space->first_node)
		return tree != EMPTY_TREE;

	struct map_node node = space->spaces->forest.nodes.items[tree];
	bool code_on_left = retire(space, node.left, time);
	bool code_on_right = retire(space, node.right, time);

	if (node.mapping->space == space)
		node.mapping->died = time;
	return code_on_left || code_on_right || node.mapping->executable;
}

/* Extends `*tree` by a new mapping: the part of `whole` from `start` up to `end`. */
static struct mapping *append_part(struct address_space *space, uint32_t *tree,
				   const struct mapping *whole, uint64_t start, uint64_t end,
				   uint64_t time)
{
	struct map_forest *forest = &space->spaces->forest;
	struct mapping *part = arena_copy(&space->spaces->arena, whole, sizeof(*whole));

	if (!part)
		return NULL;
	part->start = start;
	part->end = end;
	part->pgoff = mapping_offset_of(whole, start);
	part->space = space;
	part->born = time;
	part->died = END_OF_TIME;
	*tree = map_tree_join(forest, *tree, map_tree_of(forest, part));
	return part;
}

/* Puts a copy of `wanted` in the place of whatever it overlaps, and returns the copy. */
static struct mapping *replace(struct address_space *space, const struct mapping *wanted)
{
	struct map_forest *forest = &space->spaces->forest;
	uint64_t start = wanted->start, end = wanted->end, time = wanted->born;
	struct version *version = open_version(space, time);

	if (!version)
		return NULL;

	const struct mapping *first = map_tree_find(forest, version->tree, start);
	const struct mapping *last = map_tree_find(forest, version->tree, end - 1);
	struct map_halves below =
		map_tree_split(forest, version->tree, first ? first->start : start);
	struct map_halves above = map_tree_split(forest, below.high, end);
	bool code_changes = retire(space, above.low, time) || wanted->executable;
	uint32_t tree = below.low;

	if (first && first->start < start &&
	    !append_part(space, &tree, first, first->start, start, time))
		return NULL;

	struct mapping *added = append_part(space, &tree, wanted, start, end, time);

	if (last && last->end > end && !append_part(space, &tree, last, end, last->end, time))
		return NULL;
	version->tree = map_tree_join(forest, tree, above.high);
	if (forest->failed || (code_changes && !address_space_touch(space, time)))
		return NULL;
	return added;
}

/* Maps what lies between `start` and `end`, if anything does. */
static bool map_part(struct address_space *space, struct mapping mapping, uint64_t start,
		     uint64_t end)
{
	if (start >= end)
		return true;
	mapping.pgoff = mapping_offset_of(&mapping, start);
	mapping.start = start;
	mapping.end = end;
	mapping.number = (uint32_t)space->spaces->mappings.count;

	const struct mapping *added = replace(space, &mapping);

	return added && vector_push(&space->spaces->mappings, added);
}

static bool is_jit_code(const struct mapping *mapping)
{
	return mapping->image && image_kind(mapping->image) == IMAGE_JITDUMP;
}

/*
 * The kernel announces a whole anonymous region again whenever it grows or changes its protection.
 * That must not displace the code loaded into it, so only the ends beyond that code are mapped.
 */
static bool map_around_jit_code(struct address_space *space, struct mapping region)
{
	const struct map_forest *forest = &space->spaces->forest;
	uint32_t tree = latest_tree(space);
	const struct mapping *first = map_tree_at_or_above(forest, tree, region.start);
	const struct mapping *last = map_tree_at_or_below(forest, tree, region.end - 1);

	while (first && first->start < region.end && !is_jit_code(first))
		first = map_tree_at_or_above(forest, tree, first->end);
	if (!first || first->start >= region.end)
		return map_part(space, region, region.start, region.end);
	while (!is_jit_code(last))
		last = map_tree_at_or_below(forest, tree, last->start - 1);
	return map_part(space, region, region.start, first->start) &&
	       map_part(space, region, last->end, region.end);
}

bool address_space_map(struct address_space *space, struct mapping mapping)
{
	if (mapping.start >= mapping.end)
		return true;
	if (space->has_jit_code && image_kind(mapping.image) == IMAGE_ANONYMOUS)
		return map_around_jit_code(space, mapping);
	space->has_jit_code |= is_jit_code(&mapping);
	return map_part(space, mapping, mapping.start, mapping.end);
}

bool address_space_remap_generated(struct address_space *space, struct image *image, uint64_t time)
{
	const struct map_forest *forest = &space->spaces->forest;

	for (const struct mapping *old = map_tree_at_or_above(forest, latest_tree(space), 0); old;
	     old = map_tree_at_or_above(forest, latest_tree(space), old->end)) {
		struct mapping own = *old;

		own.image = image;
		own.born = time;
		if (old->image && old->executable && image_kind(old->image) == IMAGE_ANONYMOUS &&
		    !map_part(space, own, own.start, own.end))
			return false;
	}
	return true;
}

bool address_space_unmap(struct address_space *space, uint64_t start, uint64_t end, uint64_t time)
{
	/* The count of mappings tells this hole from an earlier one at the same place. */
	struct mapping hole = {
		.start = start,
		.end = end,
		.born = time,
		.number = (uint32_t)space->spaces->mappings.count,
	};

	return start >= end || replace(space, &hole);
}
