#include "decoder/queue/run.h"

#include "base/heap.h"

enum {
	/* Enough that no worker idles while the owner, a worker too, is busy with a chunk. */
	BATCHES_AHEAD_PER_WORKER = 3,
	/* Each queue holds on to the paths of a batch. */
	LARGEST_KEPT_BATCH = 4,
	MOST_KEPT_CHUNKS = 16,
	/* A whole path takes some twenty times the bytes of its trace. */
	KEPT_CHUNK_SIZE = 96 << 10,
	THINNED_CHUNK_SIZE = 256 << 10,
	KEPT_BYTES = 2 << 20, /* of trace, by all queues together */
	/* Drained chunks are larger, so that guessing is a small part of the work. */
	SMALLEST_DRAINED_CHUNK = 128 << 10,
	LARGEST_DRAINED_CHUNK = 1 << 20,
	DRAINED_CHUNKS_WANTED = 64,
	/* How far past the next PSB's time an estimate may carry a chunk's samples. */
	ESTIMATE_MARGIN_NS = 100 * 1000,
};

/* The first job of a batch does the work of all. */
struct chunk_job {
	struct job job;
	struct trace_run *run;
	struct chunk_job *next; /* in its lane, or among the spare ones */
	struct chunk_job *next_made;
	struct chunk_task task;
	bool starts_afresh;
	bool succeeded;
	struct chunk_batch batch;   /* empty unless it is the first */
	struct chunk_batch guesses; /* those of the batch whose entry is only an earlier state */
};

/* The progress of one queue. */
struct lane {
	const struct trace_queue *queue;
	struct chunk_cutter cutter;
	bool has_skipped;		/* chunks, since the last one submitted */
	struct chunk_job *first, *last; /* submitted and not yet taken */
	struct chunk_job *taken;
	struct chunk_state state; /* after the one taken */
	struct trace_quality quality;
	struct share share; /* the positions at which its chunks may start */
	bool hands_over;    /* its last state to the next shard */
};

struct trace_run {
	struct trace *trace;
	struct pool *pool;
	const struct time_windows *windows;
	bool leads_up;
	VECTOR(struct chunk_decoder *) decoders; /* by worker */
	VECTOR(struct lane) lanes;
	/* Lanes by the time of their next chunk; a key may be out of date, and then too early. */
	struct heap uncut;
	VECTOR(size_t) submitted_lanes; /* of the chunks ahead, oldest first */
	size_t chunk_size, largest_batch, most_ahead;
	bool has_drains;
	struct chunk_job *spare, *last_made;
	struct text scratch;
	uint64_t cut_bytes, progress;
	uint64_t entry_seals;
};

/* Every queue holds on to a path, so many long queues get smaller chunks. */
static size_t choose_kept_size(const struct trace *trace, size_t largest)
{
	size_t long_queues = 1;

	vector_for_each(queue, &trace->queues)
		long_queues += trace_queue_size(queue) > KEPT_CHUNK_SIZE / 4;
	return MAX(MIN(largest, KEPT_BYTES / long_queues), 1);
}

static size_t choose_chunk_size(const struct trace *trace, const struct run_options *options)
{
	if (options->chunk_size)
		return options->chunk_size;
	if (!options->drains)
		return choose_kept_size(trace, options->decoding.thins_paths ? THINNED_CHUNK_SIZE
									     : KEPT_CHUNK_SIZE);
	return MAX(SMALLEST_DRAINED_CHUNK,
		   MIN(trace->size / DRAINED_CHUNKS_WANTED, LARGEST_DRAINED_CHUNK));
}

static size_t choose_largest_batch(const struct trace *trace, const struct run_options *options)
{
	if (options->drains)
		return MOST_CHUNKS_AT_ONCE;
	return MAX(MIN(MOST_KEPT_CHUNKS / MAX(trace->queues.count, 1), LARGEST_KEPT_BATCH), 1);
}

/* Large batches are the fastest, but the last must leave work for every worker. */
static size_t next_batch_size(const struct trace_run *run)
{
	uint64_t chunks_left = (run->trace->size - run->cut_bytes) / run->chunk_size;

	return MIN(chunks_left / pool_workers(run->pool) + 1, run->largest_batch);
}

static bool is_wanted(const struct trace_run *run, const struct chunk *chunk)
{
	const struct tsc_conversion *conversion = &run->trace->settings.conversion;
	struct time_window span = { 0, UINT64_MAX };

	if (!run->trace->settings.timed ||
	    (chunk->stop_ticks && chunk->stop_ticks < chunk->start_ticks))
		return true;
	if (chunk->start_ticks)
		span.first = tsc_to_ns(conversion, chunk->start_ticks);
	if (chunk->stop_ticks && !run->leads_up)
		span.last = add_saturating(tsc_to_ns(conversion, chunk->stop_ticks),
					   ESTIMATE_MARGIN_NS);
	return time_windows_overlap(run->windows, span);
}

static void skip_unwanted(struct trace_run *run, struct lane *lane)
{
	while (lane->cutter.has_next && !is_wanted(run, &lane->cutter.next)) {
		run->progress += lane->cutter.next.stop - lane->cutter.next.start;
		lane->has_skipped = true;
		chunk_cutter_advance(&lane->cutter, &run->scratch);
	}
}

static bool next_starts_afresh(const struct lane *lane)
{
	return lane->has_skipped || chunk_is_first(&lane->cutter.next);
}

static void advance(struct trace_run *run, struct lane *lane)
{
	lane->has_skipped = false;
	chunk_cutter_advance(&lane->cutter, &run->scratch);
	skip_unwanted(run, lane);
}

/* Passes over the chunks of earlier shards, and finds the state that they leave. */
static bool skip_to_share(struct trace_run *run, struct lane *lane, const struct shard *shard)
{
	const struct chunk *next = &lane->cutter.next;
	struct chunk_run chunks = { 0 };
	bool succeeded = true;

	lane->share = shard_share_of(shard, trace_queue_size(lane->queue));
	for (; succeeded && lane->cutter.has_next; advance(run, lane)) {
		if (next_starts_afresh(lane))
			chunks.count = 0;
		succeeded = vector_push(&chunks, *next);
		if (next->start >= lane->share.first)
			break;
	}
	lane->cutter.has_next &= next->start < lane->share.end;
	if (succeeded && lane->cutter.has_next && chunks.count > 1) {
		succeeded = shard_run_up(shard, run->trace, run->decoders.items[POOL_OWNER],
					 lane->queue, &chunks, &lane->state);
		run->entry_seals += shard_seal(run->trace, lane->queue, next->start, &lane->state);
	}
	vector_deinit(&chunks);
	return succeeded;
}

static bool add_lanes(struct trace_run *run, const struct run_options *options)
{
	if (!vector_extend_to(&run->lanes, run->trace->queues.count))
		return false;
	for (size_t i = 0; i < run->lanes.count; i++) {
		struct lane *lane = &run->lanes.items[i];

		lane->queue = &run->trace->queues.items[i];
		chunk_cutter_init(&lane->cutter, lane->queue, run->chunk_size, &run->scratch);
		skip_unwanted(run, lane);
		if (!skip_to_share(run, lane, &options->shard) ||
		    !heap_push(&run->uncut, (struct heap_item){ lane->cutter.next.start_ticks, i }))
			return false;
	}
	return !run->scratch.failed;
}

static bool add_decoders(struct trace_run *run, const struct run_options *options)
{
	for (unsigned worker = 0; worker < pool_workers(run->pool); worker++) {
		struct chunk_decoder **decoder = vector_append(&run->decoders);

		if (!decoder || !(*decoder = chunk_decoder_create(
					  run->trace, &options->decoding,
					  options->drains ? options->drains[worker] : NULL)))
			return false;
	}
	return true;
}

struct trace_run *trace_run_create(struct trace *trace, struct pool *pool,
				   const struct run_options *options, struct error *err)
{
	struct trace_run *run = calloc(1, sizeof(*run));
	unsigned workers = pool_workers(pool);
	size_t largest_batch = choose_largest_batch(trace, options);

	if (run) {
		*run = (struct trace_run){
			.trace = trace,
			.pool = pool,
			.windows = options->decoding.windows,
			.leads_up = options->leads_up,
			.chunk_size = choose_chunk_size(trace, options),
			.largest_batch = largest_batch,
			/* A lone worker decodes on demand. */
			.most_ahead = workers > 1
					      ? BATCHES_AHEAD_PER_WORKER * workers * largest_batch
					      : 0,
			.has_drains = options->drains,
		};
		if (add_decoders(run, options) && add_lanes(run, options))
			return run;
	}
	trace_run_destroy(run);
	error_format(err, "out of memory");
	return NULL;
}

void trace_run_destroy(struct trace_run *run)
{
	if (!run)
		return;
	vector_for_each(lane, &run->lanes) {
		for (struct chunk_job *job = lane->first; job; job = job->next)
			if (job->batch.count)
				pool_wait(run->pool, &job->job);
		trace_quality_deinit(&lane->quality);
	}
	for (struct chunk_job *job; (job = run->last_made); free(job)) {
		run->last_made = job->next_made;
		chunk_task_deinit(&job->task);
	}
	vector_for_each(decoder, &run->decoders)
		chunk_decoder_destroy(*decoder);
	vector_deinit(&run->decoders);
	vector_deinit(&run->lanes);
	vector_deinit(&run->submitted_lanes);
	vector_deinit(&run->uncut);
	text_deinit(&run->scratch);
	free(run);
}

/* Gives back the pages of a chunk, so that memory does not grow with the trace. */
static void release_pages(const struct perf_file *file, const struct trace_queue *queue,
			  const struct chunk *chunk)
{
	for (uint64_t at = chunk->start; file && at < chunk->stop;) {
		const struct trace_piece *piece = trace_queue_piece_at(queue, at);
		size_t skipped = at - piece->position;
		size_t size = MIN(piece->bytes.size - skipped, chunk->stop - at);

		perf_file_release(file, (struct bytes){ piece->bytes.data + skipped, size });
		at += size;
	}
}

static void run_job(struct job *embedded, unsigned worker)
{
	struct chunk_job *job = CONTAINER_OF(embedded, struct chunk_job, job);
	struct chunk_decoder *decoder = job->run->decoders.items[worker];
	const struct chunk_batch *batch = &job->batch;

	job->succeeded =
		chunk_decoder_guess(decoder, &job->guesses) && chunk_decoder_run(decoder, batch, 1);
	for (size_t i = 0; i < batch->count; i++)
		release_pages(job->run->trace->file, batch->queue, &batch->tasks[i]->chunk);
}

static struct chunk_job *get_job(struct trace_run *run)
{
	struct chunk_job *job = run->spare;

	if (job) {
		run->spare = job->next;
	} else if ((job = calloc(1, sizeof(*job)))) {
		job->job.run = run_job;
		job->run = run;
		job->next_made = run->last_made;
		run->last_made = job;
	}
	return job;
}

/* Adds the next chunk of a lane that has one to the batch of `leader`, which may be `job`. */
static void add_to_batch(struct trace_run *run, struct lane *lane, struct chunk_job *job,
			 struct chunk_job *leader)
{
	struct chunk_task *task = &job->task;

	job->next = NULL;
	job->starts_afresh = next_starts_afresh(lane);
	job->succeeded = true;
	job->batch = job->guesses = (struct chunk_batch){ lane->queue };
	task->chunk = lane->cutter.next;
	/* A guess after a skip is never checked, so it must not depend on how far we have got. */
	task->entry = lane->has_skipped ? (struct chunk_state){ 0 } : lane->state;
	run->cut_bytes += task->chunk.stop - task->chunk.start;
	leader->batch.tasks[leader->batch.count++] = task;
	if (!chunk_is_first(&task->chunk) && (lane->first || lane->has_skipped))
		leader->guesses.tasks[leader->guesses.count++] = task;
	*(lane->first ? &lane->last->next : &lane->first) = job;
	lane->last = job;

	advance(run, lane);
	if (lane->cutter.has_next && lane->cutter.next.start >= lane->share.end) {
		lane->hands_over = !next_starts_afresh(lane);
		lane->cutter.has_next = false;
	}
}

/* Submits the next chunks of a lane that has one. */
static bool submit(struct trace_run *run, struct lane *lane)
{
	struct chunk_job *leader = NULL, *job = NULL;

	for (size_t left = next_batch_size(run); left && lane->cutter.has_next; left--) {
		if (!vector_push(&run->submitted_lanes, (size_t)(lane - run->lanes.items)))
			job = NULL;
		else
			job = get_job(run);
		if (!job)
			break;
		leader = leader ? leader : job;
		add_to_batch(run, lane, job, leader);
	}
	if (leader)
		pool_submit(run->pool, &leader->job);
	return job && !run->scratch.failed;
}

/* The lane whose next chunk is the earliest, or NULL if all have been submitted. */
static struct lane *earliest_uncut(struct trace_run *run)
{
	while (run->uncut.count) {
		struct heap_item *top = &run->uncut.items[0];
		struct lane *lane = &run->lanes.items[top->value];

		if (!lane->cutter.has_next)
			heap_pop(&run->uncut);
		else if (top->key < lane->cutter.next.start_ticks)
			heap_replace_top(
				&run->uncut,
				(struct heap_item){ lane->cutter.next.start_ticks, top->value });
		else
			return lane;
	}
	return NULL;
}

static bool work_ahead(struct trace_run *run)
{
	struct lane *lane;

	while (run->submitted_lanes.count < run->most_ahead && (lane = earliest_uncut(run)))
		if (!submit(run, lane))
			return false;
	return true;
}

static struct chunk_job *take_first(struct trace_run *run, struct lane *lane)
{
	struct chunk_job *job = lane->first;
	size_t *order = run->submitted_lanes.items;
	size_t at = 0;

	if (job->batch.count)
		pool_wait(run->pool, &job->job);
	lane->first = job->next;
	lane->taken = job;
	while (&run->lanes.items[order[at]] != lane)
		at++;
	memmove(&order[at], &order[at + 1], (--run->submitted_lanes.count - at) * sizeof(*order));
	return job;
}

/* Decodes a chunk again if it started from a wrong guess. Counts are linear, so they can be undone.
 */
static bool verify(struct trace_run *run, const struct lane *lane, struct chunk_job *job)
{
	struct chunk_decoder *decoder = run->decoders.items[POOL_OWNER];
	struct chunk_batch alone = { lane->queue, { &job->task }, 1 };

	if (!job->succeeded || job->starts_afresh ||
	    chunk_state_equal(&job->task.entry, &lane->state))
		return job->succeeded;
	if (run->has_drains && !chunk_decoder_run(decoder, &alone, -1))
		return false;
	job->task.entry = lane->state;
	return chunk_decoder_run(decoder, &alone, 1);
}

/* Hands out the path of the chunk that has been taken, or its next piece. */
static bool deliver(struct trace_run *run, struct lane *lane, struct decoded_chunk *chunk)
{
	struct chunk_decoder *decoder = run->decoders.items[POOL_OWNER];
	struct chunk_task *task = &lane->taken->task;
	bool is_long = chunk_decoder_is_long(decoder, &task->chunk);

	*chunk =
		(struct decoded_chunk){ &task->path, lane->taken->starts_afresh && !task->rest,
					task->chunk.stretch,
					chunk_is_first(&task->chunk) ? NULL : &task->entry.walker };
	if (is_long && !chunk_decoder_run_piece(decoder, lane->queue, task))
		return false;
	if (task->rest)
		return true;
	if (is_long)
		release_pages(run->trace->file, lane->queue, &task->chunk);
	lane->state = task->exit;
	run->progress += task->chunk.stop - task->chunk.start;
	return trace_quality_add(&lane->quality, &task->quality, MOST_LISTED_GAPS) &&
	       work_ahead(run);
}

static bool explain_failure(const struct trace_run *run, struct error *err)
{
	const struct block_graph *graph = &run->trace->graph;

	if (graph->count <= graph->capacity)
		return error_no_memory(err);
	return error_set(
		err, "more than %u blocks of code ran, which is the limit%s", graph->capacity,
		graph->capacity < BLOCK_GRAPH_MAX_BLOCKS ? " in this much memory (ulimit -v)" : "");
}

bool trace_run_next(struct trace_run *run, size_t queue, struct decoded_chunk *chunk,
		    struct error *err)
{
	struct lane *lane = &run->lanes.items[queue];

	*chunk = (struct decoded_chunk){ 0 };
	if (lane->taken && lane->taken->task.rest)
		return deliver(run, lane, chunk) || explain_failure(run, err);
	if (lane->taken) {
		lane->taken->next = run->spare;
		run->spare = lane->taken;
		lane->taken = NULL;
	}
	if (!lane->first && !lane->cutter.has_next)
		return true;
	if ((!lane->first && !submit(run, lane)) || !work_ahead(run))
		return error_no_memory(err);
	return (verify(run, lane, take_first(run, lane)) && deliver(run, lane, chunk)) ||
	       explain_failure(run, err);
}

bool trace_run_ripest_queue(struct trace_run *run, size_t *queue)
{
	const struct lane *lane = run->submitted_lanes.count
					  ? &run->lanes.items[run->submitted_lanes.items[0]]
					  : earliest_uncut(run);

	if (lane)
		*queue = (size_t)(lane - run->lanes.items);
	return lane;
}

uint64_t trace_run_progress(const struct trace_run *run)
{
	return run->progress;
}

bool trace_run_quality(const struct trace_run *run, struct run_quality *quality, struct error *err)
{
	quality->seals = -run->entry_seals;
	vector_for_each(lane, &run->lanes) {
		if (lane->hands_over)
			quality->seals += shard_seal(run->trace, lane->queue,
						     lane->cutter.next.start, &lane->state);
		if (!vector_push(&quality->queues, lane->quality.counts) ||
		    !trace_quality_add(&quality->total, &lane->quality, SIZE_MAX))
			return error_no_memory(err);
	}
	return true;
}

void run_quality_deinit(struct run_quality *quality)
{
	trace_quality_deinit(&quality->total);
	vector_deinit(&quality->queues);
}
