/* A queue's way from index entry to index entry. */
#include "decoder/synth/queue.h"

/* The first index entry after the step at hand. NULL if that step is a batch end. */
static const struct index_entry *next_entry(struct synth_queue *queue)
{
	const struct time_index *time_index = queue->chunk.summary;

	for (;; queue->entry++) {
		const struct index_entry *entry = &time_index->items[queue->entry];

		if (entry->step > queue->step)
			return entry;
		if (entry->step == queue->step && entry->ends_batch)
			return NULL;
	}
}

static void deliver_batch(struct synth_queue *queue, const struct index_entry *first,
			  const struct index_entry *goal)
{
	struct synth_output *output = queue->output;
	struct sample_batch batch = {
		.header = queue_header(queue),
		.ticks = queue->clock.now,
		.bias = queue->bias,
		.steps = queue->chunk.path->steps.items,
		.step = (uint32_t)queue->step,
		.end = goal->step,
		.mark = &queue->chunk.path->marks.items[queue->mark],
		.entry = first,
	};

	if (!output->failed &&
	    !output->sink.take_batch(output->sink.samples.context, &batch, output->err))
		output->failed = true;
}

static struct reading reading_at(const struct synth_queue *queue, uint32_t index)
{
	const struct mark *mark = &queue->chunk.path->marks.items[index];

	return (struct reading){ mark->time.ticks, .step = mark->step };
}

static void land(struct synth_queue *queue, const struct index_entry *goal)
{
	const struct time_index *time_index = queue->chunk.summary;

	queue->entry = (size_t)(goal - time_index->items);
	queue->step = goal->step;
	queue->mark = goal->mark;
	queue->bias = goal->bias;
}

/* Leaves the clock as if the queue had taken each MARK_TIME on the way. */
static void set_readings(struct synth_queue *queue, const struct index_entry *goal)
{
	if (goal->read_mark)
		queue->clock.packet = reading_at(queue, goal->read_mark);
	if (goal->dated_mark)
		queue->clock.dated = reading_at(queue, goal->dated_mark);
	queue->clock.has_news = goal->read_mark != goal->dated_mark;
}

static bool can_pass(const struct synth_queue *queue, const struct index_entry *entry)
{
	return !entry->ends_batch && entry->ticks < queue->limit;
}

/* Delivers one batch, and returns the index entry at which it ends. */
static const struct index_entry *extend_batch(struct synth_queue *queue,
					      const struct index_entry *first)
{
	const struct index_entry *goal = first;
	uint64_t now = queue->clock.now;

	for (; can_pass(queue, goal) && goal->step - queue->step < MOST_STEPS_PER_ENTRY; goal++)
		now = MAX(now, goal->ticks);
	if (queue->config->branch_kinds)
		deliver_batch(queue, first, goal);
	queue->clock.now = now;
	land(queue, goal);
	return goal;
}

bool queue_emit_batch(struct synth_queue *queue)
{
	const struct index_entry *goal = next_entry(queue);

	if (!goal)
		return false;
	goal = extend_batch(queue, goal);
	/* If that ended only for its length, the next batch starts with the time of its goal. */
	while (can_pass(queue, goal)) {
		queue->clock.now = MAX(queue->clock.now, goal->ticks);
		goal = extend_batch(queue, goal + 1);
	}
	set_readings(queue, goal);
	return true;
}
