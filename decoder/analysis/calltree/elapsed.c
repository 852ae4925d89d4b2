#include "decoder/analysis/calltree/elapsed.h"

#include "decoder/analysis/calltree/parts.h"
#include "decoder/analysis/timeline/absence.h"

static uint64_t in_ns(const struct elapsed *elapsed, uint64_t ticks)
{
	return tsc_to_ns(&elapsed->trace->settings.conversion, ticks);
}

static uint64_t in_ticks(const struct elapsed *elapsed, uint64_t ns)
{
	return tsc_from_ns(&elapsed->trace->settings.conversion, ns);
}

bool elapsed_init(struct elapsed *elapsed)
{
	const struct query *query = elapsed->query;

	elapsed->trace = session_trace(query->session);
	elapsed->whole_units = -BIT(trace_charge_shift(elapsed->trace));
	return tick_windows_init(&elapsed->windows, query) &&
	       leaves_init(&elapsed->leaves, query->session);
}

void elapsed_deinit(struct elapsed *elapsed)
{
	vector_deinit(&elapsed->windows);
	vector_deinit(&elapsed->accounts);
	thread_set_deinit(&elapsed->met);
}

static uint64_t wanted_before(const struct elapsed *elapsed, uint64_t ticks)
{
	return tick_windows_before(&elapsed->windows, ticks);
}

/* NULL until the thread has been seen at a known time. */
static struct thread_account *account_of(struct elapsed *elapsed,
					 const struct tracked_thread *thread)
{
	bool is_open = thread->number < elapsed->accounts.count &&
		       elapsed->accounts.items[thread->number].is_open;

	return is_open ? &elapsed->accounts.items[thread->number] : NULL;
}

uint32_t elapsed_cpu_task(struct elapsed *elapsed, const struct tracked_thread *thread)
{
	if (!stretch_holds(&elapsed->query->stretch, thread))
		return NO_CPU_TASK;
	return contexts_cpu_task(elapsed->contexts, &elapsed->options->order,
				 elapsed->query->filter, thread->cpu_task);
}

/* The key, but for its function, of a leaf under the stack that the thread went out of sight in. */
static struct context_key key_under_stack(const struct elapsed *elapsed,
					  const struct tracked_thread *thread)
{
	enum { MOST_LEAVES = 2 };
	const struct call_stack *stack = &thread->stack;
	size_t depth = MIN(stack->frames.count, MOST_FRAMES - MOST_LEAVES);
	const struct call_frame *top = &stack->frames.items[depth - 1];
	const struct function *function = top->function;
	/* An interrupt comes before an instruction, and a branch is known by its end. */
	uint64_t offset = stack->paused_at.offset - !thread->was_interrupted;
	bool has_site = elapsed->options->by_site && function && offset >= function->start &&
			offset < function->end;
	uint64_t site = has_site ? call_tree_site(elapsed->places, function, offset) : 0;

	return (struct context_key){ NULL, top->context, context_way(LINK_CALL, site) };
}

/* Gives a leaf all that the thread has not used up before `until`. */
static void add_leaf(struct elapsed *elapsed, const struct tracked_thread *thread, enum leaf leaf,
		     uint64_t until)
{
	struct thread_account *account = account_of(elapsed, thread);
	struct contexts *contexts = elapsed->contexts;
	struct context_key key = { .parent = ROOT_CONTEXT };
	uint64_t wanted = wanted_before(elapsed, until);

	if (wanted <= account->used)
		return;

	uint64_t ticks = wanted - account->used;
	uint32_t cpu_task = elapsed_cpu_task(elapsed, thread);

	account->used = wanted;
	/* The idle task and an unknown one are no threads that wait. */
	if (cpu_task == NO_CPU_TASK || (leaf != LEAF_UNTIMED && thread->cpu_task.tid <= TID_IDLE))
		return;
	if (leaf != LEAF_UNTIMED && thread->stack.frames.count) {
		key = key_under_stack(elapsed, thread);
		/* What it waited in is lost. */
		if (leaf == LEAF_OFF_CPU && absence_is_gap(thread)) {
			key.function = elapsed->leaves.of[LEAF_GAP];
			key = (struct context_key){ .parent = contexts_get(contexts, key) };
		}
	}
	key.function = elapsed->leaves.of[leaf];
	contexts_counts(contexts, contexts_get(contexts, key), cpu_task)->more += ticks;
}

/* For the parts of an absence that are not known to be off the CPU. */
static enum leaf leaf_on_cpu(const struct elapsed *elapsed, const struct tracked_thread *thread)
{
	const struct call_stack *stack = &thread->stack;

	if (!stack->frames.count)
		return LEAF_UNTRACED;
	if (absence_is_gap(thread))
		return LEAF_GAP;
	/* Nothing tells when the thread went out of sight, so it may have run for most of it. */
	if (trace_settings_has_only_tsc(&elapsed->trace->settings) || absence_is_switch(thread))
		return LEAF_UNTIMED;
	if (stack->absence != ABSENCE_PAUSE || call_stack_top(stack)->in_kernel)
		return LEAF_UNTRACED;
	return thread->was_interrupted ? LEAF_INTERRUPT : LEAF_SYSCALL;
}

/* `until` is in ticks, and is where the account is to stand afterwards. */
static void add_parts(struct elapsed *elapsed, const struct tracked_thread *thread,
		      struct absence_parts parts, uint64_t until)
{
	enum leaf on_cpu = leaf_on_cpu(elapsed, thread);

	for (struct absence_part part; absence_next_part(&parts, &part);)
		add_leaf(elapsed, thread, part.is_off_cpu ? LEAF_OFF_CPU : on_cpu,
			 part.until == parts.until ? until
						   : MIN(in_ticks(elapsed, part.until), until));
}

static uint64_t last_wanted(const struct elapsed *elapsed)
{
	const struct time_windows *windows = &elapsed->query->windows;

	return windows->count ? vector_last(windows)->last : END_OF_TIME;
}

/* `born` is in nanoseconds. Until it is first seen, the thread waits in no stack. */
static void open_account(struct elapsed *elapsed, const struct tracked_thread *thread,
			 uint64_t born, uint64_t seen)
{
	uint64_t now = in_ns(elapsed, thread->now);

	if (!vector_extend_to(&elapsed->accounts, thread->number + 1)) {
		elapsed->contexts->failed = true;
		return;
	}
	elapsed->accounts.items[thread->number] = (struct thread_account){
		wanted_before(elapsed, born < now ? in_ticks(elapsed, born) : seen), true
	};
	add_parts(elapsed, thread, (struct absence_parts){ elapsed->trace, thread, born, now },
		  seen);
}

void elapsed_meet(struct elapsed *elapsed, const struct tracked_thread *thread)
{
	/* Whether a thread is met after the last window depends on the size of the chunks. */
	if (!thread->now || account_of(elapsed, thread) ||
	    in_ns(elapsed, thread->now) > last_wanted(elapsed))
		return;
	elapsed->contexts->failed |= !thread_set_insert(&elapsed->met, thread->id.thread);
	open_account(elapsed, thread, thread_lifetime(elapsed->query->session, thread).first,
		     thread->now & elapsed->whole_units);
}

void elapsed_add_unmet(struct elapsed *elapsed)
{
	const struct machine *machine = elapsed->trace->machine;
	const struct switches *switches = machine_switches(machine);
	struct time_window span = session_time_span(elapsed->query->session);
	uint64_t last = last_wanted(elapsed);

	for (size_t i = 0;
	     last < span.last && last >= span.first && i < switches_count_tasks(switches); i++) {
		struct task task = machine_task(machine, -1, switches_task_at(switches, i), last);
		struct tracked_thread thread = { .number = (uint32_t)elapsed->accounts.count,
						 .cpu_task = { -1, task.pid, task.tid, task.comm },
						 .now = in_ticks(elapsed, last + 1) };
		struct off_cpu_span off = switches_next_off_cpu(switches, task.tid, last);
		bool runs_again = task.exited > last && (off.out > last || off.in != END_OF_TIME);

		if (task.forked && task.forked <= last && runs_again &&
		    !thread_set_find(&elapsed->met, thread_number(&task, -1)))
			open_account(elapsed, &thread, MAX(task.forked, span.first), thread.now);
	}
}

uint64_t elapsed_charge(struct elapsed *elapsed, const struct tracked_thread *thread,
			const struct mark_time *time)
{
	elapsed_meet(elapsed, thread);

	struct thread_account *account = account_of(elapsed, thread);
	uint64_t end = time->ticks & elapsed->whole_units, wanted = wanted_before(elapsed, end);

	if (!account || wanted <= account->used)
		return 0;

	uint64_t start = wanted_before(elapsed, end - MIN(end, time->charged));
	uint64_t ticks = wanted - MAX(start, account->used);

	account->used += ticks;
	return ticks;
}

bool elapsed_accepts(struct elapsed *elapsed, const struct tracked_thread *thread,
		     const struct partial_tree *partial)
{
	const struct thread_account *account = account_of(elapsed, thread);
	uint64_t start = wanted_before(elapsed, partial->charges.start);
	uint64_t end = partial->advance.clock.ticks, wanted = wanted_before(elapsed, end) - start;

	if (!partial->charges.ticks)
		return true;
	if (!thread->is_in_window)
		return !wanted;
	return account && account->used <= start && wanted == end - partial->charges.start;
}

void elapsed_merge(struct elapsed *elapsed, const struct tracked_thread *thread,
		   const struct partial_tree *partial)
{
	if (partial->charges.ticks && thread->is_in_window)
		account_of(elapsed, thread)->used += partial->charges.ticks;
}

void elapsed_add_absence(struct elapsed *elapsed, const struct tracked_thread *thread,
			 uint64_t since)
{
	struct absence_parts parts = { elapsed->trace, thread, in_ns(elapsed, since),
				       in_ns(elapsed, thread->now) };

	if (!since || !account_of(elapsed, thread))
		return;
	add_leaf(elapsed, thread, LEAF_UNTIMED, since & elapsed->whole_units);
	add_parts(elapsed, thread, parts, thread->now & elapsed->whole_units);
}

void elapsed_add_rest(struct elapsed *elapsed, struct tracked_thread *thread)
{
	if (!account_of(elapsed, thread))
		return;
	absence_begin_last(thread);

	struct absence_parts parts = { elapsed->trace, thread, in_ns(elapsed, thread->now),
				       thread_lifetime(elapsed->query->session, thread).last };

	add_leaf(elapsed, thread, LEAF_UNTIMED, thread->now & elapsed->whole_units);
	add_parts(elapsed, thread, parts, in_ticks(elapsed, parts.until));
}
