#include "decoder/synth/thread_stack.h"

/* Room for the branches that the kernel takes between an event and its record. */
enum { BRANCHES_OF_HANDLER = 1024 };

bool thread_stacks_init(struct thread_stacks *thread_stacks, const struct synth_config *config,
			const struct stack_model *model, struct resolver *resolver)
{
	const struct itrace *itrace = &config->itrace;

	*thread_stacks = (struct thread_stacks){
		.config = config,
		.model = model,
		.resolver = resolver,
		.ring_size = itrace->last_branch_count,
	};
	if (itrace->adds_last_branches)
		thread_stacks->ring_size +=
			config->trace->settings.traces_kernel ? BRANCHES_OF_HANDLER : 1;
	thread_stacks->frames =
		arena_alloc(&thread_stacks->arena, itrace->chain_size + 1, sizeof(struct frame));
	thread_stacks->branch_items = arena_alloc(
		&thread_stacks->arena, itrace->last_branch_count + 1, sizeof(struct sample_branch));
	return thread_stacks->frames && thread_stacks->branch_items;
}

void thread_stacks_deinit(struct thread_stacks *thread_stacks)
{
	vector_for_each(entry, &thread_stacks->threads.entries) {
		if (!entry->value)
			continue;
		if (entry->value->stack)
			thread_stacks->model->deinit(entry->value->stack);
		vector_deinit(&entry->value->ring);
	}
	thread_stack_map_deinit(&thread_stacks->threads);
	arena_deinit(&thread_stacks->arena);
}

unsigned thread_stacks_branch_flags(const struct thread_stacks *thread_stacks)
{
	if (thread_stacks->ring_size)
		return FLAG_BRANCH;
	return thread_stacks->model ? thread_stacks->model->branch_flags : 0;
}

struct thread_stack *thread_stacks_get(struct thread_stacks *thread_stacks, const struct task *task,
				       int32_t cpu)
{
	struct thread_stack **thread_stack =
		thread_stack_map_insert(&thread_stacks->threads, thread_number(task, cpu));

	if (!thread_stack || (!*thread_stack && !(*thread_stack = ARENA_NEW(&thread_stacks->arena,
									    struct thread_stack))))
		return NULL;
	if (thread_stacks->model && !(*thread_stack)->stack &&
	    !((*thread_stack)->stack =
		      arena_alloc(&thread_stacks->arena, 1, thread_stacks->model->state_size)))
		return NULL;
	return *thread_stack;
}

static bool remember(struct thread_stack *thread_stack, size_t ring_size,
		     const struct sample *branch)
{
	size_t slot = thread_stack->branch_count % ring_size;

	if (!vector_extend_to(&thread_stack->ring, slot + 1))
		return false;
	thread_stack->ring.items[slot] =
		(struct past_branch){ branch->ip.address, branch->trace->to.address,
				      branch->trace->flags };
	thread_stack->branch_count++;
	return true;
}

bool thread_stack_follow(const struct thread_stacks *thread_stacks,
			 struct thread_stack *thread_stack, struct unbroken_run unbroken_run,
			 const struct sample *branch)
{
	const struct stack_model *model = thread_stacks->model;

	if (!unbroken_run_equal(unbroken_run, thread_stack->unbroken_run)) {
		if (model && thread_stack->unbroken_run.queue)
			model->on_break(thread_stack->stack,
					unbroken_run.queue == thread_stack->unbroken_run.queue
						? STACK_BREAK_HOLE
						: STACK_BREAK_MIGRATION);
		thread_stack->branch_count = 0;
		thread_stack->unbroken_run = unbroken_run;
	}
	if (thread_stacks->ring_size && !remember(thread_stack, thread_stacks->ring_size, branch))
		return false;
	return !model || model->follow(thread_stack->stack, branch);
}

static struct place find_place(const struct thread_stacks *thread_stacks, uint64_t address)
{
	return resolver_place(thread_stacks->resolver,
			      synth_config_cpumode(thread_stacks->config, address), address);
}

/* How many of the innermost entries belong to the interrupt that took the sample. */
static size_t entries_of_handler(const struct thread_stacks *thread_stacks,
				 const struct thread_stack *thread_stack, uint64_t ip)
{
	size_t depth = thread_stacks->model->depth(thread_stack->stack), count = 0;

	for (; count < depth; count++) {
		uint64_t address =
			thread_stacks->model->entry(thread_stack->stack, count).return_address;

		if (address == ip || !synth_config_is_kernel(thread_stacks->config, address))
			break;
	}
	return count;
}

const struct stack *thread_stack_frames(struct thread_stacks *thread_stacks,
					const struct thread_stack *thread_stack,
					const struct sample *sample)
{
	const struct stack_model *model = thread_stacks->model;
	bool is_late = sample->source != SOURCE_PT && sample->details->record;
	size_t depth = model->depth(thread_stack->stack), count = 0;
	size_t at =
		is_late ? entries_of_handler(thread_stacks, thread_stack, sample->ip.address) : 0;
	/* perf spends an entry on each change between kernel and user space. */
	int room = (int)thread_stacks->config->itrace.chain_size + 1;
	struct frame *frames = thread_stacks->frames;

	/* perf counts on the sample's interrupt to have left its address on the stack. */
	if (!is_late || at == depth) {
		frames[count++] = (struct frame){ sample->ip, FRAME_TRACED, sample->cpumode };
		room -= 2;
	}
	for (; at < depth; at++) {
		struct stack_entry entry = model->entry(thread_stack->stack, at);
		enum perf_cpumode cpumode =
			synth_config_cpumode(thread_stacks->config, entry.return_address);
		bool is_caller = count || entry.return_address != sample->ip.address;

		if ((room -= count && cpumode == frames[count - 1].cpumode ? 1 : 2) < 0)
			break;
		frames[count++] =
			(struct frame){ find_place(thread_stacks, entry.return_address),
					(uint8_t)entry.origin, (uint8_t)cpumode, is_caller };
	}
	thread_stacks->stack =
		(struct stack){ frames, count, at < depth ? STACK_CUT_BY_OPTION : STACK_NOT_CUT };
	return &thread_stacks->stack;
}

/* Age 0 is the newest. */
static const struct past_branch *branch_of_age(const struct thread_stacks *thread_stacks,
					       const struct thread_stack *thread_stack, size_t age)
{
	return &thread_stack->ring
			.items[(thread_stack->branch_count - 1 - age) % thread_stacks->ring_size];
}

/* Whether a branch was taken before the event at `ip`, and not on the way to its record. */
static bool precedes_event(const struct thread_stacks *thread_stacks,
			   const struct thread_stack *thread_stack, size_t age, uint64_t ip)
{
	const struct synth_config *config = thread_stacks->config;
	const struct past_branch *branch = branch_of_age(thread_stacks, thread_stack, age);

	if (branch->to && !synth_config_is_kernel(config, branch->to))
		return true;
	if (!synth_config_is_kernel(config, ip))
		return false;
	return !synth_config_is_kernel(config, branch->from) ||
	       (age && branch->to <= ip &&
		ip <= branch_of_age(thread_stacks, thread_stack, age - 1)->from);
}

const struct sample_branches *thread_stack_branches(struct thread_stacks *thread_stacks,
						    const struct thread_stack *thread_stack,
						    const struct sample *sample)
{
	size_t kept = MIN(thread_stack->branch_count, thread_stacks->ring_size), age = 0, count = 0;
	bool is_late = sample->details && sample->details->record;

	while (is_late && age < kept &&
	       !precedes_event(thread_stacks, thread_stack, age, sample->ip.address))
		age++;
	for (; age < kept && count < thread_stacks->config->itrace.last_branch_count; age++) {
		const struct past_branch *branch = branch_of_age(thread_stacks, thread_stack, age);

		thread_stacks->branch_items[count++] = (struct sample_branch){
			find_place(thread_stacks, branch->from),
			find_place(thread_stacks, branch->to),
			{ .from = branch->from,
			  .to = branch->to,
			  .in_transaction = branch->flags & FLAG_IN_TRANSACTION,
			  .aborted = branch->flags & FLAG_ABORT },
		};
	}
	thread_stacks->branches = (struct sample_branches){ thread_stacks->branch_items, count };
	return &thread_stacks->branches;
}
