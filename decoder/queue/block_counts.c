#include "decoder/queue/block_counts.h"

#include "base/cleanup.h"

/* How much of a slot's path has been counted. */
struct counted {
	size_t steps, edges, marks;
};

/* One worker's counts, which go to the sink whenever their task or their weight changes. */
struct block_counter {
	struct path_sink path_sink;
	struct block_counts_sink *sink;
	unsigned worker;
	int32_t cpu;
	int chunk_weight;
	struct block_counts batch;
	struct counts counts;
	struct counted counted[MOST_CHUNKS_AT_ONCE]; /* by slot */
	struct engine *engine; /* the one that adds to the counts, once they have a task */
	struct job last_job;
	bool failed;
};

static void hand_over(struct block_counter *counter)
{
	if (!counter->engine)
		return;
	engine_flush(counter->engine);
	if (counter->counts.touched.count &&
	    !counter->sink->add(counter->sink, counter->worker, &counter->batch))
		counter->failed = true;
	counts_clear(&counter->counts);
}

/* False if the slot must wait, because other slots are still counting for another task. */
static bool change_cpu_task(struct block_counter *counter, struct engine *engine,
			    struct decode_slot *slot, const struct mark *mark, bool insists)
{
	struct cpu_task cpu_task = { counter->cpu, mark->task.pid, mark->task.tid,
				     mark->task.comm };

	slot->is_counted = counter->chunk_weight && !(mark->flags & MARK_UNWANTED) &&
			   counter->sink->simplify(counter->sink, &cpu_task);
	if (!slot->is_counted || (counter->batch.weight == counter->chunk_weight &&
				  cpu_task_equal(cpu_task, counter->batch.cpu_task)))
		return true;
	if (!insists)
		return false;
	hand_over(counter);
	counter->engine = engine;
	counter->batch.cpu_task = cpu_task;
	counter->batch.weight = counter->chunk_weight;
	return true;
}

static void count_up_to(struct block_counter *counter, const struct decode_slot *slot, size_t step)
{
	const struct path *path = slot->walker->flow.path;
	const struct edge *edges = path->edges.items;
	struct counted *counted = &counter->counted[slot->number];

	for (size_t i = MAX(counted->steps, path->counted); slot->is_counted && i < step; i++)
		counts_add_step(&counter->counts, path->steps.items[i], 1);
	counted->steps = step;
	for (; counted->edges < path->edges.count && edges[counted->edges].step <= step;
	     counted->edges++)
		if (slot->is_counted &&
		    !counts_add_edge(&counter->counts, edges[counted->edges].from,
				     edges[counted->edges].to, 1))
			counter->failed = true;
}

static bool take(struct count_sink *path_sink, struct engine *engine, struct decode_slot *slot,
		 bool insists)
{
	struct block_counter *counter =
		CONTAINER_OF(path_sink, struct block_counter, path_sink.count_sink);
	struct counted *counted = &counter->counted[slot->number];
	struct path *path = slot->walker->flow.path;

	if (!counts_reserve(&counter->counts, block_graph_size(counter->batch.graph))) {
		path->failed = true;
		return true;
	}
	for (; counted->marks < path->marks.count; counted->marks++) {
		const struct mark *mark = &path->marks.items[counted->marks];

		if (mark->kind == MARK_TIME && slot->is_counted) {
			counts_add_ticks(&counter->counts, mark->time.block, mark->time.charged);
		} else if (mark->kind == MARK_TASK) {
			count_up_to(counter, slot, mark->step);
			if (!change_cpu_task(counter, engine, slot, mark, insists))
				return false;
		}
	}
	count_up_to(counter, slot, path->steps.count);
	*counted = (struct counted){ 0 };
	path_trim_to(path, slot->walker->config->looks_back ? CHARGE_HISTORY : 0);
	path->failed |= counter->failed;
	return true;
}

static void begin(struct path_sink *path_sink, const struct trace_queue *queue, int weight)
{
	struct block_counter *counter = CONTAINER_OF(path_sink, struct block_counter, path_sink);

	counter->cpu = queue->cpu;
	counter->chunk_weight = weight;
	memset(counter->counted, 0, sizeof(counter->counted));
}

/* By worker. Each counter is an allocation of its own, so that no two share a cache line. */
struct counters {
	VECTOR_OF(struct path_sink *);
};

static struct block_counter *counter_of(struct path_sink *path_sink)
{
	return CONTAINER_OF(path_sink, struct block_counter, path_sink);
}

static bool counters_init(struct counters *counters, unsigned count, const struct trace *trace,
			  struct block_counts_sink *sink)
{
	for (unsigned worker = 0; worker < count; worker++) {
		struct block_counter *counter = calloc(1, sizeof(*counter));

		if (!counter || !vector_push(counters, &counter->path_sink)) {
			free(counter);
			return false;
		}
		counter->path_sink =
			(struct path_sink){ { take }, &counter->counts, sink->edge_kinds, begin };
		counter->sink = sink;
		counter->worker = worker;
		counter->batch =
			(struct block_counts){ .graph = &trace->graph, .counts = &counter->counts };
	}
	return true;
}

static void counters_deinit(struct counters *counters)
{
	vector_for_each(path_sink, counters) {
		counts_deinit(&counter_of(*path_sink)->counts);
		free(counter_of(*path_sink));
	}
	vector_deinit(counters);
}

static void run_last_job(struct job *job, unsigned worker)
{
	hand_over(CONTAINER_OF(job, struct block_counter, last_job));
}

/* While their engines are still there. */
static bool counters_finish(struct counters *counters, struct pool *pool, struct error *err)
{
	bool failed = false;

	vector_for_each(path_sink, counters) {
		counter_of(*path_sink)->last_job.run = run_last_job;
		if (counter_of(*path_sink)->engine)
			pool_submit(pool, &counter_of(*path_sink)->last_job);
	}
	vector_for_each(path_sink, counters) {
		if (counter_of(*path_sink)->engine)
			pool_wait(pool, &counter_of(*path_sink)->last_job);
		failed |= counter_of(*path_sink)->failed;
	}
	return !failed || error_no_memory(err);
}

static bool run_to_the_end(struct trace_run *run, struct error *err)
{
	struct decoded_chunk chunk;

	for (size_t queue; trace_run_ripest_queue(run, &queue);)
		if (!trace_run_next(run, queue, &chunk, err))
			return false;
	return true;
}

bool trace_count_blocks(struct trace *trace, struct pool *pool, const struct count_options *options,
			struct block_counts_sink *sink, struct run_quality *quality,
			struct error *err)
{
	AUTO(counters_deinit) struct counters counters = { 0 };

	if (!counters_init(&counters, pool_workers(pool), trace, sink))
		return error_no_memory(err);

	struct run_options run_options = { { WALK_INSTRUCTIONS, options->windows,
					     .charges = sink->charges,
					     .progress = options->progress },
					   options->chunk_size,
					   counters.items,
					   .shard = options->shard,
					   .index = options->index };
	struct trace_run *run = trace_run_create(trace, pool, &run_options, err);
	bool succeeded = run && run_to_the_end(run, err) &&
			 progress_hook_update(&options->progress, trace->size, trace->size, err) &&
			 counters_finish(&counters, pool, err) &&
			 trace_run_quality(run, quality, err);

	trace_run_destroy(run);
	return succeeded;
}
