#include "decoder/queue/run.h"

#include "base/heap.h"
#include "decoder/pt/charge_marks.h"
#include "decoder/queue/chunk_picker.h"
#include "decoder/queue/run_plan.h"

/* The first job of a batch does the work of all. */
struct chunk_job {
	struct job job;
	struct trace_run *run;
	struct chunk_job *next; /* in its feed, or among the spare ones */
	struct chunk_job *next_made;
	struct chunk_task task;
	void *summary;
	bool starts_afresh, resumes;
	uint64_t entry_position; /* where its entry state holds, if that is true but earlier */
	bool succeeded;
	struct chunk_batch batch;   /* empty unless it is the first */
	struct chunk_batch guesses; /* those of the batch whose entry is only an earlier state */
};

/* The chunks of one queue, on their way to the caller. */
struct feed {
	const struct trace_queue *queue;
	struct chunk_picker picker;
	const struct queue_start *start; /* or NULL */
	struct chunk_job *first, *last;	 /* submitted and not yet taken */
	struct chunk_job *taken;
	struct chunk_state state; /* after the one taken */
	struct trace_quality quality;
};

struct trace_run {
	struct trace *trace;
	struct pool *pool;
	struct run_plan plan;
	struct picking picking;
	VECTOR(struct chunk_decoder *) decoders; /* by worker; NULL until it has work */
	VECTOR(struct feed) feeds;
	/* Feeds by the time of their next chunk; a key may be out of date, and then too early. */
	struct heap uncut;
	VECTOR(size_t) submitted_feeds; /* of the chunks ahead, oldest first */
	struct decoding_options decoding;
	struct path_sink **sinks;
	struct path_summarizer *summarizer;
	struct chunk_job *spare, *last_made;
	uint64_t submitted_bytes, taken_bytes;
	uint64_t entry_state_hashes;
};

/* An index is made with draws that carry time over, which this run may never do. */
static struct chunk_state entry_of(const struct trace_run *run, const struct queue_state *known)
{
	struct chunk_state state = known->state;

	if (run->decoding.charges <= CHARGE_WAITS)
		state.walker.uncharged = (struct uncharged){ 0 };
	return state;
}

/* In a shard, this finds the state that the earlier ones leave. */
static bool start_feed(struct trace_run *run, struct feed *feed, const struct shard *shard)
{
	struct chunk_run warm_up = { 0 };
	bool succeeded =
		chunk_picker_init(&feed->picker, &run->picking, (size_t)(feed - run->feeds.items),
				  feed->start ? feed->start->at.position : 0, &warm_up);

	if (feed->start) {
		feed->state = entry_of(run, &feed->start->at);
		succeeded &=
			trace_quality_add(&feed->quality, &feed->start->quality, MOST_LISTED_GAPS);
	}
	if (succeeded && warm_up.count) {
		succeeded = shard_warm_up(shard, run->trace, run->decoders.items[POOL_OWNER],
					  feed->queue, &warm_up, &feed->state);
		run->entry_state_hashes += shard_state_hash(
			run->trace, feed->queue, vector_last(&warm_up)->start, &feed->state);
	}
	vector_deinit(&warm_up);
	return succeeded;
}

static bool add_feeds(struct trace_run *run, const struct run_options *options)
{
	if (!vector_extend_to(&run->feeds, run->trace->queues.count))
		return false;
	for (size_t i = 0; i < run->feeds.count; i++) {
		struct feed *feed = &run->feeds.items[i];

		feed->queue = &run->trace->queues.items[i];
		feed->start = options->starts ? &options->starts[i] : NULL;
		if (!start_feed(run, feed, &options->shard) ||
		    !heap_push(&run->uncut,
			       (struct heap_item){ feed->picker.cutter.next.start_ticks, i }))
			return false;
	}
	return !run->picking.scratch.failed;
}

/* NULL if memory ran out. */
static struct chunk_decoder *decoder_of(const struct trace_run *run, unsigned worker)
{
	struct chunk_decoder **decoder = &run->decoders.items[worker];

	if (!*decoder)
		*decoder = chunk_decoder_create(run->trace, &run->decoding,
						run->sinks ? run->sinks[worker] : NULL);
	return *decoder;
}

struct trace_run *trace_run_create(struct trace *trace, struct pool *pool,
				   const struct run_options *options, struct error *err)
{
	struct trace_run *run = calloc(1, sizeof(*run));

	if (run) {
		*run = (struct trace_run){
			.trace = trace,
			.pool = pool,
			.plan = run_plan_for(trace, options, pool_workers(pool)),
			.picking = { trace, options->decoding.windows, options->leads_up,
				     .shard = options->shard, .index = options->index },
			.decoding = options->decoding,
			.sinks = options->sinks,
			.summarizer = options->summarizer,
		};
		run->picking.chunk_size = run->plan.chunk_size;
		run->decoding.has_large_cache = run->plan.has_large_caches;
		if (vector_extend_to(&run->decoders, run->plan.workers) &&
		    decoder_of(run, POOL_OWNER) && add_feeds(run, options))
			return run;
	}
	trace_run_destroy(run);
	if (progress_hook_check(&options->decoding.progress, err))
		error_format_no_memory(err);
	return NULL;
}

void trace_run_destroy(struct trace_run *run)
{
	if (!run)
		return;
	vector_for_each(feed, &run->feeds) {
		for (struct chunk_job *job = feed->first; job; job = job->next)
			if (job->batch.count)
				pool_wait(run->pool, &job->job);
		trace_quality_deinit(&feed->quality);
	}
	for (struct chunk_job *job; (job = run->last_made); free(job)) {
		run->last_made = job->next_made;
		chunk_task_deinit(&job->task);
		if (run->summarizer)
			run->summarizer->destroy(job->summary);
	}
	vector_for_each(decoder, &run->decoders)
		chunk_decoder_destroy(*decoder);
	vector_deinit(&run->decoders);
	vector_deinit(&run->feeds);
	vector_deinit(&run->submitted_feeds);
	vector_deinit(&run->uncut);
	text_deinit(&run->picking.scratch);
	free(run);
}

static bool summary(const struct trace_run *run, unsigned worker, struct chunk_task *task)
{
	if (run->decoding.charges != CHARGE_ROUGHLY && !run->sinks)
		path_place_charges(&task->path, &run->trace->graph, run->decoding.charges);
	if (task->path.failed || progress_hook_is_cancelled(&run->decoding.progress))
		return false;
	return !run->summarizer ||
	       run->summarizer->summary(run->summarizer, worker, &task->path,
					&CONTAINER_OF(task, struct chunk_job, task)->summary);
}

/* Brings the entry state up to the start of the chunk, and counts nothing. */
static bool catch_up(struct chunk_decoder *decoder, const struct trace_queue *queue,
		     struct chunk_task *task)
{
	const struct chunk chunk = task->chunk;
	uint64_t known = CONTAINER_OF(task, struct chunk_job, task)->entry_position;

	if (known == chunk.start)
		return true;
	task->chunk = (struct chunk){ chunk.range, .start = known, .stop = chunk.start };

	bool is_long = chunk_decoder_is_long(decoder, &task->chunk), succeeded;

	do
		succeeded =
			is_long ? chunk_decoder_run_part(decoder, queue, task)
				: chunk_decoder_run(decoder,
						    &(struct chunk_batch){ queue, { task }, 1 }, 0);
	while (succeeded && task->rest);
	task->chunk = chunk;
	task->entry = task->exit;
	return succeeded;
}

static void run_job(struct job *embedded, unsigned worker)
{
	struct chunk_job *job = CONTAINER_OF(embedded, struct chunk_job, job);
	struct chunk_decoder *decoder = decoder_of(job->run, worker);
	const struct chunk_batch *batch = &job->batch;

	job->succeeded = !progress_hook_is_cancelled(&job->run->decoding.progress) && decoder;
	for (size_t i = 0; job->succeeded && i < batch->count; i++)
		job->succeeded = catch_up(decoder, batch->queue, batch->tasks[i]);
	job->succeeded = job->succeeded && chunk_decoder_guess(decoder, &job->guesses) &&
			 chunk_decoder_run(decoder, batch, 1);
	for (size_t i = 0; job->succeeded && i < batch->count; i++) {
		struct chunk_task *task = batch->tasks[i];

		trace_release_pages(job->run->trace, batch->queue, task->chunk.start,
				    task->chunk.stop);
		if (!chunk_decoder_is_long(decoder, &task->chunk))
			job->succeeded = summary(job->run, worker, task);
	}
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

/* Gives the first chunk after a skip a true state to start from. False if none is known. */
static bool find_entry(const struct trace_run *run, const struct feed *feed, struct chunk_job *job)
{
	struct chunk *chunk = &job->task.chunk;
	struct queue_state known;

	if (feed->start && chunk->start <= feed->start->at.position) {
		known = feed->start->at;
		chunk->start = known.position;
		job->starts_afresh = job->resumes = true;
	} else if (feed->picker.has_skipped && run->picking.index &&
		   run->decoding.depth == WALK_INSTRUCTIONS) {
		known = chunk_index_state_before(run->picking.index,
						 (size_t)(feed - run->feeds.items), chunk);
	} else {
		return false;
	}
	job->task.entry = entry_of(run, &known);
	job->entry_position = known.position;
	return true;
}

/* Adds the next chunk of a feed that has one to the batch of `leader`, which may be `job`. */
static void add_to_batch(struct trace_run *run, struct feed *feed, struct chunk_job *job,
			 struct chunk_job *leader)
{
	struct chunk_task *task = &job->task;

	job->next = NULL;
	job->starts_afresh = chunk_picker_starts_afresh(&feed->picker);
	job->resumes = false;
	job->succeeded = true;
	job->batch = job->guesses = (struct chunk_batch){ feed->queue };
	task->chunk = feed->picker.cutter.next;
	/* A guess after a skip is never checked, so it must not depend on how far we have got. */
	task->entry = feed->picker.has_skipped ? (struct chunk_state){ 0 } : feed->state;
	job->entry_position = task->chunk.start;
	if (!find_entry(run, feed, job) && !chunk_is_first(&task->chunk) &&
	    (feed->first || feed->picker.has_skipped))
		leader->guesses.tasks[leader->guesses.count++] = task;
	run->submitted_bytes += task->chunk.stop - task->chunk.start;
	leader->batch.tasks[leader->batch.count++] = task;
	*(feed->first ? &feed->last->next : &feed->first) = job;
	feed->last = job;
	chunk_picker_advance(&feed->picker, &run->picking);
}

/* Submits the next chunks of a feed that has one. */
static bool submit(struct trace_run *run, struct feed *feed)
{
	struct chunk_job *leader = NULL, *job = NULL;
	size_t left = run_plan_batch_size(&run->plan, run->trace->size - run->submitted_bytes);

	for (; left && feed->picker.cutter.has_next; left--) {
		size_t index = (size_t)(feed - run->feeds.items);

		if (!(job = vector_push(&run->submitted_feeds, index) ? get_job(run) : NULL))
			break;
		leader = leader ? leader : job;
		add_to_batch(run, feed, job, leader);
	}
	if (leader)
		pool_submit(run->pool, &leader->job);
	return job && !run->picking.scratch.failed;
}

/* The feed whose next chunk is the earliest, or NULL if all have been submitted. */
static struct feed *earliest_uncut(struct trace_run *run)
{
	while (run->uncut.count) {
		struct heap_item *top = &run->uncut.items[0];
		struct feed *feed = &run->feeds.items[top->value];

		if (!feed->picker.cutter.has_next)
			heap_pop(&run->uncut);
		else if (top->key < feed->picker.cutter.next.start_ticks)
			heap_replace_top(&run->uncut,
					 (struct heap_item){ feed->picker.cutter.next.start_ticks,
							     top->value });
		else
			return feed;
	}
	return NULL;
}

static bool work_ahead(struct trace_run *run)
{
	struct feed *feed;

	while (run->submitted_feeds.count < run->plan.most_ahead && (feed = earliest_uncut(run)))
		if (!submit(run, feed))
			return false;
	return true;
}

static struct chunk_job *take_first(struct trace_run *run, struct feed *feed)
{
	struct chunk_job *job = feed->first;
	size_t *order = run->submitted_feeds.items;
	size_t at = 0;

	if (job->batch.count)
		pool_wait(run->pool, &job->job);
	feed->first = job->next;
	feed->taken = job;
	while (&run->feeds.items[order[at]] != feed)
		at++;
	memmove(&order[at], &order[at + 1], (--run->submitted_feeds.count - at) * sizeof(*order));
	return job;
}

/* Decodes a chunk again if its guess was wrong. Counts are linear, so they can be undone. */
static bool verify(struct trace_run *run, const struct feed *feed, struct chunk_job *job)
{
	struct chunk_decoder *decoder = run->decoders.items[POOL_OWNER];
	struct chunk_batch alone = { feed->queue, { &job->task }, 1 };

	if (!job->succeeded || job->starts_afresh ||
	    chunk_state_equal(&job->task.entry, &feed->state))
		return job->succeeded;
	if (run->sinks && !chunk_decoder_run(decoder, &alone, -1))
		return false;
	job->task.entry = feed->state;
	return chunk_decoder_is_long(decoder, &job->task.chunk) ||
	       (chunk_decoder_run(decoder, &alone, 1) && summary(run, POOL_OWNER, &job->task));
}

/* Hands out the path of the chunk that has been taken, or its next part. */
static bool deliver(struct trace_run *run, struct feed *feed, struct decoded_chunk *chunk)
{
	struct chunk_decoder *decoder = run->decoders.items[POOL_OWNER];
	struct chunk_task *task = &feed->taken->task;
	bool is_long = chunk_decoder_is_long(decoder, &task->chunk);

	*chunk = (struct decoded_chunk){
		&task->path,	   feed->taken->starts_afresh && !task->rest,
		task->chunk.range, chunk_is_first(&task->chunk) ? NULL : &task->entry.walker,
		.task = task,	   .resumes = feed->taken->resumes
	};
	if (is_long && (!chunk_decoder_run_part(decoder, feed->queue, task) ||
			!summary(run, POOL_OWNER, task)))
		return false;
	chunk->summary = feed->taken->summary;
	if (task->rest)
		return true;
	if (is_long)
		trace_release_pages(run->trace, feed->queue, task->chunk.start, task->chunk.stop);
	feed->state = task->exit;
	run->taken_bytes += task->chunk.stop - task->chunk.start;
	return trace_quality_add(&feed->quality, &task->quality, MOST_LISTED_GAPS) &&
	       work_ahead(run);
}

static bool explain_failure(const struct trace_run *run, struct error *err)
{
	const struct block_graph *graph = &run->trace->graph;

	if (!progress_hook_check(&run->decoding.progress, err))
		return false;
	if (graph->count <= graph->capacity)
		return error_no_memory(err);
	return error_set(
		err, ERROR_UNSUPPORTED, "more than %u blocks of code ran, which is the limit%s",
		graph->capacity,
		graph->capacity < BLOCK_GRAPH_MAX_BLOCKS ? " in this much memory (ulimit -v)" : "");
}

bool trace_run_next(struct trace_run *run, size_t queue, struct decoded_chunk *chunk,
		    struct error *err)
{
	struct feed *feed = &run->feeds.items[queue];

	*chunk = (struct decoded_chunk){ 0 };
	if (!progress_hook_update(&run->decoding.progress,
				  run->taken_bytes + run->picking.skipped_bytes, run->trace->size,
				  err))
		return false;
	if (feed->taken && feed->taken->task.rest)
		return deliver(run, feed, chunk) || explain_failure(run, err);
	if (feed->taken) {
		feed->taken->next = run->spare;
		run->spare = feed->taken;
		feed->taken = NULL;
	}
	if (!feed->first && !feed->picker.cutter.has_next)
		return true;
	if ((!feed->first && !submit(run, feed)) || !work_ahead(run))
		return error_no_memory(err);
	return (verify(run, feed, take_first(run, feed)) && deliver(run, feed, chunk)) ||
	       explain_failure(run, err);
}

bool trace_run_ripest_queue(struct trace_run *run, size_t *queue)
{
	const struct feed *feed = run->submitted_feeds.count
					  ? &run->feeds.items[run->submitted_feeds.items[0]]
					  : earliest_uncut(run);

	if (feed)
		*queue = (size_t)(feed - run->feeds.items);
	return feed;
}

bool trace_run_quality(const struct trace_run *run, struct run_quality *quality, struct error *err)
{
	quality->state_hashes = -run->entry_state_hashes;
	vector_for_each(feed, &run->feeds) {
		if (feed->picker.hands_over)
			quality->state_hashes +=
				shard_state_hash(run->trace, feed->queue,
						 feed->picker.cutter.next.start, &feed->state);
		if (!vector_push(&quality->queues, feed->quality.counts) ||
		    !trace_quality_add(&quality->total, &feed->quality, SIZE_MAX))
			return error_no_memory(err);
	}
	return true;
}

void run_quality_deinit(struct run_quality *quality)
{
	trace_quality_deinit(&quality->total);
	vector_deinit(&quality->queues);
}
