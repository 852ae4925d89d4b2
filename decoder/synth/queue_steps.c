/* The steps between two marks: in runs where that can be, else an instruction at a time. */
#include "decoder/synth/queue.h"

/* So that no single run makes a consumer's batch much too heavy. */
enum { RUN_MOST_STEPS = 256 };

#define KIND(name) (1u << X86_INSN_##name)

/* These may enter user space, where the time is estimated. */
static const uint32_t far_kinds = KIND(FAR_JUMP) | KIND(FAR_CALL) | KIND(FAR_RETURN) |
				  KIND(SYSCALL) | KIND(SYSRET) | KIND(INTERRUPT) | KIND(IRET) |
				  KIND(VM_ENTRY) | KIND(VM_CALL);
static const uint32_t near_kinds_with_packet =
	KIND(CONDITIONAL) | KIND(RETURN) | KIND(JUMP_INDIRECT) | KIND(CALL_INDIRECT);

static const struct block *block_of(const struct synth_queue *queue, uint32_t step)
{
	return &queue->config->trace->graph.blocks[step_block(step)];
}

/* What runs after the step at `index`. Block 0 if more than time or bias changes first. */
static struct block_address block_after(const struct synth_queue *queue, size_t index)
{
	const struct path *path = queue->chunk.path;
	struct block_address next = { .bias = queue->bias };

	for (const struct mark *mark = &path->marks.items[queue->mark];
	     mark <= vector_last(&path->marks) && mark->step == index + 1; mark++) {
		if (mark->kind == MARK_BIAS)
			next.bias = mark->bias;
		else if (mark->kind != MARK_TIME)
			return (struct block_address){ 0 };
	}
	if (index + 1 < path->steps.count)
		next.block = step_block(path->steps.items[index + 1]);
	return next;
}

static bool has_run_samples(const struct synth_queue *queue)
{
	return queue->is_in_window &&
	       (queue->config->every_instruction || queue->config->branch_kinds);
}

/* Whether steps can pass without a look at the clock, the period or the count of samples. */
static bool steps_are_plain(const struct synth_queue *queue)
{
	const struct synth_output *output = queue->output;

	if (queue->clock.dated.ticks > queue->clock.now || !queue->period.is_steady ||
	    (queue->clock.now >= queue->limit && queue->is_near_window) ||
	    queue->cycles.is_reportable & output->options.wants_cycles)
		return false;
	return !has_run_samples(queue) ||
	       (output->makes_runs && !output->to_skip &&
		(!queue->config->every_instruction || queue->period.last == queue->instructions));
}

/* Whether the marks at `end` let the step before them be part of a run. */
static bool is_plain_up_to_mark(const struct synth_queue *queue, size_t end)
{
	return block_after(queue, end - 1).block &&
	       !may_leave_kernel_at(&queue->chunk.path->marks.items[queue->mark], queue->config);
}

/* A bit for each kind of instruction that a run cannot take in. */
static uint32_t find_lone_kinds(const struct synth_queue *queue)
{
	uint32_t followed = queue->is_in_window ? queue->output->lone_kinds : 0;

	/* A thread's first branch on a new unbroken run, of whatever kind, is when its thread stack
	 * breaks. */
	if (followed &&
	    !(queue->thread_stack &&
	      unbroken_run_equal(queue->thread_stack->run, queue->unbroken_run)) &&
	    thread_stacks_branch_flags(&queue->output->thread_stacks))
		followed = insn_kinds_with(FLAG_BRANCH);
	return far_kinds | followed | (queue->clock.has_news ? near_kinds_with_packet : 0);
}

static void emit_run(struct synth_queue *queue, size_t count, struct block_address next)
{
	struct synth_output *output = queue->output;
	struct sample_run run = {
		.header = queue_header(queue),
		.steps = &queue->chunk.path->steps.items[queue->step],
		.count = (uint32_t)count,
		.skipped = queue->config->every_instruction ? queue->insn : 0,
		.bias = queue->bias,
		.next = next,
	};

	if (!output->failed &&
	    !output->sink.take_run(output->sink.samples.context, &run, output->err))
		output->failed = true;
}

/* Passes steps that need no attention: up to `end`, or further in a batch. False if it got nowhere.
 */
static bool pass_plain_steps(struct synth_queue *queue, size_t end)
{
	if (!steps_are_plain(queue))
		return false;
	if (queue->output->makes_batches && !queue->clock.has_news)
		return queue_emit_batch(queue);

	const struct block *blocks = queue->config->trace->graph.blocks;
	const uint32_t *steps = queue->chunk.path->steps.items;
	bool takes_all = queue->config->every_instruction;
	uint32_t lone_kinds = find_lone_kinds(queue);
	uint64_t due = takes_all ? NEVER_DUE : queue->period.due;
	uint64_t instructions = queue->instructions - queue->insn;
	size_t stop = is_plain_up_to_mark(queue, end) ? end : end - 1;
	size_t at = queue->step;
	unsigned insn = 0;

	stop = MIN(stop, at + RUN_MOST_STEPS - 1);
	/* Mostly only a far branch needs attention, and that can only be the step before a mark. */
	if (lone_kinds == far_kinds && !queue->output->counts_instructions && at < stop)
		at = stop - 1;
	for (; at < stop; at++) {
		const struct block *block = &blocks[step_block(steps[at])];

		if (lone_kinds >> block->last_kind & 1 || instructions + block->insn_count >= due)
			break;
		instructions += block->insn_count;
	}
	/* Of the step that needs attention, only the last instruction does. */
	if (takes_all && at < end)
		insn = blocks[step_block(steps[at])].insn_count - 1u;
	if (at == queue->step && insn <= queue->insn)
		return false;

	if (has_run_samples(queue))
		emit_run(queue, at - queue->step + (insn > 0),
			 insn ? (struct block_address){ 0 } : block_after(queue, at - 1));
	queue->step = at;
	queue->insn = insn;
	queue->instructions = instructions + insn;
	if (takes_all) {
		queue->period.last = queue->instructions;
		queue->period.due = queue->instructions + 1;
	}
	return true;
}

/* The next instruction at which a queue has to look closely. */
struct halt {
	uint32_t step;
	unsigned count; /* of instructions up to it, and with it */
	bool is_last, is_sampled, ends_trace;
	struct block_address next; /* where it branches, if the block there is known */
	uint64_t to; /* the same as an address. It is 0 if the branch cannot affect the time */
};

static struct halt find_halt(struct synth_queue *queue, size_t end)
{
	const struct mark *mark = &queue->chunk.path->marks.items[queue->mark];
	struct halt halt = { .step = queue->chunk.path->steps.items[queue->step] };
	unsigned left = block_of(queue, halt.step)->insn_count - queue->insn;

	queue_plan_period(queue);
	halt.is_sampled = queue->period.due - queue->instructions <= left;
	halt.count = halt.is_sampled ? (unsigned)(queue->period.due - queue->instructions) : left;
	halt.is_last = halt.count == left;
	if (!halt.is_last)
		return halt;
	halt.ends_trace =
		queue->step + 1 == end && mark->kind == MARK_END && mark->flags & MARK_BY_BRANCH;
	if (!step_taken(halt.step) && !halt.ends_trace)
		return halt;
	halt.next = block_after(queue, queue->step);
	/* A branch that does affect it is followed by a mark. An address costs a cache miss. */
	if (queue->step + 1 == end)
		halt.to = halt.next.block ? place_of_block_address(queue->config, halt.next).address
					  : mark->ip;
	return halt;
}

static bool is_branch(const struct halt *halt)
{
	return halt->is_last && (step_taken(halt->step) || halt->ends_trace);
}

static bool arrive_at(struct synth_queue *queue, const struct halt *halt)
{
	const struct block_info *info = &queue->config->trace->graph.infos[step_block(halt->step)];
	bool is_sample = halt->is_sampled || is_branch(halt);

	if (halt->ends_trace || (halt->is_last && block_needs_packet(block_of(queue, halt->step))))
		queue_date(queue, is_sample);
	return !is_sample || queue_arrive(queue, halt->to ? queue->bias + info->offset : 0,
					  halt->to, halt->count);
}

static void emit_samples(struct synth_queue *queue, const struct halt *halt)
{
	struct sample_header header = queue_header(queue);
	struct traced_sample traced;

	traced_sample_init_insn(&traced, queue->config, &header,
				(struct block_address){ queue->bias, step_block(halt->step) },
				queue->insn - 1);
	if (halt->ends_trace)
		traced.trace.flags |= FLAG_BRANCH | FLAG_TRACE_END;
	if (halt->next.block)
		traced.trace.to = place_of_block_address(queue->config, halt->next);
	else
		traced.trace.to = queue_place(queue, halt->to);
	if (is_branch(halt) && block_of(queue, halt->step)->exit == EXIT_FAR)
		queue_toggle_interrupts(queue, &traced);
	if (halt->is_sampled)
		queue_emit(queue, &traced, TRACED_INSTRUCTION);
	if (is_branch(halt))
		queue_emit_branch(queue, &traced);
}

static void retire(struct synth_queue *queue, const struct halt *halt)
{
	const struct reading *packet = &queue->clock.packet;

	queue->insn += halt->count;
	queue->instructions += halt->count;
	if (halt->is_sampled || is_branch(halt))
		emit_samples(queue, halt);
	if (halt->is_sampled)
		period_advance(&queue->period,
			       packet->ticks + queue->instructions - packet->instructions);
	queue->cycles.is_reportable = false;
	if (!halt->is_last)
		return;
	if (block_of(queue, halt->step)->exit != EXIT_FALL)
		queue->period.is_planned = false;
	queue->step++;
	queue->insn = 0;
}

bool queue_run_steps(struct synth_queue *queue)
{
	for (size_t end; queue->step < (end = queue->chunk.path->marks.items[queue->mark].step);) {
		queue_plan_period(queue);
		if (pass_plain_steps(queue, end))
			continue;

		struct halt halt = find_halt(queue, end);
		uint64_t unbroken_run = queue->unbroken_run.number;

		if (!arrive_at(queue, &halt))
			return false;
		/* If a window has just opened, the period has changed. */
		if (queue->unbroken_run.number == unbroken_run && !pass_plain_steps(queue, end))
			retire(queue, &halt);
	}
	return true;
}
