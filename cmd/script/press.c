#include "cmd/script/press.h"

#include "cmd/script/batch.h"

enum {
	/* A heavier batch's text would not stay in a cache. */
	BATCH_WEIGHT = 4096,
	/* With no other thread to wake, a batch can be so light that its text is one write. */
	LONE_BATCH_WEIGHT = 1024,
	/* With many workers, it matters more to spare the one thread that hands batches out. */
	WEIGHT_PER_ORDER = 512,
	BYTES_PER_WEIGHT = 128,
	ROOM_PER_WEIGHT = 2 * BYTES_PER_WEIGHT,
	BATCHES_PER_WORKER = 2,
	/* One thread makes the samples and writes the text, so more would only wait. */
	MOST_BATCHES = 16,
	KEPT_PATHS = 2,
};

/* Text that a worker has printed. No other uses it again, so it stays in that core's cache. */
struct sheet {
	struct text text;
	_Atomic bool is_taken; /* until it has been written */
};

/* What a worker has for itself. */
struct desk {
	struct printer printer;
	struct sheet sheets[MOST_BATCHES];
};

/* A batch on its way through the press. */
struct order {
	struct job job;
	struct press *press;
	bool is_under_way;
	struct batch batch;
	struct sheet *result;
};

/* A path that its lane has left, and that batches may still point into. */
struct kept_path {
	struct path path;
	struct outline outline;
	uint64_t needed_until; /* so many batches have been written */
};

struct press {
	const struct script_style *style;
	struct pool *pool;
	struct output *out;
	struct text_cache cache;
	/* By worker, each by itself so that no two share a cache line. */
	VECTOR(struct desk *) desks;
	/* A ring. A lone worker has one batch, for steps only, and prints it to the output. */
	VECTOR(struct order) orders;
	uint64_t submitted, written; /* batches */
	uint64_t paths_needed_until; /* so many have been written */
	struct kept_path kept[KEPT_PATHS];
};

/* One is always free, since a desk has a sheet for every order. */
static struct sheet *take_sheet(struct desk *desk, size_t weight)
{
	struct sheet *sheet = desk->sheets;

	while (sheet->is_taken)
		sheet++;
	sheet->is_taken = true;
	text_clear(&sheet->text);
	/* A text that grows is copied to fresh pages each time. */
	if (!sheet->text.capacity)
		text_reserve(&sheet->text, weight * ROOM_PER_WEIGHT);
	return sheet;
}

static void print_order(struct job *job, unsigned worker)
{
	struct order *order = CONTAINER_OF(job, struct order, job);
	struct desk *desk = order->press->desks.items[worker];

	order->result = take_sheet(desk, order->batch.weight);
	batch_print(&order->batch, &desk->printer, &order->result->text);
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

	if (!press || !vector_extend_to(&press->orders, batches)) {
		free(press);
		error_format_no_memory(err);
		return NULL;
	}
	press->style = style;
	press->pool = pool;
	press->out = out;
	vector_for_each(order, &press->orders) {
		order->job = (struct job){ print_order, .is_brief = true };
		order->press = press;
	}
	if (add_desks(press, err))
		return press;
	press_destroy(press);
	return NULL;
}

static void wait_for_orders(struct press *press)
{
	vector_for_each(order, &press->orders)
		if (order->is_under_way)
			pool_wait(press->pool, &order->job);
}

void press_destroy(struct press *press)
{
	if (!press)
		return;
	wait_for_orders(press);
	vector_for_each(order, &press->orders)
		batch_deinit(&order->batch);
	vector_for_each(desk, &press->desks)
		desk_destroy(*desk);
	for (size_t i = 0; i < KEPT_PATHS; i++) {
		path_deinit(&press->kept[i].path);
		vector_deinit(&press->kept[i].outline);
	}
	text_cache_deinit(&press->cache);
	vector_deinit(&press->orders);
	vector_deinit(&press->desks);
	free(press);
}

static struct order *order_at_hand(struct press *press)
{
	return &press->orders.items[press->submitted % press->orders.count];
}

static struct batch *batch_at_hand(struct press *press)
{
	return &order_at_hand(press)->batch;
}

static bool works_alone(const struct press *press)
{
	return press->orders.count == 1;
}

static bool run_out_of_memory(struct press *press)
{
	press->out->text.failed = true;
	return false;
}

static bool write_order(struct press *press, struct order *order)
{
	pool_wait(press->pool, &order->job);
	order->is_under_way = false;
	if (order->batch.ready.failed || order->result->text.failed)
		return run_out_of_memory(press);
	if (!output_write(press->out, order->result->text.data, order->result->text.length))
		return false;
	order->result->is_taken = false;
	press->written++;
	batch_clear(&order->batch);
	return true;
}

/* Hands over the batch at hand, and frees the oldest to take its place. */
static bool turn(struct press *press)
{
	struct order *order = order_at_hand(press);

	if (output_has_failed(press->out))
		return false;
	if (works_alone(press)) {
		batch_print(&order->batch, press_printer(press), &press->out->text);
		batch_clear(&order->batch);
		return output_drain(press->out);
	}
	order->is_under_way = true;
	pool_submit(press->pool, &order->job);
	press->submitted++;
	order = order_at_hand(press);
	return !order->is_under_way || write_order(press, order);
}

/* Nobody may be using the cache while it is cleared. */
static void make_room_in_cache(struct press *press)
{
	if (likely(!text_cache_is_full(&press->cache)))
		return;
	wait_for_orders(press);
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
	return batch->weight + batch->ready.length / BYTES_PER_WEIGHT >=
	       MAX(BATCH_WEIGHT, WEIGHT_PER_ORDER * press->orders.count);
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

/* Whether a batch can keep all that its line shows, and any printer may print it. */
static bool can_wait(const struct script_style *style, const struct sample *sample)
{
	uint64_t fields = style_of(style, sample->event)->fields;

	if (style->options.json)
		return !sample->details;
	return !(fields & (sample->details ? style->cannot_wait : FIELD(CALLINDENT)));
}

bool press_add_sample(struct press *press, const struct sample *sample)
{
	if (!style_shows_task(press->style, sample->task, sample->cpu))
		return true;
	if (works_alone(press) || !can_wait(press->style, sample))
		printer_add_sample(press_printer(press), sample, press_text(press));
	else if (!batch_add_sample(batch_at_hand(press), sample))
		return run_out_of_memory(press);
	return press_move_on(press);
}

bool press_add_span(struct press *press, const struct sample_span *span)
{
	if (!style_shows_task(press->style, span->occasion.task, span->occasion.cpu))
		return true;
	press->paths_needed_until = press->submitted + 1;
	if (!batch_add_span(batch_at_hand(press), span, press->style->recipe))
		return run_out_of_memory(press);
	return press_move_on(press);
}

bool press_add_passage(struct press *press, const struct sample_passage *passage)
{
	if (!style_shows_task(press->style, passage->occasion.task, passage->occasion.cpu))
		return true;
	press->paths_needed_until = press->submitted + 1;
	if (!batch_add_passage(batch_at_hand(press), passage))
		return run_out_of_memory(press);
	return press_move_on(press);
}

/* After this, nothing that has been added will be read again. */
static void print_all(struct press *press)
{
	if (batch_at_hand(press)->items.count)
		turn(press);
	wait_for_orders(press);
}

/* The first that no batch points into, or NULL. Each that is never used spares a path's pages. */
static struct kept_path *find_unneeded_path(struct press *press)
{
	for (size_t i = 0; i < KEPT_PATHS; i++)
		if (press->written >= press->kept[i].needed_until)
			return &press->kept[i];
	return NULL;
}

void press_keep_path(struct press *press, struct path *path, struct outline *outline)
{
	if (press->written >= press->paths_needed_until)
		return;

	struct kept_path *kept = works_alone(press) ? NULL : find_unneeded_path(press);

	if (!kept) {
		print_all(press);
		return;
	}

	struct kept_path spare = *kept;

	kept->needed_until = press->paths_needed_until;
	kept->path = *path;
	*path = spare.path;
	if (outline) {
		kept->outline = *outline;
		*outline = spare.outline;
	}
}

bool press_finish(struct press *press)
{
	for (size_t i = 0; i < press->orders.count; i++)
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
