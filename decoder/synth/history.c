#include "decoder/synth/history.h"

/* Room for the branches that the kernel takes between an event and its record. */
enum { BRANCHES_OF_HANDLER = 1024 };

bool histories_init(struct histories *histories, const struct recipe *recipe,
		    const struct stack_model *model, struct resolver *resolver)
{
	const struct itrace *itrace = &recipe->itrace;

	*histories = (struct histories){
		.recipe = recipe,
		.model = model,
		.resolver = resolver,
		.ring_size = itrace->last_branch_count,
	};
	if (itrace->adds_last_branches)
		histories->ring_size +=
			recipe->trace->settings.traces_kernel ? BRANCHES_OF_HANDLER : 1;
	histories->frames =
		arena_alloc(&histories->arena, itrace->chain_size + 1, sizeof(struct frame));
	histories->branch_items = arena_alloc(&histories->arena, itrace->last_branch_count + 1,
					      sizeof(struct sample_branch));
	return histories->frames && histories->branch_items;
}

void histories_deinit(struct histories *histories)
{
	vector_for_each(entry, &histories->threads.entries) {
		if (!entry->value)
			continue;
		if (entry->value->stack)
			histories->model->deinit(entry->value->stack);
		vector_deinit(&entry->value->ring);
	}
	history_map_deinit(&histories->threads);
	arena_deinit(&histories->arena);
}

unsigned histories_branch_flags(const struct histories *histories)
{
	if (histories->ring_size)
		return FLAG_BRANCH;
	return histories->model ? histories->model->branch_flags : 0;
}

struct history *histories_get(struct histories *histories, const struct task *task, int32_t cpu)
{
	struct history **history =
		history_map_insert(&histories->threads, thread_number(task, cpu));

	if (!history || (!*history && !(*history = ARENA_NEW(&histories->arena, struct history))))
		return NULL;
	if (histories->model && !(*history)->stack &&
	    !((*history)->stack = arena_alloc(&histories->arena, 1, histories->model->state_size)))
		return NULL;
	return *history;
}

static bool remember(struct history *history, size_t ring_size, const struct sample *branch)
{
	size_t slot = history->branch_count % ring_size;

	if (!vector_extend_to(&history->ring, slot + 1))
		return false;
	history->ring.items[slot] =
		(struct past_branch){ branch->ip.address, branch->trace->to.address,
				      branch->trace->flags };
	history->branch_count++;
	return true;
}

bool history_follow(const struct histories *histories, struct history *history, struct leg leg,
		    const struct sample *branch)
{
	const struct stack_model *model = histories->model;

	if (!leg_equal(leg, history->leg)) {
		if (model && history->leg.queue)
			model->on_break(history->stack, leg.queue == history->leg.queue
								? STACK_BREAK_HOLE
								: STACK_BREAK_MIGRATION);
		history->branch_count = 0;
		history->leg = leg;
	}
	if (histories->ring_size && !remember(history, histories->ring_size, branch))
		return false;
	return !model || model->follow(history->stack, branch);
}

static struct place find_place(const struct histories *histories, uint64_t address)
{
	return resolver_place(histories->resolver, recipe_cpumode(histories->recipe, address),
			      address);
}

/* How many of the innermost entries belong to the interrupt that took the sample. */
static size_t entries_of_handler(const struct histories *histories, const struct history *history,
				 uint64_t ip)
{
	size_t depth = histories->model->depth(history->stack), count = 0;

	for (; count < depth; count++) {
		uint64_t address = histories->model->entry(history->stack, count).return_address;

		if (address == ip || !recipe_is_kernel(histories->recipe, address))
			break;
	}
	return count;
}

const struct stack *history_stack(struct histories *histories, const struct history *history,
				  const struct sample *sample)
{
	const struct stack_model *model = histories->model;
	bool is_late = sample->source != SOURCE_PT && sample->details->record;
	size_t depth = model->depth(history->stack), count = 0;
	size_t at = is_late ? entries_of_handler(histories, history, sample->ip.address) : 0;
	/* perf spends an entry on each change between kernel and user space. */
	int room = (int)histories->recipe->itrace.chain_size + 1;
	struct frame *frames = histories->frames;

	/* perf counts on the sample's interrupt to have left its address on the stack. */
	if (!is_late || at == depth) {
		frames[count++] = (struct frame){ sample->ip, FRAME_TRACED, sample->cpumode };
		room -= 2;
	}
	for (; at < depth; at++) {
		struct stack_entry entry = model->entry(history->stack, at);
		enum perf_cpumode cpumode = recipe_cpumode(histories->recipe, entry.return_address);
		bool is_caller = count || entry.return_address != sample->ip.address;

		if ((room -= count && cpumode == frames[count - 1].cpumode ? 1 : 2) < 0)
			break;
		frames[count++] =
			(struct frame){ find_place(histories, entry.return_address),
					(uint8_t)entry.origin, (uint8_t)cpumode, is_caller };
	}
	histories->stack =
		(struct stack){ frames, count, at < depth ? STACK_CUT_BY_OPTION : STACK_NOT_CUT };
	return &histories->stack;
}

/* Age 0 is the newest. */
static const struct past_branch *branch_of_age(const struct histories *histories,
					       const struct history *history, size_t age)
{
	return &history->ring.items[(history->branch_count - 1 - age) % histories->ring_size];
}

/* Whether a branch was taken before the event at `ip`, and not on the way to its record. */
static bool precedes_event(const struct histories *histories, const struct history *history,
			   size_t age, uint64_t ip)
{
	const struct recipe *recipe = histories->recipe;
	const struct past_branch *branch = branch_of_age(histories, history, age);

	if (branch->to && !recipe_is_kernel(recipe, branch->to))
		return true;
	if (!recipe_is_kernel(recipe, ip))
		return false;
	return !recipe_is_kernel(recipe, branch->from) ||
	       (age && branch->to <= ip && ip <= branch_of_age(histories, history, age - 1)->from);
}

const struct sample_branches *history_branches(struct histories *histories,
					       const struct history *history,
					       const struct sample *sample)
{
	size_t kept = MIN(history->branch_count, histories->ring_size), age = 0, count = 0;
	bool is_late = sample->details && sample->details->record;

	while (is_late && age < kept &&
	       !precedes_event(histories, history, age, sample->ip.address))
		age++;
	for (; age < kept && count < histories->recipe->itrace.last_branch_count; age++) {
		const struct past_branch *branch = branch_of_age(histories, history, age);

		histories->branch_items[count++] = (struct sample_branch){
			find_place(histories, branch->from),
			find_place(histories, branch->to),
			{ .from = branch->from,
			  .to = branch->to,
			  .in_transaction = branch->flags & FLAG_IN_TRANSACTION,
			  .aborted = branch->flags & FLAG_ABORT },
		};
	}
	histories->branches = (struct sample_branches){ histories->branch_items, count };
	return &histories->branches;
}
