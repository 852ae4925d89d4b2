/* Where partial trees begin and end. What passes a mark here must do as tracker.c would. */
#include "decoder/stacks/partial_tree_finder.h"

#include "decoder/image/dwarf/source.h"

/* One with fewer steps is quicker to follow than to merge. */
enum { FEWEST_STEPS = 16 };

static void add_move(struct partial_tree_finder *finder, const struct call_frame *frame,
		     bool is_exit)
{
	struct timed_move move = { finder->cursor.clock, frame->context, 0, is_exit,
				   (uint8_t)frame->entry };

	finder->setup.failed |= !vector_push(&finder->found->moves, move);
}

/* Those above the last frame that is among the moves. */
static void list_instants(struct partial_tree_finder *finder)
{
	struct instant_calls *calls = &finder->instants[finder->listed - 1];
	struct timed_move move = { finder->cursor.clock, calls->node, calls->count };

	finder->setup.failed |= calls->count && !vector_push(&finder->found->moves, move);
	calls->count = 0;
}

/* Call it before the clock changes: the calls that are open will not be over in no time. */
static void list_open_frames(struct partial_tree_finder *finder)
{
	if (!finder->options.is_timed || !finder->is_out)
		return;
	for (list_instants(finder); finder->listed < finder->stack.frames.count;
	     list_instants(finder)) {
		const struct call_frame *frame = &finder->stack.frames.items[finder->listed++];

		finder->nodes[frame->context].calls -= frame->entry == ENTERED_BY_CALL;
		finder->nodes[frame->context].other_entries -= frame->entry == ENTERED_OTHERWISE;
		add_move(finder, frame, false);
	}
}

/* The frame is among the moves. If its entry is the last of them, the two become a timed call. */
static void list_exit(struct partial_tree_finder *finder, const struct call_frame *frame)
{
	struct partial_trees *found = finder->found;

	list_instants(finder);
	finder->listed--;
	if (finder->setup.failed)
		return;

	const struct timed_move *last = vector_last(&found->moves);
	struct timed_call call = { last->clock.now, finder->cursor.clock.now, frame->context };

	if (finder->options.keeps_order || last->is_exit || last->entry != ENTERED_BY_CALL) {
		add_move(finder, frame, true);
		return;
	}
	found->moves.count--;
	finder->setup.failed |= !vector_push(&found->calls, call);
}

/* A branch has taken effect at the time at which it set out, and what follows is later. */
static void catch_up_with_cursor(struct partial_tree_finder *finder)
{
	if (finder->cursor.clock.now == finder->cursor.clock.ticks)
		return;
	list_open_frames(finder);
	finder->cursor.clock.now = finder->cursor.clock.ticks;
}

static void enter(struct stack_observer *observer, struct call_stack *stack,
		  struct call_frame *frame, enum frame_entry how)
{
	struct partial_tree_finder *finder =
		CONTAINER_OF(observer, struct partial_tree_finder, observer);
	struct partial_node *node = finder_enter(finder, frame);

	node->calls += how == ENTERED_BY_CALL;
	node->other_entries += how == ENTERED_OTHERWISE;
	frame->entry = how;
	if (how > ENTERED_OTHERWISE ||
	    (finder->options.lists_instants && frame->link == LINK_INTERRUPT))
		list_open_frames(finder);
}

static void leave(struct stack_observer *observer, struct call_stack *stack,
		  struct call_frame *frame, enum frame_exit how)
{
	struct partial_tree_finder *finder =
		CONTAINER_OF(observer, struct partial_tree_finder, observer);

	if (finder->listed == stack->frames.count)
		list_exit(finder, frame);
	else
		finder_note_instant(finder, frame);
}

struct partial_tree_finder *partial_tree_finder_create(const struct trace *trace,
						       struct partial_tree_options options)
{
	struct partial_tree_finder *finder = calloc(1, sizeof(*finder));

	if (!finder)
		return NULL;
	finder->observer = (struct stack_observer){ enter, leave };
	finder->setup = (struct stack_setup){ &finder->observer, trace->kernel_start };
	finder->facts.graph = &trace->graph;
	finder->options = options;
	finder->whole_units = -BIT(trace_charge_shift(trace));
	finder->stack.setup = &finder->setup;
	if (vector_reserve(&finder->stack.frames, MOST_PARTIAL_TREE_FRAMES))
		return finder;
	free(finder);
	return NULL;
}

void partial_tree_finder_destroy(struct partial_tree_finder *finder)
{
	if (!finder)
		return;
	block_facts_deinit(&finder->facts);
	call_stack_deinit(&finder->stack);
	vector_deinit(&finder->has_lines);
	free(finder);
}

static bool has_lines(struct partial_tree_finder *finder, struct image *image)
{
	finder->setup.failed |= !vector_extend_to(&finder->has_lines, image_number(image) + 1);
	if (finder->setup.failed)
		return false;

	uint8_t *known = &finder->has_lines.items[image_number(image)];

	if (!*known)
		*known = 1 + image_has_lines(image);
	return *known > 1;
}

/* There is always room for one more. If memory runs out, the base stands in. */
static uint32_t append_node(struct partial_tree_finder *finder, struct context_key key,
			    uint32_t next)
{
	struct partial_trees *found = finder->found;
	uint32_t first = finder->partial.nodes.first;

	binary_uses_note_code(&found->binaries, key.function->image, 1);
	found->nodes.items[found->nodes.count] =
		(struct partial_node){ key, .next = next,
				       .by_block = finder->options.by_block &&
						   has_lines(finder, key.function->image) };
	finder->setup.failed |= !vector_reserve(&found->nodes, 2);
	finder->nodes = found->nodes.items + first;
	return finder->setup.failed ? 0 : (uint32_t)found->nodes.count++ - first;
}

uint32_t finder_add_node(struct partial_tree_finder *finder, struct context_key key)
{
	uint32_t *bucket = finder_bucket(finder, key);

	return *bucket = append_node(finder, key, *bucket);
}

struct partial_block *finder_add_block(struct partial_tree_finder *finder, uint32_t node,
				       uint32_t block)
{
	struct partial_trees *found = finder->found;
	uint32_t *bucket = finder_block_bucket(finder, node, block);

	finder->setup.failed |= !vector_push(
		&found->blocks, (struct partial_block){ node, block, .next = *bucket });
	if (finder->setup.failed)
		return &finder->spare;
	*bucket = (uint32_t)found->blocks.count;
	return vector_last(&found->blocks);
}

static void begin_partial_tree(struct partial_tree_finder *finder, uint32_t step,
			       const struct block_fact *at)
{
	const struct partial_trees *found = finder->found;

	finder->is_out = true;
	finder->partial = (struct partial_tree){
		.start = { finder->mark, step },
		.nodes.first = (uint32_t)found->nodes.count,
		.yield_points.first = (uint32_t)found->yield_points.count,
		.moves.first = (uint32_t)found->moves.count,
		.calls.first = (uint32_t)found->calls.count,
		.blocks.first = (uint32_t)found->blocks.count,
		.demands.height = finder->options.is_timed ? MOST_PARTIAL_TREE_FRAMES : 0,
		.charges.start = UINT64_MAX,
	};
	append_node(finder, (struct context_key){ at->function }, 0);
	finder->cursor.pending.kind = BRANCH_NONE;
	finder->stack.paused_at = (struct code_site){ 0 };
	finder->stack.frames.count = finder->listed = 1;
	finder->stack.frames.items[0] = (struct call_frame){
		at->function,
		.in_kernel = at->offset + finder->cursor.bias >= finder->setup.kernel_start,
	};
}

/* The partial tree can end here, before `step` and the next mark. */
static void note_end(struct partial_tree_finder *finder, uint32_t step)
{
	finder->partial.end = (struct path_place){ finder->mark, step };
	finder->partial.yield_points.end = (uint32_t)finder->found->yield_points.count;
	finder->partial.advance = finder->cursor;
	finder->partial.advance.paused_at = finder->stack.paused_at;
}

static bool keep_partial_tree(struct partial_tree_finder *finder)
{
	struct partial_trees *found = finder->found;
	struct partial_tree *partial = &finder->partial;

	partial->nodes.end = (uint32_t)found->nodes.count;
	partial->moves.end = (uint32_t)found->moves.count;
	partial->calls.end = (uint32_t)found->calls.count;
	partial->blocks.end = (uint32_t)found->blocks.count;
	partial->frames.first = (uint32_t)found->frames.count;
	vector_for_each(frame, &finder->stack.frames)
		if (!vector_push(&found->frames, *frame))
			return false;
	partial->frames.end = (uint32_t)found->frames.count;
	return vector_push(&found->all, *partial);
}

void finder_end_partial_tree(struct partial_tree_finder *finder, uint32_t step)
{
	struct partial_trees *found = finder->found;

	list_open_frames(finder);
	finder->is_out = false;
	/* If a pause ends otherwise than was hoped, the partial tree has ended before it. */
	if (finder->cursor.pending.kind != BRANCH_PAUSE)
		note_end(finder, step);
	for (size_t i = finder->partial.nodes.first + 1; i < found->nodes.count; i++)
		*finder_bucket(finder, found->nodes.items[i].key) = 0;
	for (size_t i = finder->partial.blocks.first; i < found->blocks.count; i++)
		*finder_block_bucket(finder, found->blocks.items[i].node,
				     found->blocks.items[i].block) = 0;
	if (step - finder->partial.start.step < FEWEST_STEPS) {
		found->blocks.count = finder->partial.blocks.first;
		found->nodes.count = finder->partial.nodes.first;
		found->moves.count = finder->partial.moves.first;
		found->calls.count = finder->partial.calls.first;
	} else {
		finder->setup.failed |= !keep_partial_tree(finder);
	}
}

/* Follows the pending branch. False, with no change, if that ends the partial tree. */
static bool follow_pending(struct partial_tree_finder *finder, const struct block_fact *to)
{
	struct pending_branch *branch = &finder->cursor.pending;
	struct call_stack *stack = &finder->stack;
	struct code_point target = block_fact_start(to, finder->cursor.bias);

	if (branch->kind == BRANCH_NONE)
		return true;
	if (branch->kind == BRANCH_PAUSE) {
		if (target.address != branch->from.address ||
		    target.function != call_stack_top(stack)->function)
			return false;
		stack->paused_at = branch->from;
	} else if (stack->frames.count == MOST_PARTIAL_TREE_FRAMES ||
		   !call_stack_branch_above_base(stack, branch->kind, branch->from, &target,
						 &finder->partial.demands)) {
		return false;
	}
	branch->kind = BRANCH_NONE;
	return true;
}

void finder_arrive(struct partial_tree_finder *finder, uint32_t step, const struct block_fact *to)
{
	if (finder->is_out && !follow_pending(finder, to))
		finder_end_partial_tree(finder, step);
	if (!finder->is_out)
		begin_partial_tree(finder, step, to);
	catch_up_with_cursor(finder);
}

static bool charge(struct partial_tree_finder *finder, const struct mark *mark)
{
	const struct block_fact *fact = block_fact_of(&finder->facts, mark->time.block);
	bool is_next = fact->offset + finder->cursor.bias == mark->ip;

	if (!is_next || !follow_pending(finder, fact))
		return false;
	catch_up_with_cursor(finder);
	if (finder->options.is_timed)
		return true;

	struct partial_charges *charges = &finder->partial.charges;
	uint64_t end = mark->time.ticks & finder->whole_units;

	const struct call_frame *top = call_stack_top(&finder->stack);

	if (finder->nodes[top->context].by_block && top->function == fact->function)
		finder_block(finder, top->context, mark->time.block)->ticks += mark->time.charged;
	else
		finder->nodes[top->context].ticks += mark->time.charged;
	charges->ticks += mark->time.charged;
	charges->start = MIN(charges->start, end - MIN(end, charges->ticks));
	return true;
}

static bool pause_at(struct partial_tree_finder *finder, const struct mark *mark,
		     struct code_site site)
{
	/* In the kernel it may be a switch of threads, which takes frames away. */
	if (finder->options.is_timed || finder->options.keeps_order ||
	    finder->options.ends_at_pauses || site.address >= finder->setup.kernel_start)
		return false;
	note_end(finder, mark->step);
	finder->cursor.pending = (struct pending_branch){ BRANCH_PAUSE, site };
	return true;
}

static bool interrupt(struct partial_tree_finder *finder, const struct mark *mark)
{
	struct code_site site = { mark->ip, mark->ip - finder->cursor.bias };

	if (finder->cursor.pending.kind != BRANCH_NONE || mark->flags & MARK_ABORT || !mark->ip)
		return false;
	catch_up_with_cursor(finder);
	if (mark->flags & MARK_STOPS)
		return pause_at(finder, mark, site);
	finder->cursor.pending = (struct pending_branch){ BRANCH_INTERRUPT, site };
	return true;
}

static bool add_yield_point(struct partial_tree_finder *finder)
{
	struct yield_point yield_point = { finder->mark + 1, finder->cursor.clock.ticks };

	finder->setup.failed |= !vector_push(&finder->found->yield_points, yield_point);
	return true;
}

/* False if the mark ends the partial tree. */
static bool pass_mark(struct partial_tree_finder *finder, const struct mark *mark)
{
	const struct pending_branch *pending = &finder->cursor.pending;

	switch (mark->kind) {
	case MARK_BIAS:
	case MARK_CBR:
		return true;
	case MARK_TIME:
		return !mark->time.charged || charge(finder, mark);
	case MARK_PSB:
		return !finder->options.keeps_order && add_yield_point(finder);
	case MARK_BEGIN:
		return pending->kind == BRANCH_PAUSE && add_yield_point(finder);
	case MARK_END:
		return pending->kind == BRANCH_SYSCALL && pause_at(finder, mark, pending->from);
	case MARK_ASYNC:
		return interrupt(finder, mark);
	default:
		return false;
	}
}

static void note_time(struct partial_tree_finder *finder, uint64_t ticks)
{
	struct path_clock *clock = &finder->cursor.clock;

	if (ticks <= clock->ticks)
		return;
	list_open_frames(finder);
	clock->earlier = clock->ticks;
	clock->ticks = ticks;
}

void finder_take_mark(struct partial_tree_finder *finder, const struct mark *mark)
{
	if (finder->is_out && !pass_mark(finder, mark))
		finder_end_partial_tree(finder, mark->step);
	if (mark->kind == MARK_BIAS)
		finder->cursor.bias = mark->bias;
	if (mark->kind == MARK_TIME)
		note_time(finder, mark->time.ticks);
	finder->mark++;
}
