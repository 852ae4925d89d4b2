/* A queue's way through its chunks, and its clock. */
#include "decoder/synth/queue.h"

/*
 * So long before a window a queue starts to take turns with the others, whose order at equal times
 * depends on what went before. It is less than what a run decodes before a window.
 */
enum { WINDOW_LEAD_NS = 50 * 1000 };

void queue_init(struct synth_queue *queue, struct synth_output *output, struct trace_run *run,
		size_t index)
{
	const struct synth_config *config = output->options.config;
	bool has_windows = output->options.windows->count;

	*queue = (struct synth_queue){
		.output = output,
		.config = config,
		.run = run,
		.source = &config->trace->queues.items[index],
		.last_when = END_OF_TIME,
		.is_in_window = !has_windows,
		.is_near_window = !has_windows || output->options.sample_stacks,
		.period = period_start(config, 0),
	};
	queue->unbroken_run.queue = queue->source;
	queue->task = machine_task(config->trace->machine, -1, -1, 0);
	if (config->trace->settings.has_event_trace)
		queue->state_flags = FLAG_INTERRUPTS_OFF;
	if (has_windows && !config->every_instruction)
		queue->period = (struct period){ .due = NEVER_DUE, .is_steady = true };
}

static void leave_chunk(struct synth_queue *queue)
{
	const struct synth_output *output = queue->output;

	if (queue->chunk.path && output->sink.take_path)
		output->sink.take_path(output->sink.samples.context, queue->chunk.path,
				       output->makes_batches ? queue->chunk.summary : NULL);
}

void queue_deinit(struct synth_queue *queue)
{
	leave_chunk(queue);
	free(queue->held.pebs);
}

/* Periods and stacks start at the edge of a window, so that they do not depend on the chunks. */
static void mind_windows(struct synth_queue *queue)
{
	const struct time_windows *windows = queue->output->options.windows;
	uint64_t time = tsc_to_ns(&queue->config->trace->settings.conversion, queue->clock.now);
	bool was_inside = queue->is_in_window;

	queue->is_in_window = time_windows_contain(windows, time);
	/* Repaired stacks need each thread in its order from the start. */
	queue->is_near_window =
		queue->output->options.sample_stacks ||
		time_windows_overlap(windows, (struct time_window){
						      time, add_saturating(time, WINDOW_LEAD_NS) });
	if (queue->is_in_window && !was_inside) {
		queue->period = period_start(queue->config, queue->instructions);
		queue->unbroken_run.number++;
		for (size_t i = 0; i < ARRAY_SIZE(queue->cycles.reported); i++) {
			queue->cycles.reported[i].instructions = queue->instructions;
			queue->cycles.reported[i].cycles = queue->cycles.exact =
				queue->cycles.dated;
		}
	} else if (was_inside && !queue->is_in_window && !queue->config->every_instruction) {
		queue->period = (struct period){ .due = NEVER_DUE, .is_steady = true };
	}
}

void queue_read_clock(struct synth_queue *queue, uint64_t ticks)
{
	queue->clock.packet = (struct reading){ ticks, queue->instructions, .step = queue->step };
}

void queue_set_time(struct synth_queue *queue, uint64_t ticks)
{
	if (ticks == queue->clock.now)
		return;
	queue->clock.now = ticks;
	if (unlikely(queue->output->options.windows->count))
		mind_windows(queue);
}

void queue_date(struct synth_queue *queue, bool is_sample)
{
	queue->clock.dated = queue->clock.packet;
	queue->clock.has_news = false;
	cycles_date(&queue->cycles, is_sample);
}

static void catch_up(const struct synth_queue *queue, struct reading *reading)
{
	const struct block *blocks = queue->config->trace->graph.blocks;
	uint64_t since = reading->since;

	for (size_t i = reading->step; i < queue->step; i++)
		since += blocks[step_block(queue->chunk.path->steps.items[i])].insn_count;
	reading->since = since;
	reading->step = queue->step;
}

/* Both are brought up to date, since one replaces the other, and no step is counted again. */
static void count_since_readings(struct synth_queue *queue)
{
	catch_up(queue, &queue->clock.packet);
	catch_up(queue, &queue->clock.dated);
}

uint64_t queue_estimate(struct synth_queue *queue, unsigned more)
{
	const struct sample_clock *clock = &queue->clock;

	count_since_readings(queue);
	return clock_estimate(&queue->config->trace->settings.rates, clock->ratio,
			      clock->dated.ticks, clock->dated.since + queue->insn + more);
}

/* Whether the step that the queue is in is followed by MARK_UNANNOUNCED. */
static bool ends_in_unannounced_switch(const struct synth_queue *queue)
{
	const struct path *path = queue->chunk.path;
	const struct mark *mark = &path->marks.items[queue->mark];

	while (mark->step == queue->step + 1 &&
	       (mark->kind == MARK_TIME || mark->kind == MARK_BIAS))
		mark++;
	return mark->step == queue->step + 1 && mark->kind == MARK_UNANNOUNCED;
}

bool queue_arrive(struct synth_queue *queue, uint64_t from, uint64_t to, unsigned more)
{
	const struct synth_config *config = queue->config;
	bool enters_user_space = to && !synth_config_is_kernel(config, to) &&
				 (!from || synth_config_is_kernel(config, from));
	bool is_estimated = enters_user_space || (to == config->trace->switch_point &&
						  ends_in_unannounced_switch(queue));

	queue_set_time(queue, is_estimated ? queue_estimate(queue, more)
					   : MAX(queue->clock.now, queue->clock.dated.ticks));
	return queue->clock.now < queue->limit || !queue->is_near_window ||
	       queue->limit == UINT64_MAX;
}

void queue_plan_period(struct synth_queue *queue)
{
	const struct reading *packet = &queue->clock.packet;

	if (queue->period.is_time && !queue->period.is_planned)
		period_plan(&queue->period, queue->instructions,
			    packet->ticks + queue->instructions - packet->instructions);
}

/* After a skip, the marks that told the state were in a chunk that was not decoded. */
static void take_over(struct synth_queue *queue, const struct walker_carry *entry)
{
	queue_read_clock(queue, entry->clock.now);
	queue->clock.ratio = entry->clock.cbr;
	queue->is_tracing = entry->status.tracing == TRACING_ON;
	queue->is_lost = entry->status.tracing > TRACING_ON;
	queue->cycles.has_cyc = entry->clock.has_cycles;
	cycles_rebase(&queue->cycles, queue->config, entry->clock.now, entry->clock.cbr);
	if (queue->config->trace->settings.has_event_trace)
		queue->state_flags = entry->status.interrupts_on ? 0 : FLAG_INTERRUPTS_OFF;
	queue_date(queue, false);
	queue_set_time(queue, entry->clock.now);
}

struct path_position queue_tell_sample_stacks(struct synth_queue *queue)
{
	struct synth_output *output = queue->output;
	struct path_position position = {
		(size_t)(queue->source - queue->config->trace->queues.items), &queue->chunk,
		queue->mark, queue->step, queue->is_tracing
	};

	if (!sample_stacks_reach(output->options.sample_stacks, &position) && !output->failed)
		output->failed = !error_no_memory(output->err);
	return position;
}

static bool take_chunk(struct synth_queue *queue)
{
	struct synth_output *output = queue->output;
	size_t index = (size_t)(queue->source - queue->config->trace->queues.items);

	if (output->options.sample_stacks && queue->chunk.path)
		queue_tell_sample_stacks(queue);
	count_since_readings(queue);
	leave_chunk(queue);
	if (!trace_run_next(queue->run, index, &queue->chunk, output->err))
		output->failed = true;
	queue->step = queue->mark = queue->entry = 0;
	queue->clock.packet.step = queue->clock.dated.step = 0;
	if (!queue->chunk.path || !queue->chunk.starts_afresh)
		return queue->chunk.path;
	queue->unbroken_run.number++;
	queue->is_tracing = queue->is_lost = queue->period.is_running = false;
	queue->held = (struct held_marks){ .pebs = queue->held.pebs };
	if (queue->held.pebs)
		pebs_items_clear(queue->held.pebs);
	if (queue->chunk.entry)
		take_over(queue, queue->chunk.entry);
	return true;
}

static enum queue_stop run_to_limit(struct synth_queue *queue)
{
	while (!queue->output->failed) {
		const struct path *path = queue->chunk.path;

		if (!path || queue->mark == path->marks.count) {
			if (!take_chunk(queue))
				break;
			continue;
		}
		if (queue->chunk.range->when > queue->last_when)
			return QUEUE_AT_RANGE;
		if (!queue_run_steps(queue))
			return QUEUE_AT_LIMIT;

		const struct mark *mark = &path->marks.items[queue->mark];

		if (!queue_take_mark(queue, mark))
			return QUEUE_AT_LIMIT;
		queue->mark++;
		if (mark->kind == MARK_RESUMED && queue->is_near_window)
			return QUEUE_PARKED;
	}
	return QUEUE_ENDED;
}

enum queue_stop queue_run(struct synth_queue *queue, uint64_t limit)
{
	queue->limit = limit;

	enum queue_stop stop = run_to_limit(queue);
	const struct path *path = queue->chunk.path;

	/* The end of a chunk is told once, when the next is taken. */
	if (queue->output->options.sample_stacks && path && queue->mark < path->marks.count)
		queue_tell_sample_stacks(queue);
	return stop;
}
