#include "cmd/script/batch.h"

/* Roughly, to tell how many lines some steps will make. */
enum { INSTRUCTIONS_PER_STEP = 4, STEPS_PER_BRANCH = 2 };

struct batch_item {
	enum item_kind { ITEM_SAMPLE, ITEM_SPAN, ITEM_PASSAGE } kind;
	size_t text_end; /* how much of the batch's ready text precedes it */
	union {
		const struct sample *sample;
		struct sample_span span;
		struct sample_passage passage;
	};
};

void batch_clear(struct batch *batch)
{
	batch->items.count = batch->weight = 0;
	batch->ready.length = 0;
	batch->last_task = NULL;
	arena_reset(&batch->copies);
}

void batch_deinit(struct batch *batch)
{
	vector_deinit(&batch->items);
	arena_deinit(&batch->copies);
	text_deinit(&batch->ready);
}

/* Replaces a pointer with one to a copy of `count` items. False if memory ran out. */
#define KEEP(batch, pointer, count) \
	(!(count) ||                \
	 ((pointer) = arena_copy(&(batch)->copies, pointer, (count) * sizeof(*(pointer)))))

static bool keep_task(struct batch *batch, const struct task **task)
{
	if (batch->last_task && memcmp(batch->last_task, *task, sizeof(**task)) == 0)
		*task = batch->last_task;
	else if (!KEEP(batch, *task, 1))
		return false;
	batch->last_task = *task;
	return true;
}

static bool keep_branches(struct batch *batch, const struct sample_branches **branches)
{
	if (!*branches)
		return true;

	struct sample_branches copy = **branches;

	batch->weight += copy.count / 2;
	return KEEP(batch, copy.items, copy.count) &&
	       (*branches = arena_copy(&batch->copies, &copy, sizeof(copy)));
}

/* Of a recorded sample's details only the branches are kept. */
static bool keep_parts(struct batch *batch, struct sample *sample)
{
	if (sample->stack) {
		struct stack stack = *sample->stack;

		batch->weight += stack.count;
		if (!KEEP(batch, stack.frames, stack.count) ||
		    !(sample->stack = arena_copy(&batch->copies, &stack, sizeof(stack))))
			return false;
	}
	if (sample->details) {
		struct sample_details details = { .branches = sample->details->branches };

		return keep_branches(batch, &details.branches) &&
		       (sample->details = arena_copy(&batch->copies, &details, sizeof(details)));
	}

	struct sample_trace trace = *sample->trace;

	return keep_branches(batch, &trace.last_branches) &&
	       KEEP(batch, trace.data, trace.data_count) &&
	       (sample->trace = arena_copy(&batch->copies, &trace, sizeof(trace)));
}

static bool add_item(struct batch *batch, struct batch_item *item, size_t weight)
{
	item->text_end = batch->ready.length;
	batch->weight += MAX(weight, 1);
	return vector_push(&batch->items, *item);
}

bool batch_add_sample(struct batch *batch, const struct sample *sample)
{
	struct sample *copy = arena_copy(&batch->copies, sample, sizeof(*sample));

	return copy && keep_task(batch, &copy->task) && keep_parts(batch, copy) &&
	       add_item(batch, &(struct batch_item){ ITEM_SAMPLE, .sample = copy }, 1);
}

bool batch_add_span(struct batch *batch, const struct sample_span *span,
		    const struct recipe *recipe)
{
	struct batch_item item = { ITEM_SPAN, .span = *span };
	size_t weight = recipe->every_instruction ? span->count * INSTRUCTIONS_PER_STEP
						  : span->count / STEPS_PER_BRANCH;

	return keep_task(batch, &item.span.occasion.task) && add_item(batch, &item, weight);
}

bool batch_add_passage(struct batch *batch, const struct sample_passage *passage)
{
	struct batch_item item = { ITEM_PASSAGE, .passage = *passage };

	return keep_task(batch, &item.passage.occasion.task) &&
	       add_item(batch, &item, (passage->end - passage->step) / STEPS_PER_BRANCH);
}

static bool plan_item(const struct batch_item *item, struct printer *printer)
{
	if (item->kind == ITEM_PASSAGE)
		return printer_plan_passage(printer, &item->passage);
	return item->kind == ITEM_SAMPLE || printer_plan_span(printer, &item->span);
}

void batch_print(const struct batch *batch, struct printer *printer, struct text *text)
{
	size_t copied = 0;

	vector_for_each(item, &batch->items) {
		if (!plan_item(item, printer)) {
			text->failed = true;
			return;
		}
	}
	vector_for_each(item, &batch->items) {
		if (item->text_end > copied)
			text_add_bytes(text, batch->ready.data + copied, item->text_end - copied);
		copied = item->text_end;
		if (item->kind == ITEM_SAMPLE)
			printer_add_sample(printer, item->sample, text);
		else
			printer_add_planned(printer, text);
	}
	if (batch->ready.length > copied)
		text_add_bytes(text, batch->ready.data + copied, batch->ready.length - copied);
}
