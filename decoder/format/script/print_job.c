#include "decoder/format/script/print_job.h"

/* Roughly, to tell how many lines some steps will make. */
enum { INSTRUCTIONS_PER_STEP = 4, STEPS_PER_BRANCH = 2 };

struct print_job_item {
	enum item_kind { ITEM_SAMPLE, ITEM_RUN, ITEM_BATCH } kind;
	size_t text_end; /* how much of the job's ready text precedes it */
	union {
		const struct sample *sample;
		struct sample_run run;
		struct sample_batch batch;
	};
};

void print_job_clear(struct print_job *lines)
{
	lines->items.count = lines->weight = 0;
	lines->ready.length = 0;
	lines->last_task = NULL;
	arena_reset(&lines->copies);
}

void print_job_deinit(struct print_job *lines)
{
	vector_deinit(&lines->items);
	arena_deinit(&lines->copies);
	text_deinit(&lines->ready);
}

/* Replaces a pointer with one to a copy of `count` items. False if memory ran out. */
#define KEEP(lines, pointer, count) \
	(!(count) ||                \
	 ((pointer) = arena_copy(&(lines)->copies, pointer, (count) * sizeof(*(pointer)))))

static bool keep_task(struct print_job *lines, const struct task **task)
{
	if (lines->last_task && memcmp(lines->last_task, *task, sizeof(**task)) == 0)
		*task = lines->last_task;
	else if (!KEEP(lines, *task, 1))
		return false;
	lines->last_task = *task;
	return true;
}

static bool keep_branches(struct print_job *lines, const struct sample_branches **branches)
{
	if (!*branches)
		return true;

	struct sample_branches copy = **branches;

	lines->weight += copy.count / 2;
	return KEEP(lines, copy.items, copy.count) &&
	       (*branches = arena_copy(&lines->copies, &copy, sizeof(copy)));
}

/* Of a recorded sample's details only the branches are kept. */
static bool keep_parts(struct print_job *lines, struct sample *sample)
{
	if (sample->stack) {
		struct stack stack = *sample->stack;

		lines->weight += stack.count;
		if (!KEEP(lines, stack.frames, stack.count) ||
		    !(sample->stack = arena_copy(&lines->copies, &stack, sizeof(stack))))
			return false;
	}
	if (sample->details) {
		struct sample_details details = { .branches = sample->details->branches };

		return keep_branches(lines, &details.branches) &&
		       (sample->details = arena_copy(&lines->copies, &details, sizeof(details)));
	}

	struct sample_trace trace = *sample->trace;

	return keep_branches(lines, &trace.last_branches) &&
	       KEEP(lines, trace.data, trace.data_count) &&
	       (sample->trace = arena_copy(&lines->copies, &trace, sizeof(trace)));
}

static bool add_item(struct print_job *lines, struct print_job_item *item, size_t weight)
{
	item->text_end = lines->ready.length;
	lines->weight += MAX(weight, 1);
	return vector_push(&lines->items, *item);
}

bool print_job_add_sample(struct print_job *lines, const struct sample *sample)
{
	struct sample *copy = arena_copy(&lines->copies, sample, sizeof(*sample));

	return copy && keep_task(lines, &copy->task) && keep_parts(lines, copy) &&
	       add_item(lines, &(struct print_job_item){ ITEM_SAMPLE, .sample = copy }, 1);
}

bool print_job_add_run(struct print_job *lines, const struct sample_run *run,
		       const struct synth_config *config)
{
	struct print_job_item item = { ITEM_RUN, .run = *run };
	size_t weight = config->every_instruction ? run->count * INSTRUCTIONS_PER_STEP
						  : run->count / STEPS_PER_BRANCH;

	return keep_task(lines, &item.run.header.task) && add_item(lines, &item, weight);
}

bool print_job_add_batch(struct print_job *lines, const struct sample_batch *batch)
{
	struct print_job_item item = { ITEM_BATCH, .batch = *batch };

	return keep_task(lines, &item.batch.header.task) &&
	       add_item(lines, &item, (batch->end - batch->step) / STEPS_PER_BRANCH);
}

static bool plan_item(const struct print_job_item *item, struct printer *printer)
{
	if (item->kind == ITEM_BATCH)
		return printer_plan_batch(printer, &item->batch);
	return item->kind == ITEM_SAMPLE || printer_plan_run(printer, &item->run);
}

void print_job_print(const struct print_job *lines, struct printer *printer, struct text *text)
{
	size_t copied = 0;

	vector_for_each(item, &lines->items) {
		if (!plan_item(item, printer)) {
			text->failed = true;
			return;
		}
	}
	vector_for_each(item, &lines->items) {
		if (item->text_end > copied)
			text_add_bytes(text, lines->ready.data + copied, item->text_end - copied);
		copied = item->text_end;
		if (item->kind == ITEM_SAMPLE)
			printer_add_sample(printer, item->sample, text);
		else
			printer_add_planned(printer, text);
	}
	if (lines->ready.length > copied)
		text_add_bytes(text, lines->ready.data + copied, lines->ready.length - copied);
}
