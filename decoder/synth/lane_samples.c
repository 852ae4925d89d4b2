/* Completes a lane's samples, and delivers them. */
#include "decoder/synth/lane.h"

/* The time by which to look up tasks and maps. */
static uint64_t sideband_time(const struct lane *lane)
{
	const struct trace_settings *settings = &lane->recipe->trace->settings;

	if (!settings->timed)
		return lane->chunk.stretch->when;
	return tsc_to_latest_ns(&settings->conversion, lane->clock.now);
}

/* A MARK_TASK names the task. Its maps are looked up only when they are needed. */
static void aim(struct lane *lane)
{
	struct outlet *outlet = lane->outlet;
	struct task *task = &lane->task;
	uint64_t when = sideband_time(lane);

	if (when < task->since || when >= task->until) {
		struct task then =
			machine_task(outlet->resolver.machine, task->pid, task->tid, when);

		task->space = then.space;
		task->since = then.since;
		task->until = then.until;
	}
	outlet->resolver.space = task->space;
	outlet->resolver.when = when;
}

struct occasion lane_occasion(struct lane *lane)
{
	return (struct occasion){
		.task = &lane->task,
		.time = recipe_sample_time(lane->recipe, lane->clock.now),
		.cpu = lane->queue->cpu,
		.flags = lane->state_flags,
	};
}

struct place lane_place(struct lane *lane, uint64_t address)
{
	if (!address)
		return (struct place){ 0 };
	aim(lane);
	return resolver_place(&lane->outlet->resolver, recipe_cpumode(lane->recipe, address),
			      address);
}

void lane_init_sample(struct lane *lane, struct traced_sample *traced, uint64_t ip)
{
	struct occasion occasion = lane_occasion(lane);

	if (!ip)
		occasion.flags = 0;
	traced_sample_init(traced, lane->recipe, &occasion, lane_place(lane, ip));
}

static struct history *history_of(struct lane *lane)
{
	struct outlet *outlet = lane->outlet;

	aim(lane);
	if (!lane->history &&
	    !(lane->history = histories_get(&outlet->histories, &lane->task, lane->queue->cpu)))
		outlet->failed = !error_no_memory(outlet->err);
	return lane->history;
}

static void add_history(struct lane *lane, struct traced_sample *traced)
{
	const struct itrace *itrace = &lane->recipe->itrace;
	struct histories *histories = &lane->outlet->histories;
	struct stack_keeper *keeper = lane->outlet->options.keeper;

	if ((!itrace->chains && !itrace->last_branches) || !history_of(lane))
		return;
	if (itrace->chains && keeper) {
		struct path_position position = lane_tell_keeper(lane);

		traced->sample.stack = keeper->stack(keeper, &position, &traced->sample);
	} else if (itrace->chains) {
		traced->sample.stack = history_stack(histories, lane->history, &traced->sample);
	}
	if (itrace->last_branches)
		traced->trace.last_branches =
			history_branches(histories, lane->history, &traced->sample);
}

static bool is_skipped(struct outlet *outlet)
{
	if (!outlet->to_skip)
		return false;
	outlet->to_skip--;
	return true;
}

void lane_emit(struct lane *lane, struct traced_sample *traced, enum traced_kind kind)
{
	struct outlet *outlet = lane->outlet;
	const struct recipe *recipe = lane->recipe;
	struct sample_sink sink = outlet->sink.samples;

	if (!recipe->events[kind] || !lane->is_in_window)
		return;
	/* A frequency holds for the samples to come, so it is never skipped. */
	if (kind != TRACED_CBR && is_skipped(outlet))
		return;
	traced_sample_set_kind(traced, recipe, kind);
	traced->sample.period = 1;
	traced->sample.stack = NULL;
	traced->trace.last_branches = NULL;
	if (kind == TRACED_INSTRUCTION) {
		traced->sample.period = MAX(lane->instructions - lane->period.last, 1);
		lane->period.last = lane->instructions;
	}
	if (kind <= TRACED_INSTRUCTION && outlet->options.wants_cycles)
		cycles_report(&lane->cycles, recipe, lane->instructions, &traced->trace);
	if (kind != TRACED_BRANCH)
		add_history(lane, traced);
	if (!outlet->failed && !sink.take(sink.context, &traced->sample, outlet->err))
		outlet->failed = true;
}

static void follow(struct lane *lane, struct traced_sample *traced)
{
	struct outlet *outlet = lane->outlet;
	const struct histories *histories = &outlet->histories;

	if (!history_of(lane))
		return;
	if (!history_follow(histories, lane->history, lane->leg, &traced->sample))
		outlet->failed = !error_no_memory(outlet->err);
	if (histories->model)
		traced->trace.depth = (uint32_t)histories->model->depth(lane->history->stack) +
				      (traced->trace.flags & FLAG_RETURN ? 1 : 0);
}

static void ask_for_depth(struct lane *lane, struct traced_sample *traced)
{
	const struct synth_options *options = &lane->outlet->options;

	if (!options->keeper || !options->wants_depth || !lane->is_in_window)
		return;

	struct path_position position = lane_tell_keeper(lane);

	traced->trace.depth = options->keeper->depth(options->keeper, &position, &traced->sample);
}

void lane_emit_branch(struct lane *lane, struct traced_sample *traced)
{
	uint64_t to = traced->trace.to.address;

	if (traced->trace.flags & FLAG_TRACE_END)
		lane->held.stop_ip = to ? to : traced->sample.ip.address;
	if (!traced->sample.ip.address)
		traced->sample.cpumode = (uint8_t)recipe_cpumode(lane->recipe, to);
	if (lane->is_in_window && histories_branch_flags(&lane->outlet->histories))
		follow(lane, traced);
	if (!(traced->trace.flags & lane->recipe->branch_flags))
		return;
	ask_for_depth(lane, traced);
	lane_emit(lane, traced, TRACED_BRANCH);
}

void lane_toggle_interrupts(struct lane *lane, struct traced_sample *traced)
{
	if (!lane->held.toggles_interrupts)
		return;
	lane->held.toggles_interrupts = false;
	traced->trace.flags |= FLAG_TOGGLES_INTERRUPTS | (lane->state_flags & FLAG_INTERRUPTS_OFF);
	lane->state_flags ^= FLAG_INTERRUPTS_OFF;
	traced->trace.payload = !(lane->state_flags & FLAG_INTERRUPTS_OFF);
	lane_emit(lane, traced, TRACED_INTERRUPT_FLAG);
}

void lane_emit_pebs(struct lane *lane, uint64_t ip)
{
	struct outlet *outlet = lane->outlet;
	const struct trace *trace = lane->recipe->trace;
	struct traced_sample traced;
	uint64_t tsc;

	if (!lane->is_in_window || is_skipped(outlet))
		return;
	/* The record has an address of its own, even if the trace gives none. */
	aim(lane);
	lane_init_sample(lane, &traced, ip);
	if (trace->settings.timed && pebs_items_tsc(lane->held.pebs, &tsc))
		traced.sample.time = tsc_to_ns(&trace->settings.conversion, tsc);
	add_history(lane, &traced);
	if (!outlet->failed &&
	    !pebs_items_deliver(lane->held.pebs, outlet->pebs, trace->machine, lane->queue->index,
				&traced.sample, outlet->sink.samples, outlet->err))
		outlet->failed = true;
}

void lane_emit_gap(struct lane *lane, const struct mark *mark)
{
	struct outlet *outlet = lane->outlet;
	const struct stack_model *model = outlet->histories.model;
	bool is_gap = mark->kind == MARK_GAP;
	struct sample_gap gap = {
		.gap = { .cause = is_gap ? (enum gap_cause)mark->gap.cause : GAP_MISMATCH,
			 .cpu = lane->queue->cpu,
			 .tid = lane->task.tid,
			 .time = lane->clock.now ? lane_occasion(lane).time : 0,
			 .offset = is_gap ? mark->gap.offset : 0,
			 .ip = mark->ip },
		.pid = lane->task.pid,
		.thread = thread_number(&lane->task, lane->queue->cpu),
		.is_broken_ptwrite = !is_gap,
	};

	if (!lane->is_in_window)
		return;
	if (model && is_gap && !(mark->flags & MARK_FLOW_INTACT) && history_of(lane))
		model->on_break(lane->history->stack, STACK_BREAK_GAP);
	if (!outlet->failed && outlet->sink.take_gap &&
	    !outlet->sink.take_gap(outlet->sink.samples.context, &gap, outlet->err))
		outlet->failed = true;
}
