#include "decoder/queue/chunk_decoder.h"

#include "decoder/pt/errata.h"

/* A path that is drained or dropped is kept this short, and so stays in the first-level cache. */
enum { SHORT_PATH = 2048 };

bool chunk_decoder_init(struct chunk_decoder *decoder, struct trace *trace, enum walk_depth depth,
			const struct time_windows *windows, struct path_drain *drain)
{
	const struct trace_settings *settings = &trace->settings;

	*decoder = (struct chunk_decoder){
		.trace = trace,
		.config = {
			.rates = settings->rates,
			.errata = errata_of(&settings->cpu),
			.depth = settings->has_tnt ? depth : MAX(depth, WALK_HOPS),
			.kernel_start = trace->kernel_start,
			.lacks_filters = !trace->file,
			/* The images of a bare stream are for whatever ran. */
			.skips_guests = trace->file != NULL,
		},
		.windows = windows,
		.drain = drain,
		.locator = locator_create(&trace->graph),
		.scratch_path.edge_kinds = drain ? drain->edge_kinds : EDGES_NONE,
	};
	return decoder->locator;
}

void chunk_decoder_deinit(struct chunk_decoder *decoder)
{
	free(decoder->locator);
	text_deinit(&decoder->bytes);
	path_deinit(&decoder->scratch_path);
	trace_quality_deinit(&decoder->scratch_quality);
}

/* A walker with its host. */
struct walk {
	struct walker walker;
	struct follower follower;
	struct walker_input input;
};

/* Prepares to walk from the position `start` to the PSB at `stop`. */
static bool walk_init(struct walk *walk, struct chunk_decoder *decoder,
		      const struct follower_setup *setup, struct path *path, uint64_t start,
		      uint64_t stop)
{
	const struct trace_stretch *stretch = setup->stretch;
	uint64_t horizon = chunk_horizon(setup->queue, stretch, stop, &decoder->bytes);

	walk->input = (struct walker_input){
		.bytes = trace_queue_read(setup->queue, start, horizon, &decoder->bytes),
		.stop = stop - start,
		.offset = stretch->offset + (start - stretch->start),
		.reference = trace_queue_piece_at(setup->queue, stretch->end - 1)->reference,
		.starts_anywhere = stretch->lead_in != LEAD_IN_NONE,
		.ends_anywhere = stretch->breaks_off || stretch->lead_in == LEAD_IN_OF_RING,
	};
	path_clear(path);
	trace_quality_clear(setup->quality);
	follower_init(&walk->follower, setup, &walk->walker);
	walker_init(&walk->walker, &decoder->config, &walk->follower.host, decoder->locator, path);
	return !decoder->bytes.failed;
}

static struct chunk_state walk_finish(struct walk *walk)
{
	return (struct chunk_state){ walker_carry(&walk->walker),
				     follower_finish(&walk->follower) };
}

bool chunk_decoder_guess(struct chunk_decoder *decoder, const struct trace_queue *queue,
			 const struct chunk *chunk, const struct chunk_state *earlier,
			 struct chunk_state *guess)
{
	struct follower_setup setup = { decoder->trace, queue, chunk->stretch, decoder->windows,
					&decoder->scratch_quality };
	struct path *path = &decoder->scratch_path;
	struct walk walk;

	if (!walk_init(&walk, decoder, &setup, path, chunk->warm_up, chunk->start))
		return false;
	walker_assume(&walk.walker, &earlier->walker);
	follower_start(&walk.follower, NULL);
	walker_start(&walk.walker, &walk.input);
	walker_run(&walk.walker, SHORT_PATH);
	follower_guess(&walk.follower, &earlier->attribution);
	while (walker_run(&walk.walker, SHORT_PATH))
		path_clear(path);
	*guess = walk_finish(&walk);
	return !path->failed;
}

static bool ends_in_gap(const struct walker *walker, const struct chunk *chunk)
{
	const struct trace_stretch *stretch = chunk->stretch;
	/* A snapshot without a PSB yields nothing, and so lies within one hole rather than between
	 * two. */
	bool is_in_hole = stretch->cause == GAP_SNAPSHOT_HOLE &&
			  walker->losses.bytes_before_sync == stretch->end - stretch->start;

	return chunk_is_last(chunk) && stretch->breaks_off && !is_in_hole;
}

static void count_bytes(const struct walker *walker, const struct chunk *chunk,
			struct trace_counts *counts)
{
	uint64_t lead_in = walker->losses.bytes_before_sync;

	counts->trace_bytes = chunk->stop - chunk->start;
	counts->undecoded_bytes = walker->losses.undecoded_bytes;
	counts->erratum_repairs = walker->losses.erratum_repairs;
	if (chunk->stretch->lead_in == LEAD_IN_AFTER_LOSS) {
		counts->undecoded_bytes += lead_in;
	} else {
		counts->bytes_before_sync = lead_in;
		counts->trace_bytes -= lead_in;
	}
}

bool chunk_decoder_run(struct chunk_decoder *decoder, const struct trace_queue *queue,
		       const struct chunk *chunk, const struct chunk_state *entry, int weight,
		       struct chunk_result *result)
{
	struct follower_setup setup = { decoder->trace, queue, chunk->stretch, decoder->windows,
					&result->quality };
	struct path_drain *drain = decoder->drain;
	struct path *path = drain ? &decoder->scratch_path : &result->path;
	struct walk walk;

	if (!walk_init(&walk, decoder, &setup, path, chunk->start, chunk->stop))
		return false;
	if (drain) {
		drain->begin(drain, queue, weight);
		walk.walker.shortcut = drain->shortcut;
	}
	if (chunk_is_first(chunk)) {
		follower_start(&walk.follower, NULL);
		walker_start(&walk.walker, &walk.input);
	} else {
		walker_resume(&walk.walker, &walk.input, &entry->walker);
		follower_start(&walk.follower, &entry->attribution);
	}
	while (walker_run(&walk.walker, drain ? SHORT_PATH : SIZE_MAX))
		if (drain)
			drain->take(drain, path);
	if (ends_in_gap(&walk.walker, chunk))
		walker_break_off(&walk.walker, chunk->stretch->cause);
	if (drain)
		drain->take(drain, path);
	result->exit = walk_finish(&walk);
	count_bytes(&walk.walker, chunk, &result->quality.counts);
	return !path->failed;
}
