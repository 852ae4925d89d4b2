/* The steps between two marks: in spans where that can be, else an instruction at a time. */
#include "decoder/synth/lane.h"

/* So that no single span makes a consumer's batch much too heavy. */
enum { SPAN_MOST_STEPS = 256 };

#define KIND(name) (1u << X86_INSN_##name)

/* These may enter user space, where the time is estimated. */
static const uint32_t far_kinds = KIND(FAR_JUMP) | KIND(FAR_CALL) | KIND(FAR_RETURN) |
				  KIND(SYSCALL) | KIND(SYSRET) | KIND(INTERRUPT) | KIND(IRET) |
				  KIND(VM_ENTRY) | KIND(VM_CALL);
static const uint32_t near_kinds_with_packet =
	KIND(CONDITIONAL) | KIND(RETURN) | KIND(JUMP_INDIRECT) | KIND(CALL_INDIRECT);

static const struct block *block_of(const struct lane *lane, uint32_t step)
{
	return &lane->recipe->trace->graph.blocks[step_block(step)];
}

/* What runs after the step at `index`. Block 0 if more than time or bias changes first. */
static struct spot spot_after(const struct lane *lane, size_t index)
{
	const struct path *path = lane->chunk.path;
	struct spot next = { .bias = lane->bias };

	for (const struct mark *mark = &path->marks.items[lane->mark];
	     mark <= vector_last(&path->marks) && mark->step == index + 1; mark++) {
		if (mark->kind == MARK_BIAS)
			next.bias = mark->bias;
		else if (mark->kind != MARK_TIME)
			return (struct spot){ 0 };
	}
	if (index + 1 < path->steps.count)
		next.block = step_block(path->steps.items[index + 1]);
	return next;
}

static bool has_span_samples(const struct lane *lane)
{
	return lane->is_in_window &&
	       (lane->recipe->every_instruction || lane->recipe->branch_kinds);
}

/* Whether steps can pass without a look at the clock, the period or the count of samples. */
static bool can_glide(const struct lane *lane)
{
	const struct outlet *outlet = lane->outlet;

	if (lane->clock.dated.ticks > lane->clock.now || !lane->period.is_steady ||
	    (lane->clock.now >= lane->limit && lane->is_near_window) ||
	    lane->cycles.is_reportable & outlet->options.wants_cycles)
		return false;
	return !has_span_samples(lane) ||
	       (outlet->makes_spans && !outlet->to_skip &&
		(!lane->recipe->every_instruction || lane->period.last == lane->instructions));
}

/* Whether the marks at `end` let the step before them be part of a span. */
static bool can_glide_into_mark(const struct lane *lane, size_t end)
{
	return spot_after(lane, end - 1).block &&
	       !may_leave_kernel_at(&lane->chunk.path->marks.items[lane->mark], lane->recipe);
}

/* A bit for each kind of instruction that a span cannot take in. */
static uint32_t find_lone_kinds(const struct lane *lane)
{
	uint32_t followed = lane->is_in_window ? lane->outlet->lone_kinds : 0;

	/* A thread's first branch on a new leg, of whatever kind, is when its history breaks. */
	if (followed && !(lane->history && leg_equal(lane->history->leg, lane->leg)) &&
	    histories_branch_flags(&lane->outlet->histories))
		followed = insn_kinds_with(FLAG_BRANCH);
	return far_kinds | followed | (lane->clock.has_news ? near_kinds_with_packet : 0);
}

static void emit_span(struct lane *lane, size_t count, struct spot next)
{
	struct outlet *outlet = lane->outlet;
	struct sample_span span = {
		.occasion = lane_occasion(lane),
		.steps = &lane->chunk.path->steps.items[lane->step],
		.count = (uint32_t)count,
		.skipped = lane->recipe->every_instruction ? lane->insn : 0,
		.bias = lane->bias,
		.next = next,
	};

	if (!outlet->failed &&
	    !outlet->sink.take_span(outlet->sink.samples.context, &span, outlet->err))
		outlet->failed = true;
}

/* Passes steps that need no attention: up to `end`, unless it leaps. False if it got nowhere. */
static bool glide(struct lane *lane, size_t end)
{
	if (!can_glide(lane))
		return false;
	if (lane->outlet->makes_passages && !lane->clock.has_news)
		return lane_leap(lane);

	const struct block *blocks = lane->recipe->trace->graph.blocks;
	const uint32_t *steps = lane->chunk.path->steps.items;
	bool takes_all = lane->recipe->every_instruction;
	uint32_t lone_kinds = find_lone_kinds(lane);
	uint64_t due = takes_all ? NEVER_DUE : lane->period.due;
	uint64_t instructions = lane->instructions - lane->insn;
	size_t stop = can_glide_into_mark(lane, end) ? end : end - 1;
	size_t at = lane->step;
	unsigned insn = 0;

	stop = MIN(stop, at + SPAN_MOST_STEPS - 1);
	/* Mostly only a far branch needs attention, and that can only be the step before a mark. */
	if (lone_kinds == far_kinds && !lane->outlet->counts_instructions && at < stop)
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
	if (at == lane->step && insn <= lane->insn)
		return false;

	if (has_span_samples(lane))
		emit_span(lane, at - lane->step + (insn > 0),
			  insn ? (struct spot){ 0 } : spot_after(lane, at - 1));
	lane->step = at;
	lane->insn = insn;
	lane->instructions = instructions + insn;
	if (takes_all) {
		lane->period.last = lane->instructions;
		lane->period.due = lane->instructions + 1;
	}
	return true;
}

/* The next instruction at which a lane has to look closely. */
struct halt {
	uint32_t step;
	unsigned count; /* of instructions up to it, and with it */
	bool is_last, is_sampled, ends_trace;
	struct spot next; /* where it branches, if the block there is known */
	uint64_t to;	  /* the same as an address. It is 0 if the branch cannot affect the time */
};

static struct halt find_halt(struct lane *lane, size_t end)
{
	const struct mark *mark = &lane->chunk.path->marks.items[lane->mark];
	struct halt halt = { .step = lane->chunk.path->steps.items[lane->step] };
	unsigned left = block_of(lane, halt.step)->insn_count - lane->insn;

	lane_plan_period(lane);
	halt.is_sampled = lane->period.due - lane->instructions <= left;
	halt.count = halt.is_sampled ? (unsigned)(lane->period.due - lane->instructions) : left;
	halt.is_last = halt.count == left;
	if (!halt.is_last)
		return halt;
	halt.ends_trace =
		lane->step + 1 == end && mark->kind == MARK_END && mark->flags & MARK_BY_BRANCH;
	if (!step_taken(halt.step) && !halt.ends_trace)
		return halt;
	halt.next = spot_after(lane, lane->step);
	/* A branch that does affect it is followed by a mark. An address costs a cache miss. */
	if (lane->step + 1 == end)
		halt.to =
			halt.next.block ? place_of_spot(lane->recipe, halt.next).address : mark->ip;
	return halt;
}

static bool is_branch(const struct halt *halt)
{
	return halt->is_last && (step_taken(halt->step) || halt->ends_trace);
}

static bool arrive_at(struct lane *lane, const struct halt *halt)
{
	const struct block_info *info = &lane->recipe->trace->graph.infos[step_block(halt->step)];
	bool is_sample = halt->is_sampled || is_branch(halt);

	if (halt->ends_trace || (halt->is_last && block_needs_packet(block_of(lane, halt->step))))
		lane_date(lane, is_sample);
	return !is_sample ||
	       lane_arrive(lane, halt->to ? lane->bias + info->offset : 0, halt->to, halt->count);
}

static void emit_samples(struct lane *lane, const struct halt *halt)
{
	struct occasion occasion = lane_occasion(lane);
	struct traced_sample traced;

	traced_sample_init_insn(&traced, lane->recipe, &occasion,
				(struct spot){ lane->bias, step_block(halt->step) },
				lane->insn - 1);
	if (halt->ends_trace)
		traced.trace.flags |= FLAG_BRANCH | FLAG_TRACE_END;
	if (halt->next.block)
		traced.trace.to = place_of_spot(lane->recipe, halt->next);
	else
		traced.trace.to = lane_place(lane, halt->to);
	if (is_branch(halt) && block_of(lane, halt->step)->exit == EXIT_FAR)
		lane_toggle_interrupts(lane, &traced);
	if (halt->is_sampled)
		lane_emit(lane, &traced, TRACED_INSTRUCTION);
	if (is_branch(halt))
		lane_emit_branch(lane, &traced);
}

static void retire(struct lane *lane, const struct halt *halt)
{
	const struct reading *packet = &lane->clock.packet;

	lane->insn += halt->count;
	lane->instructions += halt->count;
	if (halt->is_sampled || is_branch(halt))
		emit_samples(lane, halt);
	if (halt->is_sampled)
		period_advance(&lane->period,
			       packet->ticks + lane->instructions - packet->instructions);
	lane->cycles.is_reportable = false;
	if (!halt->is_last)
		return;
	if (block_of(lane, halt->step)->exit != EXIT_FALL)
		lane->period.is_planned = false;
	lane->step++;
	lane->insn = 0;
}

bool lane_run_steps(struct lane *lane)
{
	for (size_t end; lane->step < (end = lane->chunk.path->marks.items[lane->mark].step);) {
		lane_plan_period(lane);
		if (glide(lane, end))
			continue;

		struct halt halt = find_halt(lane, end);
		uint64_t leg = lane->leg.number;

		if (!arrive_at(lane, &halt))
			return false;
		/* If a window has just opened, the period has changed. */
		if (lane->leg.number == leg && !glide(lane, end))
			retire(lane, &halt);
	}
	return true;
}
