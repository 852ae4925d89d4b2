#include "decoder/samples/stack/stacks.h"

#include "decoder/samples/lbr/as_perf.h"
#include "decoder/samples/lbr/lbr.h"
#include "decoder/samples/source.h"
#include "decoder/samples/stack/skipped_callers.h"
#include "decoder/samples/unwind/unwind.h"
#include "perfdata/bodies.h"

enum { PERFS_MAX_STACK = 127 };

struct stack_maker {
	struct sampler_options options;
	struct lbr_setup *lbr_setups; /* for each event */
	struct stack_builder builder;
	struct stack stack;

	struct lbr_repairer lbr;
	struct perf_lbr_threads perf_lbr;
	struct unwinder unwinder;
	bool finds_callers;
	struct caller_finder finder;
};

struct stack_maker *stack_maker_create(const struct perf_file *file, struct resolver *resolver,
				       const struct sampler_options *options)
{
	struct stack_maker *maker = calloc(1, sizeof(*maker));

	if (!maker || !(maker->lbr_setups = calloc(file->events.count, sizeof(struct lbr_setup)))) {
		free(maker);
		return NULL;
	}
	maker->options = *options;
	maker->builder.resolver = resolver;
	unwinder_init(&maker->unwinder, file->features.arch);
	maker->finds_callers = !options->keeps_to_recorded_callers &&
			       (!file->features.arch || strstr(file->features.arch, "86"));
	vector_for_each(event, &file->events)
		if (event_stack_method(event) == STACK_METHOD_LBR)
			maker->lbr_setups[event->index] = lbr_setup_of(file, event);
	return maker;
}

void stack_maker_destroy(struct stack_maker *maker)
{
	if (!maker)
		return;
	lbr_repairer_deinit(&maker->lbr);
	perf_lbr_threads_release(&maker->perf_lbr);
	unwinder_deinit(&maker->unwinder);
	caller_finder_deinit(&maker->finder);
	vector_deinit(&maker->builder.frames);
	free(maker->lbr_setups);
	free(maker);
}

/* Where the thread was in user code, or 0 if it is a kernel thread or that was not recorded. */
static uint64_t user_leaf(const struct sample *sample, const struct chain_halves *chain)
{
	if (sample->cpumode == PERF_CPUMODE_USER && sample->has_ip)
		return sample->ip.address;
	return chain->user.count ? perf_word(chain->user, 0) : 0;
}

/* simpleperf unwinds as it records, and then leaves the copy of the stack out. */
static bool can_unwind(const struct sample *sample, const struct chain_halves *chain)
{
	return sample->details->fields->user_stack.size || !chain->user.count;
}

static void add_skipped(struct stack_maker *maker, const struct sample *sample,
			enum caller_evidence evidence)
{
	if (maker->finds_callers)
		caller_finder_complete(&maker->finder, &maker->unwinder.cache, &maker->builder,
				       sample, evidence);
}

static void add_repaired(struct stack_maker *maker, const struct sample *sample,
			 const struct chain_halves *chain)
{
	struct stack_builder *stack = &maker->builder;
	enum stack_method method = event_stack_method(sample->event);
	uint64_t leaf = user_leaf(sample, chain);

	chain_add(stack, chain->kernel);

	/* With --user-callchains, the chain of a sample in the kernel begins in user code. */
	bool lacks_leaf =
		!stack->frames.count && sample->has_ip && sample->cpumode == PERF_CPUMODE_KERNEL;

	if (lacks_leaf)
		stack_add(stack, FRAME_RECORDED, sample->cpumode, sample->ip.address);
	if (method == STACK_METHOD_LBR && leaf) {
		lbr_repairer_add(&maker->lbr, stack, &maker->lbr_setups[sample->event->index],
				 sample, leaf);
	} else if (method == STACK_METHOD_DWARF && can_unwind(sample, chain)) {
		unwinder_add(&maker->unwinder, stack, sample->details->fields);
		add_skipped(maker, sample, BY_UNWIND_RULES);
	} else {
		chain_add(stack, chain->user);
		if (chain->is_deferred)
			stack_cut_short(stack, STACK_CUT_NO_USER_PART);
		chain_judge(stack, &sample->event->attr, lacks_leaf);
		add_skipped(maker, sample,
			    method == STACK_METHOD_CHAIN ? BY_FRAME_POINTER : BY_UNWIND_RULES);
	}
	if (!stack->frames.count && sample->has_ip)
		stack_add(stack, FRAME_RECORDED, sample->cpumode, sample->ip.address);
}

/* perf has one limit for the recorded chain, the same again for unwinding, and none for the LBR. */
static void raise_limit_as_perf(struct stack_maker *maker)
{
	uint32_t limit = maker->options.max_stack;

	maker->builder.limit = maker->builder.frames.count + (limit ? limit : PERFS_MAX_STACK);
}

static void add_lbr_as_perf(struct stack_maker *maker, const struct sample *sample,
			    const struct chain_halves *chain)
{
	const struct perf_branch_stack *lbr = &sample->details->fields->branches;
	unsigned depth = maker->lbr_setups[sample->event->index].depth;
	struct stack_builder *stack = &maker->builder;
	bool is_stitched = false;

	stack->limit = SIZE_MAX;
	chain_add(stack, chain->kernel);
	perf_lbr_add(stack, lbr, user_leaf(sample, chain));
	if (maker->options.stitch_lbr && depth && lbr->has_hw_index)
		is_stitched =
			perf_lbr_stitch(&maker->perf_lbr, stack, sample->task->tid, lbr, depth);
	if (depth && lbr->count >= depth && !is_stitched)
		stack_cut_short(stack, STACK_CUT_LBR_DEPTH);
}

/* perf shows an unwound caller by the last byte of its call, and stops at a guess or at 0. */
static void unwind_as_perf(struct stack_maker *maker, const struct perf_sample *fields)
{
	struct stack_builder *stack = &maker->builder;
	size_t first = stack->frames.count;

	if (!fields->user_stack.size)
		return;
	raise_limit_as_perf(maker);
	unwinder_add(&maker->unwinder, stack, fields);
	for (size_t i = first; i < stack->frames.count; i++) {
		struct frame *frame = &stack->frames.items[i];

		if (frame->origin == FRAME_INFERRED || !frame->place.address) {
			stack->frames.count = i;
			stack->cut = STACK_CUT_NO_UNWIND_RULES;
			return;
		}
		frame->place.address -= frame->is_return_address;
		frame->place.offset -= frame->is_return_address;
		frame->is_return_address = false;
	}
}

static void add_as_perf(struct stack_maker *maker, const struct sample *sample,
			const struct chain_halves *chain)
{
	struct stack_builder *stack = &maker->builder;
	enum stack_method method = event_stack_method(sample->event);

	if (method == STACK_METHOD_LBR && chain->has_user_marker) {
		add_lbr_as_perf(maker, sample, chain);
		return;
	}
	raise_limit_as_perf(maker);
	if (!chain_add(stack, chain->kernel) || !chain_add(stack, chain->user))
		stack->frames.count = 0;
	if (method == STACK_METHOD_DWARF)
		unwind_as_perf(maker, sample->details->fields);
	else
		chain_judge(stack, &sample->event->attr, false);
}

const struct stack *stack_maker_make(struct stack_maker *maker, const struct sample *sample,
				     const struct chain_halves *chain)
{
	struct stack_builder *stack = &maker->builder;

	stack->frames.count = 0;
	stack->cut = STACK_NOT_CUT;
	stack->limit = maker->options.max_stack ? maker->options.max_stack : SIZE_MAX;
	if (maker->options.stacks == STACKS_PERF)
		add_as_perf(maker, sample, chain);
	else
		add_repaired(maker, sample, chain);
	maker->stack = (struct stack){ stack->frames.items, stack->frames.count, stack->cut };
	return stack->failed ? NULL : &maker->stack;
}

void stack_maker_note(struct stack_maker *maker, const struct perf_record *record)
{
	struct perf_task task;

	if (record->type == PERF_RECORD_LOST)
		maker->lbr.losses++;
	else if (record->type == PERF_RECORD_EXIT && perf_task_parse(record, &task))
		lbr_repairer_forget(&maker->lbr, task.tid);
}
