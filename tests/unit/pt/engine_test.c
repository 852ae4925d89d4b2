/* The walker against the truth, and the tally engine against the walker. */
#include "decoder/pt/engine.h"

#include "tests/unit/support/random.h"
#include "tests/unit/support/random_trace.h"
#include "tests/unit/support/test.h"

/* A random trace with its code, and the blocks that any decoding of it has found. */
struct subject {
	struct random_trace trace;
	struct code_region region;
	struct block_graph graph;
};

/* One decoding. */
struct pass {
	struct subject *subject;
	struct walker_host host;
	struct tally_engine engine;
	struct counts counts;
	uint64_t gap_digest, instructions, undecoded_bytes;
	uint64_t walked_steps; /* those that the engine left to the walker */
};

static size_t read_code(const struct code_region *region, uint64_t offset, uint8_t *out,
			size_t size)
{
	memcpy(out, CONTAINER_OF(region, struct subject, region)->trace.code + offset, size);
	return size;
}

static const struct function *function_at(const struct code_region *region, uint64_t offset,
					  uint64_t *end)
{
	*end = (offset / 100 + 1) * 100;
	return NULL;
}

static enum code_result find_code(struct code_view *view, uint64_t address,
				  struct code_place *place)
{
	struct subject *subject = CONTAINER_OF(view, struct pass, host.view)->subject;

	for (size_t i = 0; i < ARRAY_SIZE(subject->trace.addresses); i++)
		if (address - subject->trace.addresses[i] < RANDOM_CODE_SIZE) {
			*place = (struct code_place){ &subject->region,
						      subject->trace.addresses[i] };
			return CODE_FOUND;
		}
	return CODE_MISSING;
}

static bool is_filtered_out(struct code_view *view, uint64_t address)
{
	return false;
}

static void on_event(struct walker_host *host, enum walk_event event, uint64_t address)
{
}

static void on_gap(struct walker_host *host, const struct mark *gap)
{
	struct pass *pass = CONTAINER_OF(host, struct pass, host);

	pass->gap_digest =
		hash_combine(pass->gap_digest + gap->ip, gap->gap.offset << 8 | gap->gap.cause);
}

static void count_path(struct tally_engine *engine, struct path *path)
{
	struct pass *pass = CONTAINER_OF(engine, struct pass, engine);

	assert_true(counts_reserve(&pass->counts, block_graph_size(&pass->subject->graph)));
	vector_for_each(step, &path->steps)
		counts_add_step(&pass->counts, *step, 1);
	vector_for_each(edge, &path->edges)
		assert_true(counts_add_edge(&pass->counts, edge->from, edge->to, 1));
	vector_for_each(mark, &path->marks)
		if (mark->kind == MARK_TIME)
			counts_add_ticks(&pass->counts, mark->time.block, mark->time.charged);
	pass->walked_steps += path->steps.count;
	path_clear(path);
}

/* With `cache_bits` 0, the walker works alone. */
static struct pass *decode(struct subject *subject, unsigned cache_bits)
{
	const struct walker_config config = { .kernel_start = BIT(63) };
	struct bytes bytes = { (const uint8_t *)subject->trace.packets.data,
			       subject->trace.packets.length };
	struct locator *locator = locator_create(&subject->graph);
	struct path path = { .edge_kinds = EDGES_OF_CALLS_AND_JUMPS };
	struct pass *pass = calloc(1, sizeof(*pass));
	struct walker walker;

	assert_non_null(pass);
	pass->subject = subject;
	pass->host = (struct walker_host){ { find_code, is_filtered_out }, NULL, on_event, on_gap };
	pass->engine.count_path = count_path;
	assert_true(tally_engine_init(&pass->engine, MAX(cache_bits, 1), &subject->graph,
				      &pass->counts, path.edge_kinds));
	walker_init(&walker, &config, &pass->host, locator, &path);
	walker.shortcut = cache_bits ? &pass->engine.shortcut : NULL;
	walker_start(&walker, &(struct walker_input){ bytes, bytes.size });
	while (walker_run(&walker, 100))
		count_path(&pass->engine, &path);
	assert_false(path.failed);
	count_path(&pass->engine, &path);
	tally_engine_flush(&pass->engine);
	pass->instructions = walker.flow.instructions;
	pass->undecoded_bytes = walker.losses.undecoded_bytes;
	path_deinit(&path);
	free(locator);
	return pass;
}

static void destroy_pass(struct pass *pass)
{
	tally_engine_deinit(&pass->engine);
	counts_deinit(&pass->counts);
	free(pass);
}

static struct subject *create_subject(uint64_t seed)
{
	struct subject *subject = calloc(1, sizeof(*subject));

	assert_non_null(subject);
	random_trace_init(&subject->trace, seed, 60000);
	subject->region = (struct code_region){ 0, RANDOM_CODE_SIZE, 0, read_code, function_at };
	assert_true(block_graph_init(&subject->graph));
	return subject;
}

static void destroy_subject(struct subject *subject)
{
	block_graph_deinit(&subject->graph);
	text_deinit(&subject->trace.packets);
	free(subject);
}

static void assert_true_counts(const struct pass *pass)
{
	const struct block_graph *graph = &pass->subject->graph;
	uint64_t runs[RANDOM_CODE_SIZE] = { 0 };

	vector_for_each(id, &pass->counts.touched) {
		const struct block_count *count = &pass->counts.blocks.items[*id];
		uint64_t offset = graph->infos[*id].offset;

		for (unsigned i = 0; i < graph->blocks[*id].insn_count; i++) {
			runs[offset] += count->runs[0] + count->runs[1];
			offset += block_insn_length(&graph->infos[*id], i);
		}
	}
	assert_memory_equal(runs, pass->subject->trace.runs, sizeof(runs));
	assert_int_equal(pass->gap_digest, 0);
}

static void assert_alike(const struct pass *a, const struct pass *b)
{
	assert_int_equal(a->instructions, b->instructions);
	assert_int_equal(a->gap_digest, b->gap_digest);
	assert_int_equal(a->undecoded_bytes, b->undecoded_bytes);
	assert_int_equal(a->counts.touched.count, b->counts.touched.count);
	vector_for_each(id, &a->counts.touched)
		assert_memory_equal(&a->counts.blocks.items[*id], &b->counts.blocks.items[*id],
				    sizeof(struct block_count));
	assert_int_equal(a->counts.edges.entries.count, b->counts.edges.entries.count);
	map_for_each(edge, &a->counts.edges) {
		const uint64_t *times = edge_counts_find(&b->counts.edges, edge->key);

		assert_true(times && *times == edge->value);
	}
}

static void clean_traces_give_the_true_count_of_every_instruction(void **state)
{
	for (uint64_t seed = 1; seed <= 40; seed++) {
		struct subject *subject = create_subject(seed);
		struct pass *engine = decode(subject, seed % 2 ? 3 : 12);
		struct pass *walker = decode(subject, 0);

		assert_true_counts(walker);
		assert_alike(engine, walker);
		assert_true(engine->walked_steps < walker->walked_steps / 3);
		destroy_pass(engine);
		destroy_pass(walker);
		destroy_subject(subject);
	}
}

static void the_engine_and_the_walker_agree_on_damaged_traces(void **state)
{
	for (uint64_t seed = 1, dice = 7; seed <= 150; seed++) {
		struct subject *subject = create_subject(seed);
		struct text *packets = &subject->trace.packets;

		for (unsigned i = 0; i < 40; i++)
			packets->data[random_below(&dice, packets->length)] =
				(char)random_below(&dice, 256);

		struct pass *engine = decode(subject, seed % 2 ? 3 : 12);
		struct pass *walker = decode(subject, 0);

		assert_int_not_equal(walker->gap_digest, 0);
		assert_alike(engine, walker);
		destroy_pass(engine);
		destroy_pass(walker);
		destroy_subject(subject);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(clean_traces_give_the_true_count_of_every_instruction),
		cmocka_unit_test(the_engine_and_the_walker_agree_on_damaged_traces),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
