#include "decoder/sideband/stacks.h"

#include "decoder/sideband/lbr_perf.h"
#include "decoder/sideband/source.h"

enum { PERFS_MAX_STACK = 127 };

struct stack_maker {
	struct sampler_options options;
	struct stack_builder builder;
	struct stack stack;
	struct perf_lbr_threads perf_lbr;
};

struct stack_maker *stack_maker_create(const struct perf_file *file, struct resolver *resolver,
				       const struct sampler_options *options)
{
	struct stack_maker *maker = calloc(1, sizeof(*maker));

	if (!maker)
		return NULL;
	maker->options = *options;
	maker->builder.resolver = resolver;
	return maker;
}

void stack_maker_destroy(struct stack_maker *maker)
{
	if (!maker)
		return;
	perf_lbr_threads_release(&maker->perf_lbr);
	vector_deinit(&maker->builder.frames);
	free(maker);
}

const struct stack *stack_maker_make(struct stack_maker *maker, const struct sample *sample,
				     const struct chain_halves *chain)
{
	struct stack_builder *stack = &maker->builder;

	stack->frames.count = 0;
	stack->cut = STACK_NOT_CUT;
	stack->limit = maker->options.max_stack ? maker->options.max_stack : SIZE_MAX;
	chain_add(stack, chain->kernel);
	if (event_stack_method(sample->event) == STACK_METHOD_LBR) {
		perf_lbr_add(stack, &sample->details->fields->branches, 0);
	} else {
		chain_add(stack, chain->user);
		chain_judge(stack, &sample->event->attr);
	}
	maker->stack = (struct stack){ stack->frames.items, stack->frames.count, stack->cut };
	return stack->failed ? NULL : &maker->stack;
}

void stack_maker_forget(struct stack_maker *maker)
{
}
