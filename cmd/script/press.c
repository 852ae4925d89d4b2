#include "cmd/script/press.h"

enum {
	/* A batch's weight is about the number of its steps or lines. Its text stays in a cache. */
	BATCH_WEIGHT = 4096,
	/* With no other thread to wake, a batch can be so light that its text is one write. */
	LONE_BATCH_WEIGHT = 1024,
	BYTES_PER_WEIGHT = 128,
	INSTRUCTIONS_PER_STEP = 4,
	BATCHES_PER_WORKER = 2,
	/* One thread makes the samples and writes the text, so more would only wait. */
	MOST_BATCHES = 16,
};

struct item {
	size_t text_end;	     /* how much of the batch's ready text precedes it */
	const struct sample *sample; /* NULL if it is a span */
	struct sample_span span;
};

/* Text that a worker has printed. Only that worker uses it again, so it stays in that core's cache.
 */
struct sheet {
	struct text text;
	_Atomic bool is_taken; /* until it has been written */
};

/* What a worker has for itself. */
struct desk {
	struct printer printer;
	struct sheet sheets[MOST_BATCHES];
};

struct batch {
	struct job job;
	struct press *press;
	bool is_under_way;
	size_t weight;
	VECTOR(struct item) items;
	struct arena copies;
	const struct task *last_task; /* among the copies */
	struct text ready;	      /* the lines that could not wait */
	struct sheet *result;
	size_t step_count;
	uint32_t steps[BATCH_WEIGHT + SPAN_MOST_STEPS]; /* of its spans */
};

struct press {
	const struct script_style *style;
	struct pool *pool;
	struct output *out;
	struct text_cache cache;
	/* By worker, each by itself so that no two share a cache line. */
	VECTOR(struct desk *) desks;
	/* A ring. A lone worker has one batch, for spans only, and prints it to the output. */
	VECTOR(struct batch) batches;
	size_t filling;
};

static void print_items(const struct batch *batch, struct printer *printer, struct text *text)
{
	size_t copied = 0;

	vector_for_each(item, &batch->items) {
		if (!item->sample && !printer_plan_span(printer, &item->span)) {
			text->failed = true;
			return;
		}
	}
	vector_for_each(item, &batch->items) {
		if (item->text_end > copied)
			text_add_bytes(text, batch->ready.data + copied, item->text_end - copied);
		copied = item->text_end;
		if (item->sample)
			printer_add_sample(printer, item->sample, text);
		else
			printer_add_span(printer, &item->span, text);
	}
	if (batch->ready.length > copied)
		text_add_bytes(text, batch->ready.data + copied, batch->ready.length - copied);
}

static void print_batch(struct job *job, unsigned worker)
{
	struct batch *batch = CONTAINER_OF(job, struct batch, job);
	struct desk *desk = batch->press->desks.items[worker];
	struct sheet *sheet = desk->sheets;

	while (sheet->is_taken)
		sheet++;
	sheet->is_taken = true;
	text_clear(&sheet->text);
	print_items(batch, &desk->printer, &sheet->text);
	batch->result = sheet;
}

static bool add_desks(struct press *press, struct error *err)
{
	if (!text_cache_init(&press->cache) ||
	    !vector_extend_to(&press->desks, pool_workers(press->pool)))
		return error_no_memory(err);
	vector_for_each(desk, &press->desks) {
		if (!(*desk = calloc(1, sizeof(**desk))))
			return error_no_memory(err);
		if (!printer_init(&(*desk)->printer, press->style, &press->cache, err))
			return false;
	}
	return true;
}

static void desk_destroy(struct desk *desk)
{
	if (!desk)
		return;
	printer_deinit(&desk->printer);
	for (size_t i = 0; i < ARRAY_SIZE(desk->sheets); i++)
		text_deinit(&desk->sheets[i].text);
	free(desk);
}

struct press *press_create(const struct script_style *style, struct pool *pool, struct output *out,
			   struct error *err)
{
	struct press *press = calloc(1, sizeof(*press));
	size_t workers = pool_workers(pool);
	size_t batches = workers > 1 ? MIN(BATCHES_PER_WORKER * workers, MOST_BATCHES) : 1;

	if (!press || !vector_extend_to(&press->batches, batches)) {
		free(press);
		error_format(err, "out of memory");
		return NULL;
	}
	press->style = style;
	press->pool = pool;
	press->out = out;
	vector_for_each(batch, &press->batches) {
		batch->job.run = print_batch;
		batch->press = press;
	}
	if (add_desks(press, err))
		return press;
	press_destroy(press);
	return NULL;
}

void press_destroy(struct press *press)
{
	if (!press)
		return;
	vector_for_each(batch, &press->batches) {
		if (batch->is_under_way)
			pool_wait(press->pool, &batch->job);
		vector_deinit(&batch->items);
		arena_deinit(&batch->copies);
		text_deinit(&batch->ready);
	}
	vector_for_each(desk, &press->desks)
		desk_destroy(*desk);
	text_cache_deinit(&press->cache);
	vector_deinit(&press->batches);
	vector_deinit(&press->desks);
	free(press);
}

static struct batch *batch_at_hand(struct press *press)
{
	return &press->batches.items[press->filling];
}

static bool works_alone(const struct press *press)
{
	return press->batches.count == 1;
}

static bool run_out_of_memory(struct press *press)
{
	press->out->text.failed = true;
	return false;
}

static void empty_batch(struct batch *batch)
{
	batch->items.count = batch->weight = batch->step_count = 0;
	batch->ready.length = 0;
	batch->last_task = NULL;
	arena_reset(&batch->copies);
}

static bool write_batch(struct press *press, struct batch *batch)
{
	pool_wait(press->pool, &batch->job);
	batch->is_under_way = false;
	if (batch->ready.failed || batch->result->text.failed)
		return run_out_of_memory(press);
	if (!output_write(press->out, batch->result->text.data, batch->result->text.length))
		return false;
	batch->result->is_taken = false;
	empty_batch(batch);
	return true;
}

/* Hands over the batch at hand, and frees the oldest to take its place. */
static bool turn(struct press *press)
{
	struct batch *batch = batch_at_hand(press);

	if (works_alone(press)) {
		print_items(batch, press_printer(press), &press->out->text);
		empty_batch(batch);
		return output_drain(press->out);
	}
	batch->is_under_way = true;
	pool_submit(press->pool, &batch->job);
	press->filling = (press->filling + 1) % press->batches.count;
	batch = batch_at_hand(press);
	return !batch->is_under_way || write_batch(press, batch);
}

static void make_room_in_cache(struct press *press)
{
	if (likely(!text_cache_is_full(&press->cache)))
		return;
	vector_for_each(batch, &press->batches)
		if (batch->is_under_way)
			pool_wait(press->pool, &batch->job);
	text_cache_clear(&press->cache);
}

struct text *press_text(struct press *press)
{
	struct batch *batch = batch_at_hand(press);

	if (!works_alone(press))
		return &batch->ready;
	if (batch->items.count)
		turn(press);
	return &press->out->text;
}

static bool is_time_to_turn(struct press *press)
{
	const struct batch *batch = batch_at_hand(press);

	if (works_alone(press))
		return batch->weight >= LONE_BATCH_WEIGHT ||
		       press->out->text.length >= OUTPUT_BATCH_SIZE;
	return batch->weight + batch->ready.length / BYTES_PER_WEIGHT >= BATCH_WEIGHT;
}

bool press_move_on(struct press *press)
{
	if (!is_time_to_turn(press))
		return !output_has_failed(press->out);
	if (!turn(press))
		return false;
	make_room_in_cache(press);
	return true;
}

struct printer *press_printer(struct press *press)
{
	return &press->desks.items[POOL_OWNER]->printer;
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

static bool can_wait(const struct script_style *style, const struct sample *sample)
{
	uint64_t fields = style_of(style, sample->event)->fields;

	if (style->options.json)
		return !sample->details;
	return !(fields & (sample->details ? style->cannot_wait : FIELD(CALLINDENT)));
}

/* NULL if memory ran out. */
static struct item *add_item(struct batch *batch, const struct sample *sample)
{
	if (!vector_reserve(&batch->items, 1))
		return NULL;

	struct item *item = &batch->items.items[batch->items.count++];

	item->text_end = batch->ready.length;
	item->sample = sample;
	return item;
}

bool press_add_sample(struct press *press, const struct sample *sample)
{
	struct batch *batch = batch_at_hand(press);

	if (!style_shows_task(press->style, sample->task, sample->cpu))
		return true;
	if (works_alone(press) || !can_wait(press->style, sample)) {
		printer_add_sample(press_printer(press), sample, press_text(press));
		return press_move_on(press);
	}

	struct sample *copy = arena_copy(&batch->copies, sample, sizeof(*sample));

	if (!copy || !keep_task(batch, &copy->task) || !keep_parts(batch, copy) ||
	    !add_item(batch, copy))
		return run_out_of_memory(press);
	batch->weight++;
	return press_move_on(press);
}

bool press_add_span(struct press *press, const struct sample_span *span)
{
	struct batch *batch = batch_at_hand(press);

	if (!style_shows_task(press->style, span->occasion.task, span->occasion.cpu))
		return true;

	const struct task *task = span->occasion.task;
	struct item *item = keep_task(batch, &task) ? add_item(batch, NULL) : NULL;

	if (!item)
		return run_out_of_memory(press);
	item->span = *span;
	item->span.occasion.task = task;
	item->span.steps = memcpy(&batch->steps[batch->step_count], span->steps,
				  span->count * sizeof(*span->steps));
	batch->step_count += span->count;
	batch->weight +=
		span->count * (press->style->recipe->every_instruction ? INSTRUCTIONS_PER_STEP : 1);
	return press_move_on(press);
}

bool press_finish(struct press *press)
{
	for (size_t i = 0; i < press->batches.count; i++)
		if (!turn(press))
			return false;
	return output_flush(press->out);
}

uint64_t press_count(const struct press *press)
{
	uint64_t count = 0;

	vector_for_each(desk, &press->desks)
		count += (*desk)->printer.printed;
	return count;
}
