#include "decoder/queue/tally.h"

#include "base/cleanup.h"
#include "decoder/pt/engine.h"

/* One worker's counts, which go to the sink whenever their owner or their weight changes. */
struct tallier {
	struct path_drain drain;
	struct tally_sink *sink;
	unsigned worker;
	int32_t cpu;
	int chunk_weight;
	struct tally_batch batch; /* its weight is 0 while the counts are not wanted */
	struct counts counts;
	struct tally_engine engine;
	bool failed;
};

static void flush(struct tallier *tallier)
{
	tally_engine_flush(&tallier->engine);
	if (tallier->batch.weight && tallier->counts.touched.count &&
	    !tallier->sink->add(tallier->sink, tallier->worker, &tallier->batch))
		tallier->failed = true;
	counts_clear(&tallier->counts);
}

static void change_owner(struct tallier *tallier, const struct mark *mark)
{
	struct owner owner = { tallier->cpu, mark->task.pid, mark->task.tid, mark->task.comm };
	const struct owner *last = &tallier->batch.owner;
	bool is_wanted =
		!(mark->flags & MARK_UNWANTED) && tallier->sink->simplify(tallier->sink, &owner);
	int weight = is_wanted ? tallier->chunk_weight : 0;

	if (weight == tallier->batch.weight &&
	    (!weight || (owner.cpu == last->cpu && owner.pid == last->pid &&
			 owner.tid == last->tid && owner.comm == last->comm)))
		return;
	flush(tallier);
	tallier->batch.owner = owner;
	tallier->batch.weight = weight;
}

/* How much of a path has been counted. */
struct counted {
	size_t steps, edges;
};

static void count_up_to(struct tallier *tallier, const struct path *path, size_t step,
			struct counted *counted)
{
	const struct edge *edges = path->edges.items;

	for (size_t i = counted->steps; i < step; i++)
		counts_add_step(&tallier->counts, path->steps.items[i], 1);
	counted->steps = step;
	for (; counted->edges < path->edges.count && edges[counted->edges].step <= step;
	     counted->edges++)
		if (!counts_add_edge(&tallier->counts, edges[counted->edges].from,
				     edges[counted->edges].to, 1))
			tallier->failed = true;
}

static void take(struct path_drain *drain, struct path *path)
{
	struct tallier *tallier = CONTAINER_OF(drain, struct tallier, drain);
	struct counted counted = { 0 };

	if (!counts_reserve(&tallier->counts, block_graph_size(tallier->batch.graph))) {
		path->failed = true;
		return;
	}
	vector_for_each(mark, &path->marks) {
		if (mark->kind == MARK_TIME) {
			counts_add_ticks(&tallier->counts, mark->time.block, mark->time.charged);
		} else if (mark->kind == MARK_TASK) {
			count_up_to(tallier, path, mark->step, &counted);
			change_owner(tallier, mark);
		}
	}
	count_up_to(tallier, path, path->steps.count, &counted);
	path_clear(path);
	path->failed |= tallier->failed;
}

static void take_for_engine(struct tally_engine *engine, struct path *path)
{
	take(&CONTAINER_OF(engine, struct tallier, engine)->drain, path);
}

static void begin(struct path_drain *drain, const struct trace_queue *queue, int weight)
{
	struct tallier *tallier = CONTAINER_OF(drain, struct tallier, drain);

	tallier->cpu = queue->cpu;
	tallier->chunk_weight = weight;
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
		tallier->drain = (struct path_drain){ sink->edge_kinds, &tallier->engine.shortcut,
						      begin, take };
		tallier->sink = sink;
		tallier->worker = worker;
		tallier->batch =
			(struct tally_batch){ .graph = &trace->graph, .counts = &tallier->counts };
		tallier->engine.count_path = take_for_engine;
		if (!tally_engine_init(&tallier->engine, ENGINE_CACHE_BITS, &trace->graph,
				       &tallier->counts, sink->edge_kinds))
			return false;
	}
	return true;
}

static void talliers_deinit(struct talliers *talliers)
{
	vector_for_each(drain, talliers) {
		tally_engine_deinit(&tallier_of(*drain)->engine);
		counts_deinit(&tallier_of(*drain)->counts);
		free(tallier_of(*drain));
	}
	vector_deinit(talliers);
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

	struct run_options run_options = { WALK_INSTRUCTIONS, options->windows, options->chunk_size,
					   talliers.items, .shard = options->shard };
	struct trace_run *run = trace_run_create(trace, pool, &run_options, err);
	bool succeeded = run && run_to_the_end(run, trace->size, options->progress, err) &&
			 trace_run_quality(run, quality, err);

	trace_run_destroy(run);
	vector_for_each(drain, &talliers) {
		if (succeeded)
			flush(tallier_of(*drain));
		if (tallier_of(*drain)->failed)
			return error_no_memory(err);
	}
	return succeeded;
}
