/*
 * Any bytes as code and as Intel PT. The walker alone on the whole stream, and the engine on paths
 * and on counts, with the stream whole or cut at every PSB, must all count the same.
 *
 * The input is a byte for the CPU model, two for the size of the code, the code and the trace.
 */
#include "decoder/image/store.h"
#include "decoder/queue/block_counts.h"
#include "tests/fuzz/target.h"

enum { CODE_ADDRESS = 0x400000, WORKERS = 2 };

/* A sum that does not depend on how the counts were split up. */
static uint64_t digest_of(uint32_t block, const struct block_count *count)
{
	return hash_u64(block) * (count->runs[0] + 3 * count->runs[1] + 1000003 * count->ticks);
}

static uint64_t digest_of_quality(struct run_quality *quality)
{
	uint64_t digest = hash_bytes(&quality->total.counts, sizeof(quality->total.counts));

	vector_for_each(gap, &quality->total.gaps)
		digest = hash_combine(digest + gap->ip, gap->offset << 8 | gap->cause);
	run_quality_deinit(quality);
	return digest;
}

struct digest_sink {
	struct block_counts_sink sink;
	uint64_t digests[WORKERS];
};

static bool keep_cpu_task(struct block_counts_sink *sink, struct cpu_task *cpu_task)
{
	return true;
}

static bool add_batch(struct block_counts_sink *sink, unsigned worker,
		      const struct block_counts *batch)
{
	uint64_t *digest = &CONTAINER_OF(sink, struct digest_sink, sink)->digests[worker];

	vector_for_each(id, &batch->counts->touched)
		*digest +=
			(uint64_t)batch->weight * digest_of(*id, &batch->counts->blocks.items[*id]);
	return true;
}

static uint64_t sums(struct trace *trace, struct pool *pool, size_t chunk_size)
{
	const struct time_windows always = { 0 };
	struct count_options options = { .windows = &always, .chunk_size = chunk_size };
	struct digest_sink sum = { { EDGES_OF_CALLS_AND_JUMPS, keep_cpu_task, add_batch,
				     CHARGE_INSTRUCTIONS } };
	struct run_quality quality = { 0 };
	struct error err;

	require(trace_count_blocks(trace, pool, &options, &sum.sink, &quality, &err));
	return sum.digests[0] + sum.digests[1] + digest_of_quality(&quality);
}

static uint64_t digest_of_path(const struct path *path)
{
	uint64_t digest = 0;

	vector_for_each(step, &path->steps)
		digest += digest_of(
			step_block(*step),
			&(struct block_count){ { !step_taken(*step), step_taken(*step) } });
	vector_for_each(mark, &path->marks)
		if (mark->kind == MARK_TIME)
			digest += digest_of(mark->time.block,
					    &(struct block_count){ .ticks = mark->time.charged });
	return digest;
}

static uint64_t walk(struct trace *trace, struct pool *pool, size_t chunk_size, bool only_walks)
{
	const struct time_windows always = { 0 };
	struct run_options options = {
		{ .windows = &always, .charges = CHARGE_INSTRUCTIONS, .only_walks = only_walks },
		chunk_size
	};
	struct run_quality quality = { 0 };
	struct decoded_chunk chunk;
	struct error err;
	struct trace_run *run = trace_run_create(trace, pool, &options, &err);
	uint64_t digest = 0;

	require(run);
	do {
		require(trace_run_next(run, 0, &chunk, &err));
		digest += chunk.path ? digest_of_path(chunk.path) : 0;
	} while (chunk.path);
	require(trace_run_quality(run, &quality, &err));
	trace_run_destroy(run);
	return digest + digest_of_quality(&quality);
}

static struct machine *create_machine(struct image_store *images, struct bytes code)
{
	struct image_spec spec = {
		.kind = IMAGE_BYTES, .path = "code", .size = code.size, .code = code
	};
	struct mapping_spec mapping = { .pid = -1,
					.start = CODE_ADDRESS,
					.size = code.size,
					.image = image_store_get(images, &spec) };
	struct error err;
	struct machine *machine = machine_create(NULL, images, &err);

	require(machine && mapping.image && machine_add_mapping(machine, &mapping, &err) &&
		machine_seal(machine, &err));
	return machine;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct cursor input = cursor_little_endian((struct bytes){ data, size });
	struct x86_cpu cpu = { X86_VENDOR_INTEL, 6, cursor_u8(&input) };
	struct bytes code = cursor_bytes(&input, cursor_u16(&input));
	struct error err;

	if (!code.size)
		return 0;

	struct image_store *images =
		image_store_create(&(struct image_search){ .buildid_dir = "" }, &err);
	struct machine *machine = create_machine(images, code);
	struct trace *trace =
		trace_create_bare(cursor_bytes(&input, cursor_left(&input)), &cpu, machine, &err);
	static struct pool *pool; /* starting a thread takes longer than most runs */

	require(trace && (pool || (pool = pool_create(WORKERS))));
	trace->settings.has_cyc = size % 2;
	trace->settings.rates = (struct clock_rates){ 168, 2, 3, 24 };

	uint64_t whole = walk(trace, pool, SIZE_MAX, true);

	require(walk(trace, pool, 1, false) == whole);
	require(sums(trace, pool, SIZE_MAX) == whole);
	require(sums(trace, pool, 1) == whole);
	trace_destroy(trace);
	machine_destroy(machine);
	image_store_destroy(images);
	return 0;
}
