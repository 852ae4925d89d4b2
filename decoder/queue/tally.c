#include "decoder/queue/tally.h"

#include "base/cleanup.h"

/* How much of a lane's path has been counted. */
struct counted {
	size_t steps, edges, marks;
};

/* One worker's counts, which go to the sink whenever their owner or their weight changes. */
struct tallier {
	struct path_drain drain;
	struct tally_sink *sink;
	unsigned worker;
	int32_t cpu;
	int chunk_weight;
	struct tally_batch batch;
	struct counts counts;
	struct counted counted[MOST_CHUNKS_AT_ONCE]; /* by lane */
	struct engine *engine; /* the one that adds to the counts, once they have an owner */
	struct job last_job;
	bool failed;
};

static void hand_over(struct tallier *tallier)
{
	if (!tallier->engine)
		return;
	engine_flush(tallier->engine);
	if (tallier->counts.touched.count &&
	    !tallier->sink->add(tallier->sink, tallier->worker, &tallier->batch))
		tallier->failed = true;
	counts_clear(&tallier->counts);
}

/* False if the lane must wait, because other lanes are still counting for another owner. */
static bool change_owner(struct tallier *tallier, struct engine *engine, struct engine_lane *lane,
			 const struct mark *mark, bool insists)
{
	struct owner owner = { tallier->cpu, mark->task.pid, mark->task.tid, mark->task.comm };

	lane->is_counted = tallier->chunk_weight && !(mark->flags & MARK_UNWANTED) &&
			   tallier->sink->simplify(tallier->sink, &owner);
	if (!lane->is_counted || (tallier->batch.weight == tallier->chunk_weight &&
				  owner_equal(owner, tallier->batch.owner)))
		return true;
	if (!insists)
		return false;
	hand_over(tallier);
	tallier->engine = engine;
	tallier->batch.owner = owner;
	tallier->batch.weight = tallier->chunk_weight;
	return true;
}

static void count_up_to(struct tallier *tallier, const struct engine_lane *lane, size_t step)
{
	const struct path *path = lane->walker->flow.path;
	const struct edge *edges = path->edges.items;
	struct counted *counted = &tallier->counted[lane->number];

	for (size_t i = MAX(counted->steps, path->counted); lane->is_counted && i < step; i++)
		counts_add_step(&tallier->counts, path->steps.items[i], 1);
	counted->steps = step;
	for (; counted->edges < path->edges.count && edges[counted->edges].step <= step;
	     counted->edges++)
		if (lane->is_counted &&
		    !counts_add_edge(&tallier->counts, edges[counted->edges].from,
				     edges[counted->edges].to, 1))
			tallier->failed = true;
}

static bool take(struct engine_drain *drain, struct engine *engine, struct engine_lane *lane,
		 bool insists)
{
	struct tallier *tallier = CONTAINER_OF(drain, struct tallier, drain.engine_drain);
	struct counted *counted = &tallier->counted[lane->number];
	struct path *path = lane->walker->flow.path;

	if (!counts_reserve(&tallier->counts, block_graph_size(tallier->batch.graph))) {
		path->failed = true;
		return true;
	}
	for (; counted->marks < path->marks.count; counted->marks++) {
		const struct mark *mark = &path->marks.items[counted->marks];

		if (mark->kind == MARK_TIME && lane->is_counted) {
			counts_add_ticks(&tallier->counts, mark->time.block, mark->time.charged);
		} else if (mark->kind == MARK_TASK) {
			count_up_to(tallier, lane, mark->step);
			if (!change_owner(tallier, engine, lane, mark, insists))
				return false;
		}
	}
	count_up_to(tallier, lane, path->steps.count);
	*counted = (struct counted){ 0 };
	path_drain_to(path, lane->walker->config->looks_back ? CHARGE_HISTORY : 0);
	path->failed |= tallier->failed;
	return true;
}

static void begin(struct path_drain *drain, const struct trace_queue *queue, int weight)
{
	struct tallier *tallier = CONTAINER_OF(drain, struct tallier, drain);

	tallier->cpu = queue->cpu;
	tallier->chunk_weight = weight;
	memset(tallier->counted, 0, sizeof(tallier->counted));
}

/* By worker. Each tallier is an allocation of its own, so that no two share a cache line. */
struct talliers {
	VECTOR_OF(struct path_drain *);
};

static struct tallier *tallier_of(struct path_drain *drain)
{
	return CONTAINER_OF(drain, struct tallier, drain);
}

static bool talliers_init(struct talliers *talliers, unsigned count, const struct trace *trace,
			  struct tally_sink *sink)
{
	for (unsigned worker = 0; worker < count; worker++) {
		struct tallier *tallier = calloc(1, sizeof(*tallier));

		if (!tallier || !vector_push(talliers, &tallier->drain)) {
			free(tallier);
			return false;
		}
		tallier->drain =
			(struct path_drain){ { take }, &tallier->counts, sink->edge_kinds, begin };
		tallier->sink = sink;
		tallier->worker = worker;
		tallier->batch =
			(struct tally_batch){ .graph = &trace->graph, .counts = &tallier->counts };
	}
	return true;
}

static void talliers_deinit(struct talliers *talliers)
{
	vector_for_each(drain, talliers) {
		counts_deinit(&tallier_of(*drain)->counts);
		free(tallier_of(*drain));
	}
	vector_deinit(talliers);
}

static void run_last_job(struct job *job, unsigned worker)
{
	hand_over(CONTAINER_OF(job, struct tallier, last_job));
}

/* While their engines are still there. */
static bool talliers_finish(struct talliers *talliers, struct pool *pool, struct error *err)
{
	bool failed = false;

	vector_for_each(drain, talliers) {
		tallier_of(*drain)->last_job.run = run_last_job;
		if (tallier_of(*drain)->engine)
			pool_submit(pool, &tallier_of(*drain)->last_job);
	}
	vector_for_each(drain, talliers) {
		if (tallier_of(*drain)->engine)
			pool_wait(pool, &tallier_of(*drain)->last_job);
		failed |= tallier_of(*drain)->failed;
	}
	return !failed || error_no_memory(err);
}

static bool run_to_the_end(struct trace_run *run, uint64_t size, struct progress_hook progress,
			   struct error *err)
{
	struct decoded_chunk chunk;
	size_t queue;

	while (trace_run_ripest_queue(run, &queue)) {
		if (!trace_run_next(run, queue, &chunk, err))
			return false;
		if (progress.update)
			progress.update(progress.context, trace_run_progress(run), size);
	}
	return true;
}

bool trace_tally(struct trace *trace, struct pool *pool, const struct tally_options *options,
		 struct tally_sink *sink, struct run_quality *quality, struct error *err)
{
	AUTO(talliers_deinit) struct talliers talliers = { 0 };

	if (!talliers_init(&talliers, pool_workers(pool), trace, sink))
		return error_no_memory(err);

	struct run_options run_options = { { WALK_INSTRUCTIONS, options->windows,
					     .charges = sink->charges },
					   options->chunk_size,
					   talliers.items,
					   .shard = options->shard };
	struct trace_run *run = trace_run_create(trace, pool, &run_options, err);
	bool succeeded = run && run_to_the_end(run, trace->size, options->progress, err) &&
			 talliers_finish(&talliers, pool, err) &&
			 trace_run_quality(run, quality, err);

	trace_run_destroy(run);
	return succeeded;
}
