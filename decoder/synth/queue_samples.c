/* Completes a queue's samples, and delivers them. */
#include "decoder/synth/queue.h"

/* The time by which to look up tasks and maps. */
static uint64_t sideband_time(const struct synth_queue *queue)
{
	const struct trace_settings *settings = &queue->config->trace->settings;

	if (!settings->timed)
		return queue->chunk.range->when;
	return tsc_to_latest_ns(&settings->conversion, queue->clock.now);
}

/* A MARK_TASK names the task. Its maps are looked up only when they are needed. */
static void aim(struct synth_queue *queue)
{
	struct synth_output *output = queue->output;
	struct task *task = &queue->task;
	uint64_t when = sideband_time(queue);

	if (when < task->since || when >= task->until) {
		struct task then =
			machine_task(output->resolver.machine, task->pid, task->tid, when);

		task->space = then.space;
		task->since = then.since;
		task->until = then.until;
	}
	output->resolver.space = task->space;
	output->resolver.when = when;
}

struct sample_header queue_header(struct synth_queue *queue)
{
	return (struct sample_header){
		.task = &queue->task,
		.time = synth_config_sample_time(queue->config, queue->clock.now),
		.cpu = queue->source->cpu,
		.flags = queue->state_flags,
	};
}

struct place queue_place(struct synth_queue *queue, uint64_t address)
{
	if (!address)
		return (struct place){ 0 };
	aim(queue);
	return resolver_place(&queue->output->resolver,
			      synth_config_cpumode(queue->config, address), address);
}

void queue_init_sample(struct synth_queue *queue, struct traced_sample *traced, uint64_t ip)
{
	struct sample_header header = queue_header(queue);

	if (!ip)
		header.flags = 0;
	traced_sample_init(traced, queue->config, &header, queue_place(queue, ip));
}

static struct thread_stack *thread_stack_of(struct synth_queue *queue)
{
	struct synth_output *output = queue->output;

	aim(queue);
	if (!queue->thread_stack &&
	    !(queue->thread_stack =
		      thread_stacks_get(&output->thread_stacks, &queue->task, queue->source->cpu)))
		output->failed = !error_no_memory(output->err);
	return queue->thread_stack;
}

static void add_thread_stack(struct synth_queue *queue, struct traced_sample *traced)
{
	const struct itrace *itrace = &queue->config->itrace;
	struct thread_stacks *thread_stacks = &queue->output->thread_stacks;
	struct sample_stacks *sample_stacks = queue->output->options.sample_stacks;

	if ((!itrace->chains && !itrace->last_branches) || !thread_stack_of(queue))
		return;
	if (itrace->chains && sample_stacks) {
		struct path_position position = queue_tell_sample_stacks(queue);

		traced->sample.stack = sample_stacks_get(sample_stacks, &position, &traced->sample);
	} else if (itrace->chains) {
		traced->sample.stack =
			thread_stack_frames(thread_stacks, queue->thread_stack, &traced->sample);
	}
	if (itrace->last_branches)
		traced->trace.last_branches =
			thread_stack_branches(thread_stacks, queue->thread_stack, &traced->sample);
}

static bool is_skipped(struct synth_output *output)
{
	if (!output->to_skip)
		return false;
	output->to_skip--;
	return true;
}

void queue_emit(struct synth_queue *queue, struct traced_sample *traced, enum traced_kind kind)
{
	struct synth_output *output = queue->output;
	const struct synth_config *config = queue->config;
	struct sample_sink sink = output->sink.samples;

	if (!config->events[kind] || !queue->is_in_window)
		return;
	/* A frequency holds for the samples to come, so it is never skipped. */
	if (kind != TRACED_CBR && is_skipped(output))
		return;
	traced_sample_set_kind(traced, config, kind);
	traced->sample.period = 1;
	traced->sample.stack = NULL;
	traced->trace.last_branches = NULL;
	if (kind == TRACED_INSTRUCTION) {
		traced->sample.period = MAX(queue->instructions - queue->period.last, 1);
		queue->period.last = queue->instructions;
	}
	if (kind <= TRACED_INSTRUCTION && output->options.wants_cycles)
		cycles_report(&queue->cycles, config, queue->instructions, &traced->trace);
	if (kind != TRACED_BRANCH)
		add_thread_stack(queue, traced);
	if (!output->failed && !sink.take(sink.context, &traced->sample, output->err))
		output->failed = true;
}

static void follow(struct synth_queue *queue, struct traced_sample *traced)
{
	struct synth_output *output = queue->output;
	const struct thread_stacks *thread_stacks = &output->thread_stacks;

	if (!thread_stack_of(queue))
		return;
	if (!thread_stack_follow(thread_stacks, queue->thread_stack, queue->unbroken_run,
				 &traced->sample))
		output->failed = !error_no_memory(output->err);
	if (thread_stacks->keeps_calls)
		traced->trace.depth = (uint32_t)queue->thread_stack->calls.count +
				      (traced->trace.flags & FLAG_RETURN ? 1 : 0);
}

static void ask_for_depth(struct synth_queue *queue, struct traced_sample *traced)
{
	const struct synth_options *options = &queue->output->options;

	if (!options->sample_stacks || !options->wants_depth || !queue->is_in_window)
		return;

	struct path_position position = queue_tell_sample_stacks(queue);

	traced->trace.depth =
		sample_stacks_depth(options->sample_stacks, &position, &traced->sample);
}

void queue_emit_branch(struct synth_queue *queue, struct traced_sample *traced)
{
	uint64_t to = traced->trace.to.address;

	if (traced->trace.flags & FLAG_TRACE_END)
		queue->held.stop_ip = to ? to : traced->sample.ip.address;
	if (!traced->sample.ip.address)
		traced->sample.cpumode = (uint8_t)synth_config_cpumode(queue->config, to);
	if (queue->is_in_window && thread_stacks_branch_flags(&queue->output->thread_stacks))
		follow(queue, traced);
	if (!(traced->trace.flags & queue->config->branch_flags))
		return;
	ask_for_depth(queue, traced);
	queue_emit(queue, traced, TRACED_BRANCH);
}

void queue_toggle_interrupts(struct synth_queue *queue, struct traced_sample *traced)
{
	if (!queue->held.toggles_interrupts)
		return;
	queue->held.toggles_interrupts = false;
	traced->trace.flags |= FLAG_TOGGLES_INTERRUPTS | (queue->state_flags & FLAG_INTERRUPTS_OFF);
	queue->state_flags ^= FLAG_INTERRUPTS_OFF;
	traced->trace.payload = !(queue->state_flags & FLAG_INTERRUPTS_OFF);
	queue_emit(queue, traced, TRACED_INTERRUPT_FLAG);
}

void queue_emit_pebs(struct synth_queue *queue, uint64_t ip)
{
	struct synth_output *output = queue->output;
	const struct trace *trace = queue->config->trace;
	struct traced_sample traced;
	uint64_t tsc;

	if (!queue->is_in_window || is_skipped(output))
		return;
	/* The record has an address of its own, even if the trace gives none. */
	aim(queue);
	queue_init_sample(queue, &traced, ip);
	if (trace->settings.timed && pebs_items_tsc(queue->held.pebs, &tsc))
		traced.sample.time = tsc_to_ns(&trace->settings.conversion, tsc);
	add_thread_stack(queue, &traced);
	if (!output->failed && !pebs_items_deliver(queue->held.pebs, output->pebs, trace->machine,
						   queue->source->index, &traced.sample,
						   output->sink.samples, output->err))
		output->failed = true;
}

void queue_emit_gap(struct synth_queue *queue, const struct mark *mark)
{
	struct synth_output *output = queue->output;
	bool is_gap = mark->kind == MARK_GAP;
	struct sample_gap gap = {
		.gap = { .cause = is_gap ? (enum gap_cause)mark->gap.cause : GAP_MISMATCH,
			 .cpu = queue->source->cpu,
			 .tid = queue->task.tid,
			 .time = queue->clock.now ? queue_header(queue).time : 0,
			 .offset = is_gap ? mark->gap.offset : 0,
			 .ip = mark->ip },
		.pid = queue->task.pid,
		.thread = thread_number(&queue->task, queue->source->cpu),
		.is_broken_ptwrite = !is_gap,
	};

	if (!queue->is_in_window)
		return;
	if (!output->failed && output->sink.take_gap &&
	    !output->sink.take_gap(output->sink.samples.context, &gap, output->err))
		output->failed = true;
}
