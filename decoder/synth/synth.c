#include "decoder/synth/synth.h"

#include "decoder/synth/queue.h"
#include "decoder/synth/turns.h"
#include "perfdata/bodies.h"

struct synth {
	struct synth_output output;
	VECTOR(struct synth_queue) queues;
	VECTOR(struct synth_queue *) by_tid;
	bool has_started;
	struct turns running;
	struct heap parked;  /* by the time of the record that each waits for */
	struct heap waiting; /* in a trace without times: by the record of its next range */
};

static bool counts_instructions(const struct synth_options *options)
{
	return options->config->itrace.instructions || options->wants_cycles;
}

bool synth_makes_batches(const struct synth_options *options, const struct trace_sink *sink)
{
	const struct itrace *itrace = &options->config->itrace;
	bool follows_branches = options->sample_stacks || options->wants_depth || itrace->chains ||
				itrace->adds_chains || itrace->last_branches ||
				itrace->adds_last_branches;

	return sink->take_batch && !counts_instructions(options) && !follows_branches &&
	       !options->windows->count;
}

static bool open_output(struct synth_output *output, struct error *err)
{
	const struct synth_options *options = &output->options;
	const struct synth_config *config = options->config;
	const struct itrace *itrace = &config->itrace;
	bool keeps_stacks = options->wants_depth || itrace->chains || itrace->adds_chains;

	output->resolver.machine = config->trace->machine;
	output->to_skip = itrace->skipped;
	if (!thread_stacks_init(&output->thread_stacks, config,
				keeps_stacks && !options->sample_stacks, &output->resolver))
		return error_no_memory(err);
	output->lone_kinds = insn_kinds_with(thread_stacks_branch_flags(&output->thread_stacks));
	if (options->wants_depth)
		output->lone_kinds |= config->branch_kinds;
	output->counts_instructions = counts_instructions(options);
	output->makes_runs =
		output->sink.take_run && !options->wants_cycles &&
		!(config->every_instruction && (itrace->chains || itrace->last_branches));
	output->makes_batches = synth_makes_batches(options, &output->sink);
	return !itrace->pebs || !config->trace->file ||
	       (output->pebs = pebs_bindings_create(config->trace->file, err));
}

static int compare_tids(const void *left, const void *right)
{
	const struct synth_queue *a = *(struct synth_queue *const *)left,
				 *b = *(struct synth_queue *const *)right;

	return a->source->tid != b->source->tid ? COMPARE(a->source->tid, b->source->tid)
						: COMPARE(a, b);
}

static bool add_queues(struct synth *synth, struct trace_run *run, struct error *err)
{
	size_t count = synth->output.options.config->trace->queues.count;

	if (!vector_extend_to(&synth->queues, count) || !vector_extend_to(&synth->by_tid, count) ||
	    !vector_reserve(&synth->running, count))
		return error_no_memory(err);
	for (size_t i = 0; i < count; i++) {
		queue_init(&synth->queues.items[i], &synth->output, run, i);
		synth->by_tid.items[i] = &synth->queues.items[i];
	}
	vector_sort(&synth->by_tid, compare_tids);
	return true;
}

struct synth *synth_create(struct trace_run *run, const struct synth_options *options,
			   struct trace_sink sink, struct error *err)
{
	struct synth *synth = calloc(1, sizeof(*synth));

	if (!synth) {
		error_format_no_memory(err);
		return NULL;
	}
	synth->output.options = *options;
	synth->output.sink = sink;
	if (open_output(&synth->output, err) && add_queues(synth, run, err))
		return synth;
	synth_destroy(synth);
	return NULL;
}

void synth_destroy(struct synth *synth)
{
	if (!synth)
		return;
	vector_for_each(queue, &synth->queues)
		queue_deinit(queue);
	vector_deinit(&synth->queues);
	vector_deinit(&synth->by_tid);
	vector_deinit(&synth->running);
	vector_deinit(&synth->parked);
	vector_deinit(&synth->waiting);
	thread_stacks_deinit(&synth->output.thread_stacks);
	pebs_bindings_destroy(synth->output.pebs);
	free(synth);
}

static const struct trace_settings *settings_of(const struct synth *synth)
{
	return &synth->output.options.config->trace->settings;
}

static void run_queue(struct synth *synth, size_t index, uint64_t limit)
{
	struct synth_queue *queue = &synth->queues.items[index];
	enum queue_stop stop = queue_run(queue, limit);
	struct heap_item item = { queue->clock.now, index };

	if (stop == QUEUE_AT_RANGE)
		item.key = queue->chunk.range->when;
	if (stop == QUEUE_AT_LIMIT)
		turns_add(&synth->running, item);
	else if (stop != QUEUE_ENDED &&
		 !heap_push(stop == QUEUE_PARKED ? &synth->parked : &synth->waiting, item))
		synth->output.failed = !error_no_memory(synth->output.err);
}

/* Finds the time of each queue's first sample, or the record that its first range came with. */
static void start(struct synth *synth)
{
	bool is_timed = settings_of(synth)->timed;

	for (size_t i = 0; i < synth->queues.count && !synth->has_started; i++) {
		synth->queues.items[i].last_when = is_timed ? END_OF_TIME : 0;
		run_queue(synth, i, is_timed ? 0 : UINT64_MAX);
	}
	synth->has_started = true;
}

static void run_until(struct synth *synth, uint64_t limit)
{
	struct turns *running = &synth->running;

	while (running->count && (running->items[0].key < limit || limit == UINT64_MAX) &&
	       !synth->output.failed) {
		size_t index = running->items[0].value;

		turns_pop(running);
		run_queue(synth, index,
			  running->count ? MIN(add_saturating(running->items[0].key, 1), limit)
					 : limit);
	}
}

static void wake_until(struct synth *synth, uint64_t ticks)
{
	for (; synth->parked.count && synth->parked.items[0].key <= ticks; heap_pop(&synth->parked))
		turns_add(&synth->running, synth->parked.items[0]);
}

/* In a trace without times, runs the ranges that came with the records up to `when`. */
static void run_ranges(struct synth *synth, uint64_t when)
{
	while (synth->waiting.count && synth->waiting.items[0].key <= when &&
	       !synth->output.failed) {
		size_t index = synth->waiting.items[0].value;

		heap_pop(&synth->waiting);
		synth->queues.items[index].last_when = when;
		run_queue(synth, index, UINT64_MAX);
	}
}

/* Without times, a thread's trace comes just before its exit. */
static void run_thread(struct synth *synth, const struct perf_record *exit)
{
	struct perf_task task;

	if (!perf_task_parse(exit, &task))
		return;

	struct synth_queue **queues = synth->by_tid.items;
	size_t count = synth->by_tid.count;

	for (size_t i = PARTITION_POINT(k, count, queues[k]->source->tid < task.tid);
	     i < count && queues[i]->source->tid == task.tid && queues[i]->last_when != END_OF_TIME;
	     i++) {
		queues[i]->last_when = END_OF_TIME;
		queue_run(queues[i], UINT64_MAX);
	}
}

bool synth_reach(struct synth *synth, const struct perf_record *record, struct error *err)
{
	const struct trace_settings *settings = settings_of(synth);
	struct synth_output *output = &synth->output;

	if (!record->event)
		return true;
	output->err = err;
	if (!settings->timed) {
		start(synth);
		if (settings->in_samples)
			run_ranges(synth, record->when);
		else if (record->type == PERF_RECORD_EXIT)
			run_thread(synth, record);
	} else if (record->id.time && record->id.time != UINT64_MAX) {
		uint64_t ticks = tsc_from_ns(&settings->conversion, record->id.time);

		start(synth);
		run_until(synth, ticks);
		wake_until(synth, ticks);
	}
	return !output->failed && (!output->pebs || pebs_bindings_apply(output->pebs, record, err));
}

bool synth_pass_on(struct synth *synth, const struct sample *sample, struct error *err)
{
	struct synth_output *output = &synth->output;
	const struct itrace *itrace = &output->options.config->itrace;
	struct sample_sink sink = output->sink.samples;
	struct sample_stacks *sample_stacks = output->options.sample_stacks;

	if (!itrace->adds_chains && !itrace->adds_last_branches && !sample_stacks)
		return sink.take(sink.context, sample, err);

	struct thread_stack *thread_stack =
		thread_stacks_get(&output->thread_stacks, sample->task, sample->cpu);
	struct sample_details details = *sample->details;
	struct sample fuller = *sample;
	struct frame leaf = { sample->ip, FRAME_RECORDED, sample->cpumode };
	struct stack leaf_only = { &leaf, 1 };

	if (!thread_stack)
		return error_no_memory(err);
	output->resolver.space = sample->task->space;
	output->resolver.when = details.record->when;
	if (sample_stacks && (itrace->adds_chains || sample->stack))
		fuller.stack = sample_stacks_improve(sample_stacks, sample);
	else if (itrace->adds_chains && !sample->stack)
		fuller.stack = thread_stack_frames(&output->thread_stacks, thread_stack, sample);
	/* A line in another form would break up a listing of stacks. */
	if (itrace->adds_chains && !fuller.stack)
		fuller.stack = &leaf_only;
	if (itrace->adds_last_branches && !details.branches)
		details.branches =
			thread_stack_branches(&output->thread_stacks, thread_stack, sample);
	fuller.details = &details;
	return sink.take(sink.context, &fuller, err);
}

bool synth_finish(struct synth *synth, struct error *err)
{
	synth->output.err = err;
	start(synth);
	run_ranges(synth, END_OF_TIME);
	while ((synth->running.count || synth->parked.count) && !synth->output.failed) {
		wake_until(synth, UINT64_MAX);
		run_until(synth, UINT64_MAX);
	}
	return !synth->output.failed;
}
