#include "decoder/synth/synth.h"

#include "decoder/synth/lane.h"
#include "decoder/synth/turns.h"
#include "perfdata/bodies.h"

struct synth {
	struct outlet outlet;
	VECTOR(struct lane) lanes;
	VECTOR(struct lane *) by_tid;
	bool has_started;
	struct turns running;
	struct heap parked;  /* by the time of the record that each waits for */
	struct heap waiting; /* in a trace without times: by the record of its next stretch */
};

static bool counts_instructions(const struct synth_options *options)
{
	return options->recipe->itrace.instructions || options->wants_cycles;
}

bool synth_makes_passages(const struct synth_options *options, const struct trace_sink *sink)
{
	const struct itrace *itrace = &options->recipe->itrace;
	bool follows_branches = options->keeper || options->wants_depth || itrace->chains ||
				itrace->adds_chains || itrace->last_branches ||
				itrace->adds_last_branches;

	return sink->take_passage && !counts_instructions(options) && !follows_branches &&
	       !options->windows->count;
}

static bool open_outlet(struct outlet *outlet, struct error *err)
{
	const struct synth_options *options = &outlet->options;
	const struct recipe *recipe = options->recipe;
	const struct itrace *itrace = &recipe->itrace;
	bool keeps_stacks = options->wants_depth || itrace->chains || itrace->adds_chains;

	outlet->resolver.machine = recipe->trace->machine;
	outlet->to_skip = itrace->skipped;
	if (!histories_init(&outlet->histories, recipe,
			    keeps_stacks && !options->keeper ? options->stacks : NULL,
			    &outlet->resolver))
		return error_no_memory(err);
	outlet->lone_kinds = insn_kinds_with(histories_branch_flags(&outlet->histories));
	if (options->wants_depth)
		outlet->lone_kinds |= recipe->branch_kinds;
	outlet->counts_instructions = counts_instructions(options);
	outlet->makes_spans =
		outlet->sink.take_span && !options->wants_cycles &&
		!(recipe->every_instruction && (itrace->chains || itrace->last_branches));
	outlet->makes_passages = synth_makes_passages(options, &outlet->sink);
	return !itrace->pebs || !recipe->trace->file ||
	       (outlet->pebs = pebs_bindings_create(recipe->trace->file, err));
}

static int compare_tids(const void *left, const void *right)
{
	const struct lane *a = *(struct lane *const *)left, *b = *(struct lane *const *)right;

	return a->queue->tid != b->queue->tid ? COMPARE(a->queue->tid, b->queue->tid)
					      : COMPARE(a, b);
}

static bool add_lanes(struct synth *synth, struct trace_run *run, struct error *err)
{
	size_t count = synth->outlet.options.recipe->trace->queues.count;

	if (!vector_extend_to(&synth->lanes, count) || !vector_extend_to(&synth->by_tid, count) ||
	    !vector_reserve(&synth->running, count))
		return error_no_memory(err);
	for (size_t i = 0; i < count; i++) {
		lane_init(&synth->lanes.items[i], &synth->outlet, run, i);
		synth->by_tid.items[i] = &synth->lanes.items[i];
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
	synth->outlet.options = *options;
	synth->outlet.sink = sink;
	if (open_outlet(&synth->outlet, err) && add_lanes(synth, run, err))
		return synth;
	synth_destroy(synth);
	return NULL;
}

void synth_destroy(struct synth *synth)
{
	if (!synth)
		return;
	vector_for_each(lane, &synth->lanes)
		lane_deinit(lane);
	vector_deinit(&synth->lanes);
	vector_deinit(&synth->by_tid);
	vector_deinit(&synth->running);
	vector_deinit(&synth->parked);
	vector_deinit(&synth->waiting);
	histories_deinit(&synth->outlet.histories);
	pebs_bindings_destroy(synth->outlet.pebs);
	free(synth);
}

static const struct trace_settings *settings_of(const struct synth *synth)
{
	return &synth->outlet.options.recipe->trace->settings;
}

static void run_lane(struct synth *synth, size_t index, uint64_t limit)
{
	struct lane *lane = &synth->lanes.items[index];
	enum lane_stop stop = lane_run(lane, limit);
	struct heap_item item = { lane->clock.now, index };

	if (stop == LANE_AT_STRETCH)
		item.key = lane->chunk.stretch->when;
	if (stop == LANE_AT_LIMIT)
		turns_add(&synth->running, item);
	else if (stop != LANE_ENDED &&
		 !heap_push(stop == LANE_PARKED ? &synth->parked : &synth->waiting, item))
		synth->outlet.failed = !error_no_memory(synth->outlet.err);
}

/* Finds the time of each lane's first sample, or the record that its first stretch came with. */
static void start(struct synth *synth)
{
	bool is_timed = settings_of(synth)->timed;

	for (size_t i = 0; i < synth->lanes.count && !synth->has_started; i++) {
		synth->lanes.items[i].last_when = is_timed ? END_OF_TIME : 0;
		run_lane(synth, i, is_timed ? 0 : UINT64_MAX);
	}
	synth->has_started = true;
}

static void run_until(struct synth *synth, uint64_t limit)
{
	struct turns *running = &synth->running;

	while (running->count && (running->items[0].key < limit || limit == UINT64_MAX) &&
	       !synth->outlet.failed) {
		size_t index = running->items[0].value;

		turns_pop(running);
		run_lane(synth, index,
			 running->count ? MIN(add_saturating(running->items[0].key, 1), limit)
					: limit);
	}
}

static void wake_until(struct synth *synth, uint64_t ticks)
{
	for (; synth->parked.count && synth->parked.items[0].key <= ticks; heap_pop(&synth->parked))
		turns_add(&synth->running, synth->parked.items[0]);
}

/* In a trace without times, runs the stretches that came with the records up to `when`. */
static void run_stretches(struct synth *synth, uint64_t when)
{
	while (synth->waiting.count && synth->waiting.items[0].key <= when &&
	       !synth->outlet.failed) {
		size_t index = synth->waiting.items[0].value;

		heap_pop(&synth->waiting);
		synth->lanes.items[index].last_when = when;
		run_lane(synth, index, UINT64_MAX);
	}
}

/* Without times, a thread's trace comes just before its exit. */
static void run_thread(struct synth *synth, const struct perf_record *exit)
{
	struct perf_task task;

	if (!perf_task_parse(exit, &task))
		return;

	struct lane **lanes = synth->by_tid.items;
	size_t count = synth->by_tid.count;

	for (size_t i = PARTITION_POINT(k, count, lanes[k]->queue->tid < task.tid);
	     i < count && lanes[i]->queue->tid == task.tid && lanes[i]->last_when != END_OF_TIME;
	     i++) {
		lanes[i]->last_when = END_OF_TIME;
		lane_run(lanes[i], UINT64_MAX);
	}
}

bool synth_reach(struct synth *synth, const struct perf_record *record, struct error *err)
{
	const struct trace_settings *settings = settings_of(synth);
	struct outlet *outlet = &synth->outlet;

	if (!record->event)
		return true;
	outlet->err = err;
	if (!settings->timed) {
		start(synth);
		if (settings->in_samples)
			run_stretches(synth, record->when);
		else if (record->type == PERF_RECORD_EXIT)
			run_thread(synth, record);
	} else if (record->id.time && record->id.time != UINT64_MAX) {
		uint64_t ticks = tsc_from_ns(&settings->conversion, record->id.time);

		start(synth);
		run_until(synth, ticks);
		wake_until(synth, ticks);
	}
	return !outlet->failed && (!outlet->pebs || pebs_bindings_apply(outlet->pebs, record, err));
}

bool synth_pass_on(struct synth *synth, const struct sample *sample, struct error *err)
{
	struct outlet *outlet = &synth->outlet;
	const struct itrace *itrace = &outlet->options.recipe->itrace;
	struct sample_sink sink = outlet->sink.samples;
	struct stack_keeper *keeper = outlet->options.keeper;

	if (!itrace->adds_chains && !itrace->adds_last_branches && !keeper)
		return sink.take(sink.context, sample, err);

	struct history *history = histories_get(&outlet->histories, sample->task, sample->cpu);
	struct sample_details details = *sample->details;
	struct sample fuller = *sample;
	struct frame leaf = { sample->ip, FRAME_RECORDED, sample->cpumode };
	struct stack leaf_only = { &leaf, 1 };

	if (!history)
		return error_no_memory(err);
	outlet->resolver.space = sample->task->space;
	outlet->resolver.when = details.record->when;
	if (keeper && (itrace->adds_chains || sample->stack))
		fuller.stack = keeper->improve(keeper, sample);
	else if (itrace->adds_chains && !sample->stack)
		fuller.stack = history_stack(&outlet->histories, history, sample);
	/* A line in another form would break up a listing of stacks. */
	if (itrace->adds_chains && !fuller.stack)
		fuller.stack = &leaf_only;
	if (itrace->adds_last_branches && !details.branches)
		details.branches = history_branches(&outlet->histories, history, sample);
	fuller.details = &details;
	return sink.take(sink.context, &fuller, err);
}

bool synth_finish(struct synth *synth, struct error *err)
{
	synth->outlet.err = err;
	start(synth);
	run_stretches(synth, END_OF_TIME);
	while ((synth->running.count || synth->parked.count) && !synth->outlet.failed) {
		wake_until(synth, UINT64_MAX);
		run_until(synth, UINT64_MAX);
	}
	return !synth->outlet.failed;
}
