#include "decoder/samples/lbr/lbr.h"

#include "decoder/samples/stack/roots.h"

/* Guessed frames are shown until their risks add up to this. ptdecode-samples(7) has the yield. */
static const float MOST_RISK = 0.2f;
static const uint64_t OLDEST_CHAIN_NS = 10000000000;

/*
 * Each entry that is in doubt has a bit. No hardware has more, so any others are taken as they are.
 */
enum { MOST_CHECKED = 64 };
enum { SHALLOWEST_LBR = 16, FRAMES_BEFORE_MAIN = 3 };

/* The work on one sample. */
struct repair {
	struct lbr_repairer *repairer;
	struct resolver *resolver;
	const struct lbr_setup *setup;
	const struct perf_branch_stack *lbr;
	struct lbr_thread *thread;
	struct open_calls *chain;	  /* the recorded calls, and then the guessed ones */
	const struct function *outermost; /* in which the recorded calls begin */
	bool follows_last;		  /* the hardware has kept count since the last sample */
};

static bool is_full(const struct repair *repair)
{
	unsigned depth = repair->setup->depth;
	size_t count = repair->lbr->count;

	return depth ? count >= depth : count && count % SHALLOWEST_LBR == 0;
}

/* Brings the thread's state up to this sample. */
static void meet_thread(struct repair *repair, const struct sample *sample, uint64_t losses)
{
	struct lbr_thread *thread = repair->thread;
	const struct switches *switches = machine_switches(repair->resolver->machine);
	const struct task *task = sample->task;
	uint64_t when = repair->resolver->when;
	size_t resumptions;

	if (thread->space != task->space || thread->tid_generation != task->tid_generation ||
	    thread->losses != losses || task->tid <= TID_IDLE ||
	    (when > thread->when && when - thread->when > OLDEST_CHAIN_NS)) {
		lbr_history_deinit(&thread->history);
		*thread = (struct lbr_thread){ .space = task->space,
					       .tid_generation = task->tid_generation,
					       .losses = losses,
					       .cpu = sample->cpu };
	}

	bool was_switched = thread->cpu != sample->cpu ||
			    switches_task_resumed(switches, task->tid, thread->when, when);

	switches_into_task(switches, task->tid, &resumptions);
	repair->follows_last = !(repair->setup->is_wiped && was_switched);
	if (is_full(repair))
		thread->cut = STACK_CUT_LBR_DEPTH;
	else if (repair->setup->is_wiped && (was_switched || !resumptions))
		thread->cut = STACK_CUT_LBR_WIPED;
	thread->when = when;
	thread->cpu = sample->cpu;
}

static bool take_recorded(struct repair *repair, uint64_t leaf)
{
	const struct perf_branch_stack *lbr = repair->lbr;
	struct resolver *resolver = repair->resolver;

	repair->outermost = known_function_at(resolver_place(resolver, PERF_CPUMODE_USER, leaf));
	repair->chain->count = 0;
	for (size_t i = 0; i < lbr->count && perf_branch_from(lbr, i); i++) {
		struct open_call call = {
			.site = resolver_place(resolver, PERF_CPUMODE_USER,
					       perf_branch_from(lbr, i)),
			.target = perf_branch_to(lbr, i),
			.running = repair->outermost,
			.origin = FRAME_RECORDED,
		};

		repair->outermost = call.caller = known_function_at(call.site);
		if (!vector_push(repair->chain, call))
			return false;
	}
	return true;
}

/* Where the entry that is `age` older than the newest would lie in the last chain, or SIZE_MAX. */
static size_t position_in_last(const struct repair *repair, size_t age)
{
	uint64_t depth = repair->setup->depth, now = repair->lbr->hw_index;
	uint64_t then = repair->thread->hw_index;

	if (!repair->follows_last || !repair->repairer->index_is_kept ||
	    !repair->lbr->has_hw_index || now >= depth || then >= depth)
		return SIZE_MAX;
	return (then + depth - now + age) % depth;
}

/* The one call of the last chain that lies just beyond the recorded ones and leads to them. */
static size_t find_by_slot(const struct repair *repair)
{
	const struct open_calls *last = &repair->thread->history.last;
	size_t found = SIZE_MAX;

	for (size_t i = position_in_last(repair, repair->chain->count); i < last->count;
	     i += repair->setup->depth) {
		if (!repair->outermost || last->items[i].running != repair->outermost)
			continue;
		if (found != SIZE_MAX)
			return SIZE_MAX;
		found = i;
	}
	return found;
}

/* Tries the evidence from the strongest to the weakest. */
static bool guess_outer_calls(struct repair *repair)
{
	struct lbr_history *history = &repair->thread->history;
	struct open_calls *chain = repair->chain;
	size_t at = chain->count ? position_in_last(repair, chain->count - 1) : SIZE_MAX;

	if (at < history->last.count) {
		const struct open_call *then = &history->last.items[at], *now = vector_last(chain);

		if (then->site.address == now->site.address && then->target == now->target)
			return lbr_history_resume(history, at + 1, FRAME_STITCHED, chain);
	}
	if (!repair->thread->cut)
		return true;
	at = find_by_slot(repair);
	if (at != SIZE_MAX)
		return lbr_history_resume(history, at, FRAME_INFERRED, chain);
	return lbr_history_infer(history, repair->outermost, chain);
}

/* Ends the guesses at the first whose code has been unmapped or replaced. */
static void drop_unmapped(struct repair *repair, size_t recorded)
{
	for (size_t i = recorded; i < repair->chain->count; i++) {
		struct place then = repair->chain->items[i].site;
		struct place now =
			resolver_place(repair->resolver, PERF_CPUMODE_USER, then.address);

		if (now.image != then.image || now.offset != then.offset)
			repair->chain->count = i;
	}
}

/*
 * longjmp and exceptions leave entries behind for calls that they ended. Such a call does not lead
 * to the function that now runs within it, and that function is found further out, as a caller.
 * Returns how many calls from `index` on are dead in this way.
 */
static size_t count_dead(const struct open_calls *chain, size_t index)
{
	const struct function *running = chain->items[index].running;

	for (size_t i = index; running && i < chain->count; i++)
		if (chain->items[i].caller == running)
			return i - index + 1;
	return 0;
}

struct doubts {
	uint64_t dead;	     /* a bit for each of the first calls */
	uint64_t impossible; /* the same for those that no dead entries explain */
};

static struct doubts check_recorded(struct repair *repair, size_t recorded)
{
	struct doubts doubts = { 0 };

	for (size_t i = 0; i < MIN(recorded, MOST_CHECKED); i++) {
		const struct open_call *call = &repair->chain->items[i];
		struct place target =
			resolver_place(repair->resolver, PERF_CPUMODE_USER, call->target);
		const struct function *called = known_function_at(target);
		enum call_verdict link =
			check_link(&repair->repairer->checker, called, call->running);

		if (link == UNDECIDABLE && (abandons_calls(called) || abandons_calls(call->caller)))
			link = CONTRADICTED;
		size_t dead = link == CONFIRMED ? 0 : count_dead(repair->chain, i);

		if (dead) {
			for (size_t end = MIN(i + dead, MOST_CHECKED); i < end; i++)
				doubts.dead |= BIT(i);
			i--;
		} else if (link == CONTRADICTED ||
			   check_call_site(call->site, call->target) == CONTRADICTED) {
			doubts.impossible |= BIT(i);
		}
	}
	return doubts;
}

static bool has_bit(uint64_t bits, size_t index)
{
	return index < MOST_CHECKED && (bits & BIT(index));
}

static bool reaches_start(const struct stack_builder *stack)
{
	size_t count = stack->frames.count;

	for (size_t i = count; i && i + FRAMES_BEFORE_MAIN > count; i--) {
		const struct frame *frame = &stack->frames.items[i - 1];

		if (frame->cpumode == PERF_CPUMODE_USER && frame->place.image &&
		    is_start_of_thread(frame->place.image, frame->place.offset))
			return true;
	}
	return false;
}

static void add_frames(struct repair *repair, struct stack_builder *stack, uint64_t doubtful,
		       bool with_guesses)
{
	float risk = 0;

	for (size_t i = 0; i < repair->chain->count; i++) {
		const struct open_call *call = &repair->chain->items[i];

		risk += lbr_history_risk(&repair->thread->history, call);
		if (call->origin != FRAME_RECORDED && (!with_guesses || risk > MOST_RISK))
			return;

		struct frame *frame =
			stack_add(stack, call->origin, PERF_CPUMODE_USER, call->site.address);

		if (!frame)
			return;
		frame->is_doubtful = has_bit(doubtful, i);
	}
}

/* The next sample builds on the chain without its dead calls, up to the first impossible one. */
static bool remember(struct repair *repair, struct doubts doubts)
{
	struct lbr_history *history = &repair->thread->history;

	repair->thread->hw_index = repair->lbr->has_hw_index ? repair->lbr->hw_index : UINT64_MAX;
	history->last.count = 0;
	for (size_t i = 0; i < repair->chain->count && !has_bit(doubts.impossible, i); i++) {
		const struct open_call *call = &repair->chain->items[i];

		if (has_bit(doubts.dead, i))
			continue;
		if (!vector_push(&history->last, *call) ||
		    (call->origin == FRAME_RECORDED && !lbr_history_learn(history, call)))
			return false;
	}
	lbr_history_end_sample(history);
	return true;
}

static bool repair_stack(struct repair *repair, struct stack_builder *stack,
			 const struct sample *sample, uint64_t leaf)
{
	const struct perf_branch_stack *lbr = repair->lbr;

	if (lbr->has_hw_index && lbr->hw_index && lbr->hw_index < repair->setup->depth)
		repair->repairer->index_is_kept = true;
	meet_thread(repair, sample, repair->repairer->losses);
	if (!take_recorded(repair, leaf))
		return false;

	size_t recorded = repair->chain->count;

	if (!guess_outer_calls(repair))
		return false;
	drop_unmapped(repair, recorded);

	struct doubts doubts = check_recorded(repair, recorded);
	uint64_t doubtful = doubts.dead | doubts.impossible;

	/* The LBR is read later than a precise ip, so that its newest call may well not fit. */
	if (sample->exact_ip && (doubtful & 1)) {
		repair->chain->items[0].running = NULL;
		doubts.impossible &= ~BIT(0);
	}
	stack_add(stack, FRAME_RECORDED, PERF_CPUMODE_USER, leaf);
	add_frames(repair, stack, doubtful, !(doubts.dead | doubts.impossible));
	if (repair->thread->cut && !reaches_start(stack))
		stack_cut_short(stack, repair->thread->cut);
	return remember(repair, doubts);
}

void lbr_repairer_add(struct lbr_repairer *repairer, struct stack_builder *stack,
		      const struct lbr_setup *setup, const struct sample *sample, uint64_t leaf)
{
	struct repair repair = {
		.repairer = repairer,
		.resolver = stack->resolver,
		.setup = setup,
		.lbr = &sample->details->fields->branches,
		.thread = lbr_threads_insert(&repairer->threads, (uint32_t)sample->task->tid),
		.chain = &repairer->chain,
	};

	if (!repair.thread || !repair_stack(&repair, stack, sample, leaf) ||
	    repairer->checker.failed)
		stack->failed = true;
}

void lbr_repairer_forget(struct lbr_repairer *repairer, int32_t tid)
{
	struct lbr_thread *thread = lbr_threads_find(&repairer->threads, (uint32_t)tid);

	if (thread) {
		lbr_history_deinit(&thread->history);
		*thread = (struct lbr_thread){ 0 };
	}
}

void lbr_repairer_deinit(struct lbr_repairer *repairer)
{
	map_for_each(thread, &repairer->threads)
		lbr_history_deinit(&thread->value.history);
	lbr_threads_deinit(&repairer->threads);
	call_checker_deinit(&repairer->checker);
	vector_deinit(&repairer->chain);
}
