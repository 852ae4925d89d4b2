#include "decoder/synth/thread_stack.h"

/* Room for the branches that the kernel takes between an event and its record. */
enum { BRANCHES_OF_HANDLER = 1024 };

bool thread_stacks_init(struct thread_stacks *stacks, const struct synth_config *config,
			bool keeps_calls, struct resolver *resolver)
{
	const struct itrace *itrace = &config->itrace;

	*stacks = (struct thread_stacks){
		.config = config,
		.keeps_calls = keeps_calls,
		.resolver = resolver,
		.ring_size = itrace->last_branch_count,
	};
	if (itrace->adds_last_branches)
		stacks->ring_size +=
			config->trace->settings.traces_kernel ? BRANCHES_OF_HANDLER : 1;
	stacks->frames = arena_alloc(&stacks->arena, itrace->chain_size + 1, sizeof(struct frame));
	stacks->branch_items = arena_alloc(&stacks->arena, itrace->last_branch_count + 1,
					   sizeof(struct sample_branch));
	return stacks->frames && stacks->branch_items;
}

void thread_stacks_deinit(struct thread_stacks *stacks)
{
	vector_for_each(entry, &stacks->threads.entries) {
		if (!entry->value)
			continue;
		vector_deinit(&entry->value->calls);
		vector_deinit(&entry->value->ring);
	}
	thread_stack_map_deinit(&stacks->threads);
	arena_deinit(&stacks->arena);
}

unsigned thread_stacks_branch_flags(const struct thread_stacks *stacks)
{
	if (stacks->ring_size)
		return FLAG_BRANCH;
	return stacks->keeps_calls ? PERF_STACK_BRANCHES : 0;
}

struct thread_stack *thread_stacks_get(struct thread_stacks *stacks, const struct task *task,
				       int32_t cpu)
{
	struct thread_stack **thread =
		thread_stack_map_insert(&stacks->threads, thread_number(task, cpu));

	if (thread && !*thread)
		*thread = ARENA_NEW(&stacks->arena, struct thread_stack);
	return thread ? *thread : NULL;
}

static bool remember(struct thread_stack *thread, size_t ring_size, const struct sample *branch)
{
	size_t slot = thread->branch_count % ring_size;

	if (!vector_extend_to(&thread->ring, slot + 1))
		return false;
	thread->ring.items[slot] =
		(struct past_branch){ branch->ip.address, branch->trace->to.address,
				      branch->trace->flags };
	thread->branch_count++;
	return true;
}

bool thread_stack_follow(const struct thread_stacks *stacks, struct thread_stack *thread,
			 struct unbroken_run run, const struct sample *branch)
{
	/* perf forgets all at a migration, and nothing at a gap. */
	if (!unbroken_run_equal(run, thread->run)) {
		thread->calls.count = 0;
		thread->branch_count = 0;
		thread->run = run;
	}
	if (stacks->ring_size && !remember(thread, stacks->ring_size, branch))
		return false;
	return !stacks->keeps_calls || perf_stack_follow(&thread->calls, branch);
}

static struct place find_place(const struct thread_stacks *stacks, uint64_t address)
{
	return resolver_place(stacks->resolver, synth_config_cpumode(stacks->config, address),
			      address);
}

/* How many of the innermost entries belong to the interrupt that took the sample. */
static size_t entries_of_handler(const struct thread_stacks *stacks,
				 const struct thread_stack *thread, uint64_t ip)
{
	size_t depth = thread->calls.count, count = 0;

	for (; count < depth; count++) {
		uint64_t address = perf_stack_return_address(&thread->calls, count);

		if (address == ip || !synth_config_is_kernel(stacks->config, address))
			break;
	}
	return count;
}

const struct stack *thread_stack_frames(struct thread_stacks *stacks,
					const struct thread_stack *thread,
					const struct sample *sample)
{
	bool is_late = sample->source != SOURCE_PT && sample->details->record;
	size_t depth = thread->calls.count, count = 0;
	size_t at = is_late ? entries_of_handler(stacks, thread, sample->ip.address) : 0;
	/* perf spends an entry on each change between kernel and user space. */
	int room = (int)stacks->config->itrace.chain_size + 1;
	struct frame *frames = stacks->frames;

	/* perf counts on the sample's interrupt to have left its address on the stack. */
	if (!is_late || at == depth) {
		frames[count++] = (struct frame){ sample->ip, FRAME_TRACED, sample->cpumode };
		room -= 2;
	}
	for (; at < depth; at++) {
		uint64_t address = perf_stack_return_address(&thread->calls, at);
		enum perf_cpumode cpumode = synth_config_cpumode(stacks->config, address);
		bool is_caller = count || address != sample->ip.address;

		if ((room -= count && cpumode == frames[count - 1].cpumode ? 1 : 2) < 0)
			break;
		frames[count++] = (struct frame){ find_place(stacks, address), FRAME_TRACED,
						  (uint8_t)cpumode, is_caller };
	}
	stacks->stack =
		(struct stack){ frames, count, at < depth ? STACK_CUT_BY_OPTION : STACK_NOT_CUT };
	return &stacks->stack;
}

/* Age 0 is the newest. */
static const struct past_branch *branch_of_age(const struct thread_stacks *stacks,
					       const struct thread_stack *thread, size_t age)
{
	return &thread->ring.items[(thread->branch_count - 1 - age) % stacks->ring_size];
}

/* Whether a branch was taken before the event at `ip`, and not on the way to its record. */
static bool precedes_event(const struct thread_stacks *stacks, const struct thread_stack *thread,
			   size_t age, uint64_t ip)
{
	const struct synth_config *config = stacks->config;
	const struct past_branch *branch = branch_of_age(stacks, thread, age);

	if (branch->to && !synth_config_is_kernel(config, branch->to))
		return true;
	if (!synth_config_is_kernel(config, ip))
		return false;
	return !synth_config_is_kernel(config, branch->from) ||
	       (age && branch->to <= ip && ip <= branch_of_age(stacks, thread, age - 1)->from);
}

const struct sample_branches *thread_stack_branches(struct thread_stacks *stacks,
						    const struct thread_stack *thread,
						    const struct sample *sample)
{
	size_t kept = MIN(thread->branch_count, stacks->ring_size), age = 0, count = 0;
	bool is_late = sample->details && sample->details->record;

	while (is_late && age < kept && !precedes_event(stacks, thread, age, sample->ip.address))
		age++;
	for (; age < kept && count < stacks->config->itrace.last_branch_count; age++) {
		const struct past_branch *branch = branch_of_age(stacks, thread, age);

		stacks->branch_items[count++] = (struct sample_branch){
			find_place(stacks, branch->from),
			find_place(stacks, branch->to),
			{ .from = branch->from,
			  .to = branch->to,
			  .in_transaction = branch->flags & FLAG_IN_TRANSACTION,
			  .aborted = branch->flags & FLAG_ABORT },
		};
	}
	stacks->branches = (struct sample_branches){ stacks->branch_items, count };
	return &stacks->branches;
}
