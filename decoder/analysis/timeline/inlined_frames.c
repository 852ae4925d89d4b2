#include "decoder/analysis/timeline/inlined_frames.h"

#include "base/cleanup.h"
#include "decoder/flow/path.h"

/* A call without branches, which lies in no other such. */
struct brief_call {
	const struct inlined_call *call;
	bool takes_time; /* most of the block's instructions are its own */
};

struct block_calls {
	const struct inlined_call *at_branch;
	/* The number of that call, twice; without a branch, what changes no minimum or maximum. */
	uint32_t lowest, highest;
	uint32_t first_brief;
	uint8_t brief_count;
	uint8_t insn_count; /* 0 until the block has been looked at */
	bool has_branch;
};

struct open_frame {
	const struct inlined_call *call; /* for a real frame: the one that it is a cold part of */
	uint64_t since;
	bool is_real, is_told;
};

struct thread_frames {
	VECTOR(struct open_frame) open;
	const struct inlined_call *top; /* the `call` of the last of those */
	/* That of the last branch. Where instants are skipped, it may not be open yet. */
	const struct inlined_call *goal;
	/* When it last ran or branched. The time since then has gone by in the next block. */
	uint64_t time;
	/* How calls will be entered and left at the next branch. */
	enum frame_entry entry;
	enum frame_exit exit;
	const struct function *revealed; /* by the return that is under way */
	uint64_t revealed_site;
};

DEFINE_U64_MAP(wanted_functions, bool);

struct inlined_frames {
	const struct block_facts *facts;
	const struct filter *filter;
	bool skips_instants;
	inlined_move_fn *tell;
	VECTOR(struct block_calls) blocks;
	VECTOR(struct brief_call) brief;
	VECTOR(struct thread_frames) threads;
	struct wanted_functions wanted;
};

/* A thread while it is being followed. */
struct mover {
	struct inlined_frames *frames;
	struct call_stack *stack;
	struct thread_frames *thread;
	const struct call_frame *frame;
	uint64_t since; /* of the calls that are entered, if that is before the thread's time */
};

struct inlined_frames *inlined_frames_create(const struct stack_tracker *tracker,
					     const struct filter *filter, bool skips_instants,
					     inlined_move_fn *tell)
{
	struct inlined_frames *frames = malloc(sizeof(*frames));

	if (frames)
		*frames = (struct inlined_frames){ &tracker->facts, filter, skips_instants, tell };
	return frames;
}

void inlined_frames_destroy(struct inlined_frames *frames)
{
	if (!frames)
		return;
	vector_for_each(thread, &frames->threads)
		vector_deinit(&thread->open);
	vector_deinit(&frames->threads);
	vector_deinit(&frames->blocks);
	vector_deinit(&frames->brief);
	wanted_functions_deinit(&frames->wanted);
	free(frames);
}

/* False once memory has run out. */
static ALWAYS_INLINE bool mover_init(struct mover *mover, struct inlined_frames *frames,
				     struct call_stack *stack, const struct call_frame *frame)
{
	uint32_t number = thread_of_stack(stack)->number;

	stack->setup->failed |= !vector_extend_to(&frames->threads, (size_t)number + 1);
	if (stack->setup->failed)
		return false;
	*mover = (struct mover){ frames, stack, &frames->threads.items[number], frame };
	return true;
}

static bool is_wanted(const struct mover *mover, const struct inlined_call *call)
{
	struct inlined_frames *frames = mover->frames;

	if (!frames->filter)
		return true;

	bool *known = wanted_functions_find(&frames->wanted, (uintptr_t)call->function);

	if (!known && (known = wanted_functions_insert(&frames->wanted, (uintptr_t)call->function)))
		*known = filter_passes_function(frames->filter, call->function);
	mover->stack->setup->failed |= !known;
	return known && *known;
}

static void tell(const struct mover *mover, struct inlined_move move)
{
	move.time = mover->thread->time;
	move.frame = mover->frame;
	mover->frames->tell(mover->stack->setup->observer, mover->stack, &move);
}

static ALWAYS_INLINE bool push(const struct mover *mover, struct open_frame frame)
{
	mover->thread->top = frame.call;
	mover->stack->setup->failed |= !vector_push(&mover->thread->open, frame);
	return !mover->stack->setup->failed;
}

static void pop(struct thread_frames *thread)
{
	thread->top = --thread->open.count ? vector_last(&thread->open)->call : NULL;
}

/* And before it, those of its callers that are not open. */
static void enter(const struct mover *mover, const struct inlined_call *call)
{
	struct thread_frames *thread = mover->thread;

	if (!inlined_call_holds(call->caller, thread->top))
		enter(mover, call->caller);

	struct open_frame frame = { call, mover->since ?: thread->time,
				    .is_told = is_wanted(mover, call) };

	if (push(mover, frame) && frame.is_told)
		tell(mover,
		     (struct inlined_move){ call, .since = frame.since, .entry = thread->entry });
}

static ALWAYS_INLINE void enter_up_to(const struct mover *mover, const struct inlined_call *call)
{
	if (!inlined_call_holds(call, mover->thread->top))
		enter(mover, call);
}

/* False, and leaves nothing, if the top is a real frame or holds the calls with these numbers. */
static ALWAYS_INLINE bool leave_unless_it_holds(const struct mover *mover, uint32_t lowest,
						uint32_t highest)
{
	struct thread_frames *thread = mover->thread;

	if (!thread->top || (thread->top->number <= lowest && highest <= thread->top->last) ||
	    vector_last(&thread->open)->is_real)
		return false;
	if (vector_last(&thread->open)->is_told)
		tell(mover,
		     (struct inlined_move){ thread->top, .since = vector_last(&thread->open)->since,
					    .is_exit = true, .exit = thread->exit });
	pop(thread);
	return true;
}

/* Leaves the calls in the top frame that hold neither `call` nor `other`. */
static ALWAYS_INLINE void leave_down_to(const struct mover *mover, const struct inlined_call *call,
					const struct inlined_call *other)
{
	uint32_t number = inlined_call_number(call);

	while (!inlined_call_holds(mover->thread->top, other) &&
	       leave_unless_it_holds(mover, number, number))
		continue;
}

static void move_to(const struct mover *mover, const struct inlined_call *call)
{
	leave_down_to(mover, call, NULL);
	enter_up_to(mover, call);
	mover->thread->goal = call;
}

/* Brings the thread's time up to date. The calls that it was in have then taken some. */
static ALWAYS_INLINE void pass_time(const struct mover *mover)
{
	uint64_t now = thread_of_stack(mover->stack)->now;

	if (now != mover->thread->time)
		enter_up_to(mover, mover->thread->goal);
	mover->thread->time = now;
}

static const struct inlined_call *call_with_branches_at(const struct function *function,
							uint64_t offset)
{
	const struct inlined_call *call = image_inlined_call_at(function->image, offset);

	while (call && !call->has_branches)
		call = call->caller;
	return call;
}

static void expect(struct thread_frames *thread, enum frame_entry entry, enum frame_exit exit)
{
	thread->entry = entry;
	thread->exit = exit;
}

void inlined_frames_call(struct inlined_frames *frames, struct call_stack *stack,
			 const struct call_frame *frame)
{
	struct mover mover;

	if (!mover_init(&mover, frames, stack, frame - 1))
		return;
	enter_up_to(&mover, mover.thread->goal);
	pass_time(&mover);
	/* Otherwise the caller has been seen to run up to the call. */
	if (mover.thread->entry != ENTERED_BY_CALL && frame[-1].function && frame->from.offset)
		move_to(&mover, call_with_branches_at(frame[-1].function, call_frame_site(frame)));
}

void inlined_frames_enter(struct inlined_frames *frames, struct call_stack *stack,
			  const struct call_frame *frame, enum frame_entry how)
{
	struct mover mover;

	if (!mover_init(&mover, frames, stack, frame))
		return;

	struct thread_frames *thread = mover.thread;
	const struct function *revealed = TAKE(thread->revealed);

	thread->goal = NULL;
	expect(thread, how == ENTERED_OTHERWISE ? ENTERED_BY_CALL : how, LEFT_BY_RETURN);
	if (!push(&mover, (struct open_frame){ frame->link == LINK_COLD_PART ? thread->top : NULL,
					       .is_real = true }) ||
	    how != ENTERED_UNSEEN || !frame->function || frame->function != revealed)
		return;
	mover.since = frame->since;
	move_to(&mover, call_with_branches_at(frame->function, thread->revealed_site));
	thread->entry = ENTERED_BY_CALL;
}

void inlined_frames_leave(struct inlined_frames *frames, struct call_stack *stack,
			  const struct call_frame *frame, enum frame_exit how)
{
	struct mover mover;

	if (!mover_init(&mover, frames, stack, frame))
		return;
	pass_time(&mover);
	expect(mover.thread, how == LEFT_UNSEEN ? ENTERED_UNSEEN : ENTERED_BY_CALL, how);
	leave_down_to(&mover, NULL, NULL);
	pop(mover.thread);
	mover.thread->goal = mover.thread->top;
}

void inlined_frames_reveal(struct inlined_frames *frames, struct call_stack *stack,
			   const struct code_point *to)
{
	struct mover mover;

	if (!mover_init(&mover, frames, stack, NULL))
		return;
	mover.thread->revealed = to->function;
	mover.thread->revealed_site = to->offset - 1;
}

void inlined_frames_reappear(struct inlined_frames *frames, struct call_stack *stack)
{
	struct mover mover;

	if (!mover_init(&mover, frames, stack, call_stack_top(stack)))
		return;
	pass_time(&mover);
	if (stack->absence == ABSENCE_GAP)
		expect(mover.thread, ENTERED_UNSEEN, LEFT_UNSEEN);
}

/* The outermost of the calls without branches that an instruction lies in, or NULL. */
static const struct inlined_call *brief_call_at(struct image *image, uint64_t offset)
{
	const struct inlined_call *call = image_inlined_call_at(image, offset);

	while (call && call->caller && !call->caller->has_branches)
		call = call->caller;
	return call && !call->has_branches ? call : NULL;
}

static bool holds_wanted(const struct mover *mover, const struct inlined_call *call)
{
	const struct inlined_call *callee = call->callees;

	while (callee && !holds_wanted(mover, callee))
		callee = callee->next;
	return callee || is_wanted(mover, call);
}

static void find_brief_calls(const struct mover *mover, const struct block_info *info,
			     unsigned insn_count, struct block_calls *calls)
{
	const struct inlined_call *owners[BLOCK_MAX_INSNS];
	struct inlined_frames *frames = mover->frames;
	uint64_t offset = info->offset;

	for (unsigned i = 0; i < insn_count; offset += block_insn_length(info, i++))
		owners[i] = brief_call_at(info->function->image, offset);
	offset = info->offset;
	for (unsigned i = 0; i < insn_count; offset += block_insn_length(info, i++)) {
		unsigned share = 0;

		if (!owners[i] || owners[i]->first != offset || !holds_wanted(mover, owners[i]))
			continue;
		for (unsigned k = 0; k < insn_count; k++)
			share += owners[k] == owners[i];
		if (vector_push(&frames->brief,
				(struct brief_call){ owners[i], 2 * share > insn_count }))
			calls->brief_count++;
		else
			mover->stack->setup->failed = true;
	}
}

/* A compiler makes jumps as it lays out the code, and gives no line to branches that it merges. */
static bool ends_with_branch(const struct block *block, const struct block_info *info)
{
	if (block->exit == EXIT_FALL ||
	    (block->exit == EXIT_JUMP && block_leads_inside(block, true)))
		return false;
	if (block->exit != EXIT_CONDITIONAL)
		return true;

	struct source_location location =
		image_source_at(info->function->image, block_last_offset(info));

	return !location.count || location.frames->line;
}

static NO_INLINE void look_at_block(const struct mover *mover, uint32_t id)
{
	struct inlined_frames *frames = mover->frames;
	const struct block *block = &frames->facts->graph->blocks[id];
	const struct block_info *info = &frames->facts->graph->infos[id];
	struct block_calls *calls = &frames->blocks.items[id];
	const struct inlined_call *call =
		call_with_branches_at(info->function, block_last_offset(info));

	while (call && !is_wanted(mover, call))
		call = call->caller;
	*calls = (struct block_calls){ .lowest = UINT32_MAX,
				       .first_brief = (uint32_t)frames->brief.count,
				       .insn_count = block->insn_count,
				       .has_branch = ends_with_branch(block, info) };
	if (calls->has_branch) {
		calls->at_branch = call;
		calls->lowest = calls->highest = inlined_call_number(call);
	}
	find_brief_calls(mover, info, block->insn_count, calls);
}

static ALWAYS_INLINE const struct block_calls *calls_of(const struct mover *mover, uint32_t step)
{
	uint32_t block = step_block(step_itself(step));

	if (unlikely(!mover->frames->blocks.items[block].insn_count))
		look_at_block(mover, block);
	return &mover->frames->blocks.items[block];
}

/* Tells of a call without branches, and of all that lie in it. */
static void pass_through(const struct mover *mover, const struct inlined_call *call, uint64_t end)
{
	struct inlined_move move = { call, .since = mover->thread->time };
	bool is_told = is_wanted(mover, call);

	if (is_told)
		tell(mover, move);
	for (const struct inlined_call *callee = call->callees;
	     callee && !mover->frames->skips_instants; callee = callee->next)
		pass_through(mover, callee, move.since);
	mover->thread->time = end;
	move.is_exit = true;
	if (is_told)
		tell(mover, move);
}

static NO_INLINE void follow_block(const struct mover *mover, const struct block_calls *calls)
{
	struct thread_frames *thread = mover->thread;
	const struct inlined_call *goal = calls->has_branch ? calls->at_branch : thread->goal;

	for (unsigned i = 0; i < calls->brief_count; i++) {
		const struct brief_call *brief =
			&mover->frames->brief.items[calls->first_brief + i];
		const struct inlined_call *caller = brief->call->caller;
		uint64_t end =
			brief->takes_time ? thread_of_stack(mover->stack)->now : thread->time;

		if (mover->frames->skips_instants && end == thread->time)
			continue;
		leave_down_to(mover, goal, caller);
		while (!inlined_call_holds(caller, goal))
			caller = caller->caller;
		enter_up_to(mover, caller);
		pass_through(mover, brief->call, end);
	}
	move_to(mover, goal);
}

/* For steps that take no time: only the calls that hold all their branches stay open. */
static void skip_steps(const struct mover *mover, const uint32_t *step, const uint32_t *end)
{
	const struct inlined_call *goal = mover->thread->goal;
	uint32_t lowest = UINT32_MAX, highest = 0;

	for (; step < end; step++) {
		const struct block_calls *calls = calls_of(mover, *step);
		const struct inlined_call *choices[] = { goal, calls->at_branch };

		lowest = MIN(lowest, calls->lowest);
		highest = MAX(highest, calls->highest);
		goal = choices[calls->has_branch];
	}
	while (leave_unless_it_holds(mover, lowest, highest))
		continue;
	mover->thread->goal = goal;
}

void inlined_frames_run(struct inlined_frames *frames, struct call_stack *stack,
			const uint32_t *steps, size_t count)
{
	struct tracked_thread *tracked = thread_of_stack(stack);
	const uint32_t *end = steps + count;
	struct mover mover;

	stack->setup->failed |= !vector_extend_to(&frames->blocks, frames->facts->blocks.count);
	if (!mover_init(&mover, frames, stack, call_stack_top(stack)))
		return;

	struct thread_frames *thread = mover.thread;

	for (; steps < end && (!frames->skips_instants || thread->time != tracked->now ||
			       thread->entry != ENTERED_BY_CALL || thread->exit != LEFT_BY_RETURN);
	     steps++) {
		const struct block_calls *calls = calls_of(&mover, *steps);

		if (calls->brief_count || (calls->has_branch && (calls->at_branch != thread->top ||
								 thread->goal != thread->top)))
			follow_block(&mover, calls);
		if (calls->has_branch)
			expect(thread, ENTERED_BY_CALL, LEFT_BY_RETURN);
		pass_time(&mover);
		tracked->instructions += calls->insn_count;
	}
	skip_steps(&mover, steps, end);
}
