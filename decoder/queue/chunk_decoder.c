#include "decoder/queue/chunk_decoder.h"

#include "base/cleanup.h"
#include "base/reserve.h"
#include "decoder/pt/errata.h"

enum { LONG_CHUNK = 384 << 10, PART_SIZE = 8 << 10, MOST_MARKS_OF_PART = 32 << 10 };

/* A walker with its host, and what it needs to itself. */
struct walk {
	_Alignas(64) struct walker walker; /* where its return stack lies is worth 5% */
	struct task_tracker tracker;
	struct walker_input input;
	struct block_cache block_cache;
	struct text bytes; /* of a chunk that lies in several parts */
	struct path scratch_path;
	struct trace_quality scratch_quality;
};

struct chunk_decoder {
	struct block_cache_table block_cache_table;
	struct trace *trace;
	struct walker_config config;
	const struct time_windows *windows;
	struct path_sink *sink;
	struct engine engine;
	struct walk walks[MOST_CHUNKS_AT_ONCE];
	struct decode_slot slots[MOST_CHUNKS_AT_ONCE];
};

/* A short trace cannot fill a large cache, which would only cost page faults. */
static unsigned most_cache_bits(const struct trace *trace, const struct decoding_options *options)
{
	enum { BYTES_PER_ENTRY = 16, CACHE_BITS = 17 };
	unsigned bits = 64 - (unsigned)__builtin_clzll(trace->size / BYTES_PER_ENTRY | 1);

	return MIN(bits, options->has_large_cache ? CACHE_BITS + 1u : CACHE_BITS);
}

struct chunk_decoder *chunk_decoder_create(struct trace *trace,
					   const struct decoding_options *options,
					   struct path_sink *sink)
{
	const struct trace_settings *settings = &trace->settings;
	bool looks_back = settings->has_cyc && options->charges > CHARGE_WAITS;
	struct chunk_decoder *decoder = reserve_zeroed(sizeof(*decoder));
	struct transition_setup setup = {
		.graph = &trace->graph,
		.most_bits = most_cache_bits(trace, options),
		.counts = sink ? sink->counts : NULL,
		.edge_kinds = sink ? sink->edge_kinds : EDGES_NONE,
		.thins_steps = options->thins_paths,
		.keeps_steps = options->keeps_steps,
	};

	if (!decoder)
		return NULL;
	decoder->trace = trace;
	decoder->config = (struct walker_config){
		.rates = settings->rates,
		.errata = errata_of(&settings->cpu),
		.depth = settings->has_tnt ? options->depth : MAX(options->depth, WALK_HOPS),
		.only_walks = options->only_walks,
		.charges = options->charges,
		.charge_shift = looks_back ? trace_charge_shift(trace) : 0,
		.looks_back = looks_back,
		.kernel_start = trace->kernel_start,
		.has_filters = trace->filters.count,
		.lacks_filters = !trace->file,
		/* The images of a bare stream are for whatever ran. */
		.skips_guests = trace->file != NULL,
	};
	decoder->windows = options->windows;
	decoder->sink = sink;
	decoder->engine.progress = options->progress;
	for (size_t i = 0; i < MOST_CHUNKS_AT_ONCE; i++) {
		decoder->walks[i].block_cache =
			(struct block_cache){ &trace->graph, &decoder->block_cache_table };
		decoder->walks[i].scratch_path.edge_kinds = setup.edge_kinds;
	}
	if (engine_init(&decoder->engine, &setup))
		return decoder;
	chunk_decoder_destroy(decoder);
	return NULL;
}

void chunk_decoder_destroy(struct chunk_decoder *decoder)
{
	if (!decoder)
		return;
	for (size_t i = 0; i < MOST_CHUNKS_AT_ONCE; i++) {
		text_deinit(&decoder->walks[i].bytes);
		path_deinit(&decoder->walks[i].scratch_path);
		trace_quality_deinit(&decoder->walks[i].scratch_quality);
	}
	engine_deinit(&decoder->engine);
	reserve_release(decoder, sizeof(*decoder));
}

static void end_rest(struct chunk_task *task)
{
	if (task->rest)
		text_deinit(&task->rest->bytes);
	free(TAKE(task->rest));
}

void chunk_task_deinit(struct chunk_task *task)
{
	end_rest(task);
	path_deinit(&task->path);
	trace_quality_deinit(&task->quality);
}

/* Prepares to walk from the position `start` to the PSB at `stop`. */
static bool walk_init(struct walk *walk, struct chunk_decoder *decoder,
		      const struct task_tracker_setup *setup, struct path *path, uint64_t start,
		      uint64_t stop)
{
	const struct trace_range *range = setup->range;
	uint64_t horizon = chunk_horizon(setup->queue, range, stop, &walk->bytes);

	walk->input = (struct walker_input){
		.bytes = trace_queue_read(setup->queue, start, horizon, &walk->bytes),
		.stop = stop - start,
		.offset = range->offset + (start - range->start),
		.reference = trace_queue_buffer_at(setup->queue, range->end - 1)->reference,
		.starts_anywhere = range->lead_in != LEAD_IN_NONE,
		.restarts = range->lead_in == LEAD_IN_RESTART && start == range->start,
		.ends_anywhere = range->breaks_off || range->lead_in == LEAD_IN_OF_RING,
	};
	path_clear(path);
	trace_quality_clear(setup->quality);
	task_tracker_init(&walk->tracker, setup, &walk->walker);
	walker_init(&walk->walker, &decoder->config, &walk->tracker.host, &walk->block_cache, path);
	return !walk->bytes.failed;
}

/* False if memory ran out on the way. */
static bool walk_finish(struct walk *walk, struct chunk_state *state)
{
	*state = (struct chunk_state){ walker_carry(&walk->walker),
				       task_tracker_finish(&walk->tracker) };
	return !walk->walker.flow.path->failed;
}

static void run_walks(struct chunk_decoder *decoder, size_t count, struct count_sink *sink)
{
	for (size_t i = 0; i < count; i++)
		decode_slot_init(&decoder->slots[i], &decoder->walks[i].walker, i);
	engine_run(&decoder->engine, decoder->slots, count, sink);
}

static bool start_warm_up(struct walk *walk, struct chunk_decoder *decoder,
			  const struct trace_queue *queue, const struct chunk_task *task)
{
	const struct chunk *chunk = &task->chunk;
	struct task_tracker_setup setup = { decoder->trace, queue, chunk->range, decoder->windows,
					    &walk->scratch_quality };

	if (!walk_init(walk, decoder, &setup, &walk->scratch_path, chunk->warm_up, chunk->start))
		return false;
	walker_assume(&walk->walker, &task->entry.walker);
	task_tracker_start(&walk->tracker, NULL);
	walker_start(&walk->walker, &walk->input);
	walker_step(&walk->walker);
	task_tracker_guess(&walk->tracker, &task->entry.attribution);
	return true;
}

static bool drop_path(struct count_sink *sink, struct engine *engine, struct decode_slot *slot,
		      bool insists)
{
	path_clear(slot->walker->flow.path);
	return true;
}

bool chunk_decoder_guess(struct chunk_decoder *decoder, const struct chunk_batch *batch)
{
	bool succeeded = true;

	for (size_t i = 0; i < batch->count; i++)
		if (!start_warm_up(&decoder->walks[i], decoder, batch->queue, batch->tasks[i]))
			return false;
	run_walks(decoder, batch->count, &(struct count_sink){ drop_path });
	for (size_t i = 0; i < batch->count; i++)
		succeeded &= walk_finish(&decoder->walks[i], &batch->tasks[i]->entry);
	return succeeded;
}

static bool ends_in_gap(const struct walker *walker, const struct chunk *chunk)
{
	const struct trace_range *range = chunk->range;
	/* A snapshot without a PSB yields nothing, and so lies within one hole rather than between
	 * two. */
	bool is_in_hole = range->cause == GAP_SNAPSHOT_HOLE &&
			  walker->losses.bytes_before_sync == range->end - range->start;

	return chunk_is_last(chunk) && range->breaks_off && !is_in_hole;
}

static void count_bytes(const struct walker *walker, const struct chunk *chunk,
			struct trace_counts *counts)
{
	uint64_t lead_in = walker->losses.bytes_before_sync;

	counts->trace_bytes = chunk->stop - chunk->start;
	counts->undecoded_bytes = walker->losses.undecoded_bytes;
	counts->erratum_repairs = walker->losses.erratum_repairs;
	counts->untimed_ticks = walker->losses.untimed_ticks;
	counts->untimed_instructions = walker->losses.untimed_instructions;
	if (chunk->range->lead_in == LEAD_IN_AFTER_LOSS) {
		counts->undecoded_bytes += lead_in;
	} else {
		counts->bytes_before_sync = lead_in;
		counts->trace_bytes -= lead_in;
	}
}

/* Room costs nothing until it is used, but a path that grows is copied to fresh pages each time. */
static bool presize(struct path *path, const struct chunk *chunk)
{
	enum { STEPS_PER_BYTE = 8, BYTES_PER_MARK = 4 };
	size_t bytes = MIN(chunk->stop - chunk->start, LONG_CHUNK);

	return path->marks.capacity || reserve_is_limited() ||
	       (vector_reserve(&path->steps, bytes * STEPS_PER_BYTE) &&
		vector_reserve(&path->marks, bytes / BYTES_PER_MARK));
}

static bool start_chunk(struct walk *walk, struct chunk_decoder *decoder,
			const struct trace_queue *queue, struct chunk_task *task)
{
	const struct chunk *chunk = &task->chunk;
	struct task_tracker_setup setup = { decoder->trace, queue, chunk->range, decoder->windows,
					    &task->quality };
	struct path *path = decoder->sink ? &walk->scratch_path : &task->path;

	if ((!decoder->sink && !presize(path, chunk)) ||
	    !walk_init(walk, decoder, &setup, path, chunk->start, chunk->stop))
		return false;
	if (chunk_is_first(chunk)) {
		task_tracker_start(&walk->tracker, NULL);
		walker_start(&walk->walker, &walk->input);
	} else {
		walker_resume(&walk->walker, &walk->input, &task->entry.walker);
		task_tracker_start(&walk->tracker, &task->entry.attribution);
	}
	return true;
}

static bool finish_chunk(struct walk *walk, struct chunk_task *task)
{
	if (ends_in_gap(&walk->walker, &task->chunk))
		walker_break_off(&walk->walker, task->chunk.range->cause);
	if (chunk_is_last(&task->chunk))
		walker_drop_uncharged(&walk->walker);
	count_bytes(&walk->walker, &task->chunk, &task->quality.counts);
	return walk_finish(walk, &task->exit);
}

bool chunk_decoder_run(struct chunk_decoder *decoder, const struct chunk_batch *batch, int weight)
{
	struct path_sink *sink = decoder->sink;
	struct chunk_task *tasks[MOST_CHUNKS_AT_ONCE];
	size_t count = 0;
	bool succeeded = true;

	for (size_t i = 0; i < batch->count; i++)
		if (!chunk_decoder_is_long(decoder, &batch->tasks[i]->chunk))
			tasks[count++] = batch->tasks[i];
	for (size_t i = 0; i < count; i++)
		if (!start_chunk(&decoder->walks[i], decoder, batch->queue, tasks[i]))
			return false;
	if (sink)
		sink->begin(sink, batch->queue, weight);
	run_walks(decoder, count, sink ? &sink->count_sink : NULL);
	for (size_t i = 0; i < count; i++)
		succeeded &= finish_chunk(&decoder->walks[i], tasks[i]);
	return succeeded;
}

bool chunk_decoder_is_long(const struct chunk_decoder *decoder, const struct chunk *chunk)
{
	return !decoder->sink && chunk->stop - chunk->start > LONG_CHUNK;
}

/* Readers take neighbouring marks together, so a part ends after a step where it can. */
static bool can_end_part(const struct path *path)
{
	return vector_last(&path->marks)->step < path->steps.count ||
	       path->marks.count >= MOST_MARKS_OF_PART;
}

bool chunk_decoder_run_part(struct chunk_decoder *decoder, const struct trace_queue *queue,
			    struct chunk_task *task)
{
	struct walk *walk = task->rest;
	struct decode_slot *slot = decoder->slots;

	if (walk) {
		path_clear(&task->path);
		flow_add_mark(&walk->walker.flow, MARK_BIAS)->bias = walk->walker.flow.at.bias;
	} else {
		if (!(walk = task->rest = calloc(1, sizeof(*walk))))
			return false;
		walk->block_cache =
			(struct block_cache){ &decoder->trace->graph, &decoder->block_cache_table };
		if (!start_chunk(walk, decoder, queue, task))
			return false;
	}
	decode_slot_init(slot, &walk->walker, 0);
	if (slot->stop - walk->walker.packets.at > PART_SIZE)
		slot->stop = walk->walker.packets.at + PART_SIZE;
	engine_run(&decoder->engine, slot, 1, NULL);
	while (!walk->walker.done && walker_step(&walk->walker))
		if (can_end_part(&task->path)) {
			flow_add_mark(&walk->walker.flow, MARK_LAST);
			return !task->path.failed;
		}

	bool succeeded = finish_chunk(walk, task);

	end_rest(task);
	return succeeded;
}
