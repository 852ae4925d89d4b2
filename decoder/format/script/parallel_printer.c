#include "decoder/format/script/parallel_printer.h"

#include "decoder/format/script/print_job.h"

enum {
	/* A heavier job's text would not stay in a cache. */
	JOB_WEIGHT = 4096,
	/* With no other thread to wake, a job can be so light that its text is one write. */
	LONE_JOB_WEIGHT = 1024,
	/* With many workers, it matters more to spare the one thread that hands jobs out. */
	WEIGHT_PER_WORKER = 512,
	BYTES_PER_WEIGHT = 128,
	ROOM_PER_WEIGHT = 2 * BYTES_PER_WEIGHT,
	JOBS_PER_WORKER = 2,
	/* One thread makes the samples and writes the text, so more would only wait. */
	MOST_JOBS = 16,
	KEPT_PATHS = 2,
};

/* Text that a worker has printed. No other uses it again, so it stays in that core's cache. */
struct buffer {
	struct text text;
	_Atomic bool is_taken; /* until it has been written */
};

/* What a worker has for itself. */
struct worker_state {
	struct printer printer;
	struct buffer buffers[MOST_JOBS];
};

/* A job on its way through the parallel printer. */
struct pending_job {
	struct job job;
	struct parallel_printer *parallel;
	bool is_under_way;
	struct print_job lines;
	struct buffer *result;
};

/* A path that its queue has left, and that jobs may still point into. */
struct kept_path {
	struct path path;
	struct time_index time_index;
	uint64_t needed_until; /* so many jobs have been written */
};

struct parallel_printer {
	const struct script_style *style;
	struct pool *pool;
	struct writer *out;
	struct text_cache cache;
	/* By worker, each by itself so that no two share a cache line. */
	VECTOR(struct worker_state *) states;
	/* A ring. A lone worker has one job, for steps only, and prints it to the writer. */
	VECTOR(struct pending_job) pending_jobs;
	uint64_t submitted, written; /* jobs */
	uint64_t paths_needed_until; /* so many have been written */
	struct kept_path kept[KEPT_PATHS];
};

/* One is always free, since a worker has a buffer for every job. */
static struct buffer *take_buffer(struct worker_state *state, size_t weight)
{
	struct buffer *buffer = state->buffers;

	while (buffer->is_taken)
		buffer++;
	buffer->is_taken = true;
	text_clear(&buffer->text);
	/* A text that grows is copied to fresh pages each time. */
	if (!buffer->text.capacity)
		text_reserve(&buffer->text, weight * ROOM_PER_WEIGHT);
	return buffer;
}

static void print_pending(struct job *job, unsigned worker)
{
	struct pending_job *pending = CONTAINER_OF(job, struct pending_job, job);
	struct worker_state *state = pending->parallel->states.items[worker];

	pending->result = take_buffer(state, pending->lines.weight);
	print_job_print(&pending->lines, &state->printer, &pending->result->text);
}

static bool add_states(struct parallel_printer *parallel, struct error *err)
{
	if (!text_cache_init(&parallel->cache) ||
	    !vector_extend_to(&parallel->states, pool_workers(parallel->pool)))
		return error_no_memory(err);
	vector_for_each(state, &parallel->states) {
		if (!(*state = calloc(1, sizeof(**state))))
			return error_no_memory(err);
		if (!printer_init(&(*state)->printer, parallel->style, &parallel->cache, err))
			return false;
	}
	return true;
}

static void worker_state_destroy(struct worker_state *state)
{
	if (!state)
		return;
	printer_deinit(&state->printer);
	for (size_t i = 0; i < ARRAY_SIZE(state->buffers); i++)
		text_deinit(&state->buffers[i].text);
	free(state);
}

struct parallel_printer *parallel_printer_create(const struct script_style *style,
						 struct pool *pool, struct writer *out,
						 struct error *err)
{
	struct parallel_printer *parallel = calloc(1, sizeof(*parallel));
	size_t workers = pool_workers(pool);
	size_t jobs = workers > 1 ? MIN(JOBS_PER_WORKER * workers, MOST_JOBS) : 1;

	if (!parallel || !vector_extend_to(&parallel->pending_jobs, jobs)) {
		free(parallel);
		error_format_no_memory(err);
		return NULL;
	}
	parallel->style = style;
	parallel->pool = pool;
	parallel->out = out;
	vector_for_each(pending, &parallel->pending_jobs) {
		pending->job = (struct job){ print_pending, .is_brief = true };
		pending->parallel = parallel;
	}
	if (add_states(parallel, err))
		return parallel;
	parallel_printer_destroy(parallel);
	return NULL;
}

static void wait_for_jobs(struct parallel_printer *parallel)
{
	vector_for_each(pending, &parallel->pending_jobs)
		if (pending->is_under_way)
			pool_wait(parallel->pool, &pending->job);
}

void parallel_printer_destroy(struct parallel_printer *parallel)
{
	if (!parallel)
		return;
	wait_for_jobs(parallel);
	vector_for_each(pending, &parallel->pending_jobs)
		print_job_deinit(&pending->lines);
	vector_for_each(state, &parallel->states)
		worker_state_destroy(*state);
	for (size_t i = 0; i < KEPT_PATHS; i++) {
		path_deinit(&parallel->kept[i].path);
		vector_deinit(&parallel->kept[i].time_index);
	}
	text_cache_deinit(&parallel->cache);
	vector_deinit(&parallel->pending_jobs);
	vector_deinit(&parallel->states);
	free(parallel);
}

static struct pending_job *pending_at_hand(struct parallel_printer *parallel)
{
	return &parallel->pending_jobs.items[parallel->submitted % parallel->pending_jobs.count];
}

static struct print_job *print_job_at_hand(struct parallel_printer *parallel)
{
	return &pending_at_hand(parallel)->lines;
}

static bool works_alone(const struct parallel_printer *parallel)
{
	return parallel->pending_jobs.count == 1;
}

static bool run_out_of_memory(struct parallel_printer *parallel)
{
	parallel->out->text.failed = true;
	return false;
}

static bool write_pending(struct parallel_printer *parallel, struct pending_job *pending)
{
	pool_wait(parallel->pool, &pending->job);
	pending->is_under_way = false;
	if (pending->lines.ready.failed || pending->result->text.failed)
		return run_out_of_memory(parallel);
	if (!writer_write(parallel->out, pending->result->text.data, pending->result->text.length))
		return false;
	pending->result->is_taken = false;
	parallel->written++;
	print_job_clear(&pending->lines);
	return true;
}

/* Hands over the job at hand, and frees the oldest to take its place. */
static bool turn(struct parallel_printer *parallel)
{
	struct pending_job *pending = pending_at_hand(parallel);

	if (writer_has_failed(parallel->out))
		return false;
	if (works_alone(parallel)) {
		print_job_print(&pending->lines, parallel_printer_own(parallel),
				&parallel->out->text);
		print_job_clear(&pending->lines);
		return writer_flush_if_full(parallel->out);
	}
	pending->is_under_way = true;
	pool_submit(parallel->pool, &pending->job);
	parallel->submitted++;
	pending = pending_at_hand(parallel);
	return !pending->is_under_way || write_pending(parallel, pending);
}

/* Nobody may be using the cache while it is cleared. */
static void make_room_in_cache(struct parallel_printer *parallel)
{
	if (likely(!text_cache_is_full(&parallel->cache)))
		return;
	wait_for_jobs(parallel);
	text_cache_clear(&parallel->cache);
}

struct text *parallel_printer_text(struct parallel_printer *parallel)
{
	struct print_job *lines = print_job_at_hand(parallel);

	if (!works_alone(parallel))
		return &lines->ready;
	if (lines->items.count)
		turn(parallel);
	return &parallel->out->text;
}

static bool is_time_to_turn(struct parallel_printer *parallel)
{
	const struct print_job *lines = print_job_at_hand(parallel);

	if (works_alone(parallel))
		return lines->weight >= LONE_JOB_WEIGHT ||
		       parallel->out->text.length >= WRITER_BATCH_SIZE;
	return lines->weight + lines->ready.length / BYTES_PER_WEIGHT >=
	       MAX(JOB_WEIGHT, WEIGHT_PER_WORKER * parallel->pending_jobs.count);
}

bool parallel_printer_move_on(struct parallel_printer *parallel)
{
	if (!is_time_to_turn(parallel))
		return !writer_has_failed(parallel->out);
	if (!turn(parallel))
		return false;
	make_room_in_cache(parallel);
	return true;
}

struct printer *parallel_printer_own(struct parallel_printer *parallel)
{
	return &parallel->states.items[POOL_OWNER]->printer;
}

/* Whether a job can keep all that its line shows, and any printer may print it. */
static bool can_wait(const struct script_style *style, const struct sample *sample)
{
	uint64_t fields = style_of(style, sample->event)->fields;

	if (style->options.json)
		return !sample->details;
	return !(fields & (sample->details ? style->cannot_wait : FIELD(CALLINDENT)));
}

bool parallel_printer_add_sample(struct parallel_printer *parallel, const struct sample *sample)
{
	if (!style_shows_task(parallel->style, sample->task, sample->cpu))
		return true;
	if (works_alone(parallel) || !can_wait(parallel->style, sample))
		printer_add_sample(parallel_printer_own(parallel), sample,
				   parallel_printer_text(parallel));
	else if (!print_job_add_sample(print_job_at_hand(parallel), sample))
		return run_out_of_memory(parallel);
	return parallel_printer_move_on(parallel);
}

bool parallel_printer_add_run(struct parallel_printer *parallel, const struct sample_run *run)
{
	if (!style_shows_task(parallel->style, run->header.task, run->header.cpu))
		return true;
	parallel->paths_needed_until = parallel->submitted + 1;
	if (!print_job_add_run(print_job_at_hand(parallel), run, parallel->style->config))
		return run_out_of_memory(parallel);
	return parallel_printer_move_on(parallel);
}

bool parallel_printer_add_batch(struct parallel_printer *parallel, const struct sample_batch *batch)
{
	if (!style_shows_task(parallel->style, batch->header.task, batch->header.cpu))
		return true;
	parallel->paths_needed_until = parallel->submitted + 1;
	if (!print_job_add_batch(print_job_at_hand(parallel), batch))
		return run_out_of_memory(parallel);
	return parallel_printer_move_on(parallel);
}

/* After this, nothing that has been added will be read again. */
static void print_all(struct parallel_printer *parallel)
{
	if (print_job_at_hand(parallel)->items.count)
		turn(parallel);
	wait_for_jobs(parallel);
}

/* The first that no job points into, or NULL. Each that is never used spares a path's pages. */
static struct kept_path *find_unneeded_path(struct parallel_printer *parallel)
{
	for (size_t i = 0; i < KEPT_PATHS; i++)
		if (parallel->written >= parallel->kept[i].needed_until)
			return &parallel->kept[i];
	return NULL;
}

void parallel_printer_keep_path(struct parallel_printer *parallel, struct path *path,
				struct time_index *time_index)
{
	if (parallel->written >= parallel->paths_needed_until)
		return;

	struct kept_path *kept = works_alone(parallel) ? NULL : find_unneeded_path(parallel);

	if (!kept) {
		print_all(parallel);
		return;
	}

	struct kept_path spare = *kept;

	kept->needed_until = parallel->paths_needed_until;
	kept->path = *path;
	*path = spare.path;
	if (time_index) {
		kept->time_index = *time_index;
		*time_index = spare.time_index;
	}
}

bool parallel_printer_finish(struct parallel_printer *parallel)
{
	for (size_t i = 0; i < parallel->pending_jobs.count; i++)
		if (!turn(parallel))
			return false;
	return writer_flush(parallel->out);
}

uint64_t parallel_printer_count(const struct parallel_printer *parallel)
{
	uint64_t count = 0;

	vector_for_each(state, &parallel->states)
		count += (*state)->printer.printed;
	return count;
}
