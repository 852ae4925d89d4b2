/*
 * The loop that follows the steps of partial trees.
 *
 * Which step is the next to leave its function cannot be predicted, so each batch is first sifted
 * without a branch, by the tags alone. The second pass follows plain calls and returns itself, and
 * hands all else to the rules. Marks are too frequent to end a batch, and are woven into that pass.
 */
#include "decoder/stacks/partial_tree_finder.h"

enum { STEPS_PER_BATCH = 1024 };

/*
 * A turn is a step that may leave its function. It is kept as its index in the batch, times this,
 * plus the instructions in the tags before it.
 */
enum { TURN_STEP = 1 << 16 };

_Static_assert(STEPS_PER_BATCH << STEP_COUNT_BITS <= TURN_STEP, "the instructions of a batch fit");

struct batch {
	const struct path *path;
	const uint32_t *steps;
	uint32_t first; /* the index of steps[0] in the path */
	unsigned count;
	uint32_t turns[STEPS_PER_BATCH + 1]; /* the last is the end of the batch */
	unsigned counted; /* how many of the tagged instructions a node has been given */
	/* For counting by block: the node that a step has come to, plus 1; 0 if it is the same. */
	uint32_t nodes[STEPS_PER_BATCH + 1];
	unsigned listed; /* so many steps have been */
};

static const struct block_fact *fact_of_step(struct partial_tree_finder *finder, uint32_t step)
{
	return block_fact_of(&finder->facts, step_block(step_itself(step)));
}

static void find_turns(struct batch *batch)
{
	const uint32_t *steps = batch->steps;
	size_t count = batch->count, found = 0;
	uint32_t turn = 0;

#pragma GCC unroll 8
	for (size_t i = 0; i < count; i++) {
		uint32_t step = steps[i];

		batch->turns[found] = turn;
		found += step < step_tagged(0, STEP_STAYS, 0);
		turn += TURN_STEP + step_instructions(step);
	}
	batch->turns[found] = turn;
	batch->counted = batch->listed = 0;
}

/* The instructions in the tags up to the end of step `at`, which is `turn` or lies before it. */
static unsigned instructions_through(const struct batch *batch, unsigned at, uint32_t turn)
{
	unsigned instructions = turn % TURN_STEP + step_instructions(batch->steps[at]);

	for (; at < turn / TURN_STEP; at++)
		instructions -= step_instructions(batch->steps[at]);
	return instructions;
}

static ALWAYS_INLINE void count_up(struct batch *batch, struct partial_node *node,
				   unsigned instructions)
{
	node->count += instructions - batch->counted;
	batch->counted = instructions;
}

/* Up to the end of step `at`. Where calls lie cannot be predicted, so this has no branch on it. */
static void count_blocks(struct partial_tree_finder *finder, struct batch *batch, unsigned at)
{
	uint32_t node = 0;

	for (unsigned i = batch->listed; i <= at; i++) {
		node = (node & -(uint32_t)!batch->nodes[i]) | batch->nodes[i];
		batch->nodes[i] = 0;
		if (finder->nodes[node - 1].by_block)
			finder_block(finder, node - 1, step_block(step_itself(batch->steps[i])))
				->runs++;
	}
	batch->listed = at + 1;
}

/* For a step that no mark follows. */
static ALWAYS_INLINE bool stays_inside(const struct block_fact *from, uint32_t step,
				       const struct block_fact *to)
{
	return block_fact_stays(from, from->branch[step_taken(step)], to);
}

static void take_marks(struct partial_tree_finder *finder, const struct path *path, uint32_t step)
{
	while (finder->mark < path->marks.count && path->marks.items[finder->mark].step == step)
		finder_take_mark(finder, &path->marks.items[finder->mark]);
}

/* Follows all that lies between step `at` and the next, whatever it is. */
static void cross(struct partial_tree_finder *finder, struct batch *batch, unsigned at,
		  uint32_t turn)
{
	const struct path *path = batch->path;
	uint32_t step = batch->steps[at], next = batch->first + at + 1;
	struct partial_node *node = &finder->nodes[call_stack_top(&finder->stack)->context];
	const struct block_fact *to =
		next < path->steps.count ? fact_of_step(finder, batch->steps[at + 1]) : NULL;

	count_up(batch, node, instructions_through(batch, at, turn));
	if (finder->options.by_block)
		count_blocks(finder, batch, at);
	if (step_tag(step) != STEP_STAYS) {
		const struct block_fact *from = fact_of_step(finder, step);

		node->count += step_tag(step) == STEP_UNTAGGED ? from->insn_count : 0;
		if (to && path->marks.items[finder->mark].step != next &&
		    stays_inside(from, step, to))
			return;
		finder->cursor.pending.kind = from->branch[step_taken(step)];
		finder->cursor.pending.from = block_fact_end(from, finder->cursor.bias);
	}
	take_marks(finder, path, next);
	if (to)
		finder_arrive(finder, next, to);
}

/*
 * Follows the plain turns before step `stop`, and returns the first other one. A block that has not
 * been looked at has facts that are all zero, and fails every test here.
 */
static NO_INLINE const uint32_t *follow_plain_turns(struct partial_tree_finder *finder,
						    struct batch *batch, const uint32_t *turn,
						    unsigned stop)
{
	struct call_frame *base = finder->stack.frames.items, *top = call_stack_top(&finder->stack);
	const struct call_frame *last_listed = base + finder->listed - 1;
	struct partial_node *node = &finder->nodes[top->context];
	const struct block_fact *facts = finder->facts.blocks.items;
	const uint32_t *steps = batch->steps;

	for (size_t at; (at = *turn / TURN_STEP) < stop; turn++) {
		uint32_t step = steps[at];
		const struct block_fact *from = &facts[step_block(step_itself(step))];
		const struct block_fact *to = &facts[step_block(step_itself(steps[at + 1]))];

		if (step_tag(step) == STEP_UNTAGGED) {
			if (unlikely(!stays_inside(from, step, to)))
				break;
			node->count += from->insn_count;
			continue;
		}

		struct code_point target = block_fact_start(to, finder->cursor.bias);

		count_up(batch, node, *turn % TURN_STEP + step_instructions(step));
		if (step_tag(step) == STEP_CALLS) {
			if (unlikely(!code_point_takes_call(&target) || !from->function ||
				     top == base + MOST_PARTIAL_TREE_FRAMES - 1))
				break;
			call_frame_init(++top, &finder->setup,
					block_fact_end(from, finder->cursor.bias), &target);
			node = finder_enter(finder, top);
			node->calls++;
		} else {
			if (unlikely(top == last_listed ||
				     !call_frame_returns_plainly(top, &target)))
				break;
			finder_note_instant(finder, top--);
			node = &finder->nodes[top->context];
		}
		batch->nodes[at + 1] = top->context + 1;
	}
	finder->stack.frames.count = (size_t)(top - base) + 1;
	return turn;
}

static void follow_batch(struct partial_tree_finder *finder, struct batch *batch)
{
	const uint32_t *turn = batch->turns;
	unsigned at;

	find_turns(batch);
	do {
		uint32_t before_mark = batch->path->marks.items[finder->mark].step - batch->first;
		unsigned stop = MIN(before_mark, batch->count) - 1;

		batch->nodes[batch->listed] = call_stack_top(&finder->stack)->context + 1;
		turn = follow_plain_turns(finder, batch, turn, stop);
		at = MIN(*turn / TURN_STEP, stop);
		cross(finder, batch, at, *turn);
		turn += *turn / TURN_STEP == at;
	} while (at + 1 < batch->count);
}

bool finder_follow_path(struct partial_tree_finder *finder, const struct path *path,
			struct partial_trees *found)
{
	struct batch batch = { path };
	size_t most_nodes = finder->options.by_block  ? MOST_NODES_BY_BLOCK
			    : finder->options.by_site ? MOST_NODES_BY_SITE
						      : SIZE_MAX;

	if (!path->steps.count)
		return true;
	if (!block_facts_reserve(&finder->facts) || !vector_reserve(&found->nodes, 1))
		return false;
	finder->found = found;
	finder->mark = 0;
	finder->cursor = (struct cursor_advance){ 0 };
	take_marks(finder, path, 0);
	finder_arrive(finder, 0, fact_of_step(finder, path->steps.items[0]));
	for (; batch.first < path->steps.count; batch.first += batch.count) {
		if (found->nodes.count > most_nodes) {
			finder_end_partial_tree(finder, batch.first);
			break;
		}
		batch.count = MIN((uint32_t)path->steps.count - batch.first, STEPS_PER_BATCH);
		batch.steps = path->steps.items + batch.first;
		follow_batch(finder, &batch);
	}
	return !finder->setup.failed && !found->binaries.failed;
}
