/* Where excursions begin and end. What passes a mark here must do as tracker.c would. */
#include "decoder/analysis/stacks/excursion_finder.h"

/* One with fewer steps is quicker to follow than to graft. */
enum { FEWEST_STEPS = 16 };

static void add_move(struct excursion_finder *finder, const struct call_frame *frame, bool is_exit)
{
	struct timed_move move = { finder->lane.clock, frame->context, is_exit,
				   (uint8_t)frame->entry };

	finder->setup.failed |= !vector_push(&finder->found->moves, move);
}

/* Call it before the clock changes: the calls that are open will not be over in no time. */
static void list_open_frames(struct excursion_finder *finder)
{
	if (!finder->options.is_timed || !finder->is_out)
		return;
	for (; finder->listed < finder->stack.frames.count; finder->listed++) {
		const struct call_frame *frame = &finder->stack.frames.items[finder->listed];

		finder->nodes[frame->context].calls -= frame->entry == ENTERED_BY_CALL;
		finder->nodes[frame->context].other_entries -= frame->entry == ENTERED_OTHERWISE;
		add_move(finder, frame, false);
	}
}

/* The frame is among the moves. If its entry is the last of them, the two become a timed call. */
static void list_exit(struct excursion_finder *finder, const struct call_frame *frame)
{
	struct excursions *found = finder->found;

	finder->listed--;
	if (finder->setup.failed)
		return;

	const struct timed_move *last = vector_last(&found->moves);
	struct timed_call call = { last->clock.now, finder->lane.clock.now, frame->context };

	if (finder->options.keeps_order || last->is_exit || last->entry != ENTERED_BY_CALL) {
		add_move(finder, frame, true);
		return;
	}
	found->moves.count--;
	finder->setup.failed |= !vector_push(&found->calls, call);
}

/* A branch has taken effect at the time at which it set out, and what follows is later. */
static void catch_up_with_lane(struct excursion_finder *finder)
{
	if (finder->lane.clock.now == finder->lane.clock.ticks)
		return;
	list_open_frames(finder);
	finder->lane.clock.now = finder->lane.clock.ticks;
}

static void enter(struct stack_observer *observer, struct call_stack *stack,
		  struct call_frame *frame, enum frame_entry how)
{
	struct excursion_finder *finder = CONTAINER_OF(observer, struct excursion_finder, observer);
	struct graft_node *node = finder_enter(finder, frame);

	node->calls += how == ENTERED_BY_CALL;
	node->other_entries += how == ENTERED_OTHERWISE;
	frame->entry = how;
	if (how > ENTERED_OTHERWISE)
		list_open_frames(finder);
}

static void leave(struct stack_observer *observer, struct call_stack *stack,
		  struct call_frame *frame, enum frame_exit how)
{
	struct excursion_finder *finder = CONTAINER_OF(observer, struct excursion_finder, observer);

	if (finder->listed == stack->frames.count)
		list_exit(finder, frame);
}

struct excursion_finder *excursion_finder_create(const struct trace *trace,
						 struct excursion_options options)
{
	struct excursion_finder *finder = calloc(1, sizeof(*finder));

	if (!finder)
		return NULL;
	finder->observer = (struct stack_observer){ enter, leave };
	finder->setup = (struct stack_setup){ &finder->observer, trace->kernel_start };
	finder->facts.graph = &trace->graph;
	finder->options = options;
	finder->stack.setup = &finder->setup;
	if (vector_reserve(&finder->stack.frames, MOST_EXCURSION_FRAMES))
		return finder;
	free(finder);
	return NULL;
}

void excursion_finder_destroy(struct excursion_finder *finder)
{
	if (!finder)
		return;
	block_facts_deinit(&finder->facts);
	call_stack_deinit(&finder->stack);
	free(finder);
}

/* There is always room for one more. If memory runs out, the base stands in. */
static uint32_t append_node(struct excursion_finder *finder, struct context_key key, uint32_t next)
{
	struct excursions *found = finder->found;
	uint32_t first = finder->excursion.nodes.first;

	binary_uses_note_code(&found->binaries, key.function->image, 1);
	found->nodes.items[found->nodes.count] = (struct graft_node){ key, .next = next };
	finder->setup.failed |= !vector_reserve(&found->nodes, 2);
	finder->nodes = found->nodes.items + first;
	return finder->setup.failed ? 0 : (uint32_t)found->nodes.count++ - first;
}

uint32_t finder_add_node(struct excursion_finder *finder, struct context_key key)
{
	uint32_t *bucket = finder_bucket(finder, key);

	return *bucket = append_node(finder, key, *bucket);
}

static void begin_excursion(struct excursion_finder *finder, uint32_t step,
			    const struct block_fact *at)
{
	const struct excursions *found = finder->found;

	finder->is_out = true;
	finder->excursion = (struct excursion){
		.start = { finder->mark, step },
		.nodes.first = (uint32_t)found->nodes.count,
		.yield_points.first = (uint32_t)found->yield_points.count,
		.moves.first = (uint32_t)found->moves.count,
		.calls.first = (uint32_t)found->calls.count,
		.demands.height = finder->options.is_timed ? MOST_EXCURSION_FRAMES : 0,
	};
	append_node(finder, (struct context_key){ at->function }, 0);
	finder->lane.pending.kind = BRANCH_NONE;
	finder->stack.paused_at = (struct code_site){ 0 };
	finder->stack.frames.count = finder->listed = 1;
	finder->stack.frames.items[0] = (struct call_frame){
		at->function,
		.in_kernel = at->offset + finder->lane.bias >= finder->setup.kernel_start,
	};
}

/* The excursion can end here, before `step` and the next mark. */
static void note_end(struct excursion_finder *finder, uint32_t step)
{
	finder->excursion.end = (struct path_place){ finder->mark, step };
	finder->excursion.yield_points.end = (uint32_t)finder->found->yield_points.count;
	finder->excursion.leap = finder->lane;
	finder->excursion.leap.paused_at = finder->stack.paused_at;
}

static bool keep_excursion(struct excursion_finder *finder)
{
	struct excursions *found = finder->found;
	struct excursion *excursion = &finder->excursion;

	excursion->nodes.end = (uint32_t)found->nodes.count;
	excursion->moves.end = (uint32_t)found->moves.count;
	excursion->calls.end = (uint32_t)found->calls.count;
	excursion->frames.first = (uint32_t)found->frames.count;
	vector_for_each(frame, &finder->stack.frames)
		if (!vector_push(&found->frames, *frame))
			return false;
	excursion->frames.end = (uint32_t)found->frames.count;
	return vector_push(&found->all, *excursion);
}

void finder_end_excursion(struct excursion_finder *finder, uint32_t step)
{
	struct excursions *found = finder->found;

	list_open_frames(finder);
	finder->is_out = false;
	/* If a pause ends otherwise than was hoped, the excursion has ended before it. */
	if (finder->lane.pending.kind != BRANCH_PAUSE)
		note_end(finder, step);
	for (size_t i = finder->excursion.nodes.first + 1; i < found->nodes.count; i++)
		*finder_bucket(finder, found->nodes.items[i].key) = 0;
	if (step - finder->excursion.start.step < FEWEST_STEPS) {
		found->nodes.count = finder->excursion.nodes.first;
		found->moves.count = finder->excursion.moves.first;
		found->calls.count = finder->excursion.calls.first;
	} else {
		finder->setup.failed |= !keep_excursion(finder);
	}
}

/* Follows the pending branch. False, with no change, if that ends the excursion. */
static bool follow_pending(struct excursion_finder *finder, const struct block_fact *to)
{
	struct pending_branch *branch = &finder->lane.pending;
	struct call_stack *stack = &finder->stack;
	struct code_point target = block_fact_start(to, finder->lane.bias);

	if (branch->kind == BRANCH_NONE)
		return true;
	if (branch->kind == BRANCH_PAUSE) {
		if (target.address != branch->from.address ||
		    target.function != call_stack_top(stack)->function)
			return false;
		stack->paused_at = branch->from;
	} else if (stack->frames.count == MOST_EXCURSION_FRAMES ||
		   !call_stack_branch_above_base(stack, branch->kind, branch->from, &target,
						 &finder->excursion.demands)) {
		return false;
	}
	branch->kind = BRANCH_NONE;
	return true;
}

void finder_arrive(struct excursion_finder *finder, uint32_t step, const struct block_fact *to)
{
	if (finder->is_out && !follow_pending(finder, to))
		finder_end_excursion(finder, step);
	if (!finder->is_out)
		begin_excursion(finder, step, to);
	catch_up_with_lane(finder);
}

static bool charge(struct excursion_finder *finder, const struct mark *mark)
{
	const struct block_fact *fact = block_fact_of(&finder->facts, mark->time.block);
	bool is_next = fact->offset + finder->lane.bias == mark->ip;

	if (!is_next || !follow_pending(finder, fact))
		return false;
	catch_up_with_lane(finder);
	if (!finder->options.is_timed)
		finder->nodes[call_stack_top(&finder->stack)->context].ticks += mark->time.charged;
	return true;
}

static bool pause_at(struct excursion_finder *finder, const struct mark *mark,
		     struct code_site site)
{
	/* In the kernel it may be a switch of threads, which takes frames away. */
	if (finder->options.is_timed || site.address >= finder->setup.kernel_start)
		return false;
	note_end(finder, mark->step);
	finder->lane.pending = (struct pending_branch){ BRANCH_PAUSE, site };
	return true;
}

static bool interrupt(struct excursion_finder *finder, const struct mark *mark)
{
	struct code_site site = { mark->ip, mark->ip - finder->lane.bias };

	if (finder->lane.pending.kind != BRANCH_NONE || mark->flags & MARK_ABORT || !mark->ip)
		return false;
	catch_up_with_lane(finder);
	if (mark->flags & MARK_STOPS)
		return pause_at(finder, mark, site);
	finder->lane.pending = (struct pending_branch){ BRANCH_INTERRUPT, site };
	return true;
}

static bool add_yield_point(struct excursion_finder *finder)
{
	struct yield_point yield_point = { finder->mark + 1, finder->lane.clock.ticks };

	finder->setup.failed |= !vector_push(&finder->found->yield_points, yield_point);
	return true;
}

/* False if the mark ends the excursion. */
static bool pass_mark(struct excursion_finder *finder, const struct mark *mark)
{
	const struct pending_branch *pending = &finder->lane.pending;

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

static void note_time(struct excursion_finder *finder, uint64_t ticks)
{
	struct path_clock *clock = &finder->lane.clock;

	if (ticks <= clock->ticks)
		return;
	list_open_frames(finder);
	clock->earlier = clock->ticks;
	clock->ticks = ticks;
}

void finder_take_mark(struct excursion_finder *finder, const struct mark *mark)
{
	if (finder->is_out && !pass_mark(finder, mark))
		finder_end_excursion(finder, mark->step);
	if (mark->kind == MARK_BIAS)
		finder->lane.bias = mark->bias;
	if (mark->kind == MARK_TIME)
		note_time(finder, mark->time.ticks);
	finder->mark++;
}
