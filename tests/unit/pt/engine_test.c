/* The walker against the truth, and the engine against the walker. */
#include "decoder/pt/engine.h"

#include "base/reserve.h"
#include "tests/unit/support/random.h"
#include "tests/unit/support/random_trace.h"
#include "tests/unit/support/test.h"

/* A random trace with its code, and the blocks that any decoding of it has found. */
struct subject {
	struct random_trace trace;
	/* Each view has its own blocks, so a path shows under which view a step was taken. */
	struct copy {
		struct code_region region;
		const uint8_t *code;
	} copies[2];
	uint64_t watched[2], ticks_per_view;
	enum charge_detail charges;
	uint8_t charge_shift;
	struct block_graph graph;
};

enum { SLOTS = 3, TICKS_PER_VIEW = 23456, BYTES_PER_RUN = 2500 };

/* One walk through the whole trace. */
struct walk {
	struct subject *subject;
	struct walker_host host;
	struct walker walker;
	struct block_cache block_cache;
	struct path path;
	uint64_t gap_digest, stop_digest;
	bool waits;
};

/* One decoding, with the same trace on each slot. */
struct pass {
	struct walker_config config;
	struct block_cache_table block_cache_table;
	struct walk walks[SLOTS];
	struct decode_slot slots[SLOTS];
	struct engine engine;
	struct count_sink sink;
	struct counts counts;
	uint64_t walked_steps; /* those that the engine left to the walker */
};

enum way { WALKED, COUNTED, WRITTEN, THINNED };

static size_t read_code(const struct code_region *region, uint64_t offset, uint8_t *out,
			size_t size)
{
	memcpy(out, CONTAINER_OF(region, struct copy, region)->code + offset, size);
	return size;
}

static const struct function *function_at(const struct code_region *region, uint64_t offset,
					  uint64_t *start, uint64_t *end)
{
	*start = offset / 100 * 100;
	*end = *start + 100;
	return *start % 500 ? NULL : (const void *)region;
}

/* Every fifth function is one, and those alone are not NULL. */
static bool is_stub(const struct function *function)
{
	return function;
}

static enum code_result find_code(struct code_view *view, uint64_t address,
				  struct code_place *place)
{
	const struct walk *walk = CONTAINER_OF(view, struct walk, host.view);
	const struct subject *subject = walk->subject;
	const struct copy *copy = &subject->copies[walk->walker.view_key.words[0]];

	for (size_t i = 0; i < ARRAY_SIZE(subject->trace.addresses); i++)
		if (address - subject->trace.addresses[i] < RANDOM_CODE_SIZE) {
			*place = (struct code_place){ &copy->region, subject->trace.addresses[i] };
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

/* Goes to and fro between two views of the same code, as a switch of tasks would. */
static void on_deadline(struct walker_host *host, uint64_t ticks)
{
	struct walk *walk = CONTAINER_OF(host, struct walk, host);
	struct walker *walker = &walk->walker;

	walker_set_view(walker, (struct code_view_key){ { !walker->view_key.words[0] } });
	walker->deadline = add_saturating(ticks, walk->subject->ticks_per_view);
}

static uint64_t date_arrival(struct walker_host *host, uint64_t address, uint64_t estimate,
			     uint64_t latest)
{
	return estimate;
}

static void on_watched(struct code_view *view, uint64_t address)
{
	struct walk *walk = CONTAINER_OF(view, struct walk, host.view);

	on_deadline(&walk->host, walk->walker.clock.now);
	/* Now and then the deadline comes nearer, when the packets ahead have been scanned. */
	if (walk->walker.flow.instructions % 64 == 0)
		walk->walker.deadline = walk->walker.clock.now + 20;
}

static void on_gap(struct walker_host *host, const struct mark *gap)
{
	struct walk *walk = CONTAINER_OF(host, struct walk, host);
	uint64_t ip = gap->flags & MARK_FLOW_INTACT ? 0 : gap->ip;

	walk->gap_digest =
		hash_combine(walk->gap_digest + ip, gap->gap.offset << 8 | gap->gap.cause);
}

static void count_path(struct pass *pass, const struct path *path)
{
	assert_true(counts_reserve(&pass->counts, block_graph_size(&pass->walks->subject->graph)));
	for (size_t i = path->counted; i < path->steps.count; i++)
		counts_add_step(&pass->counts, path->steps.items[i], 1);
	vector_for_each(edge, &path->edges)
		assert_true(counts_add_edge(&pass->counts, edge->from, edge->to, 1));
	vector_for_each(mark, &path->marks)
		if (mark->kind == MARK_TIME)
			counts_add_ticks(&pass->counts, mark->time.block, mark->time.charged);
	pass->walked_steps += path->steps.count - path->counted;
}

/* Only the last slot counts: the others must leave no trace in the cache that they share. */
static bool take(struct count_sink *sink, struct engine *engine, struct decode_slot *slot,
		 bool insists)
{
	struct pass *pass = CONTAINER_OF(sink, struct pass, sink);
	struct walk *walk = &pass->walks[slot->number];

	/* The counts may change hands only while no other slot can add to them. */
	for (const struct walk *other = pass->walks; other < pass->walks + SLOTS; other++)
		assert_true(!insists || other == walk || other->waits || other->walker.done);
	walk->waits = !insists && walk->walker.flow.instructions % 8 == slot->number;
	if (walk->waits)
		return false;
	slot->is_counted = slot->number == SLOTS - 1;
	if (slot->is_counted)
		count_path(pass, &walk->path);
	path_trim_to(&walk->path, pass->config.looks_back ? CHARGE_HISTORY : 0);
	return true;
}

static struct pass *create_pass(struct subject *subject, enum way way, unsigned cache_bits)
{
	struct pass *pass = reserve_zeroed(sizeof(*pass)); /* slots must be aligned */

	assert_non_null(pass);
	pass->config = (struct walker_config){ { 2, 1, 0, 20 },
					       .charges = subject->charges,
					       .charge_shift = subject->charge_shift,
					       .looks_back = subject->charge_shift,
					       .kernel_start = BIT(63),
					       .only_walks = way == WALKED };
	pass->sink.take = take;
	assert_true(engine_init(
		&pass->engine,
		&(struct transition_setup){ &subject->graph, cache_bits, &pass->counts,
					    way == COUNTED ? EDGES_OF_CALLS_AND_JUMPS : EDGES_NONE,
					    way == THINNED }));
	for (struct walk *walk = pass->walks; walk < pass->walks + SLOTS; walk++) {
		walk->subject = subject;
		walk->host = (struct walker_host){ { find_code, is_filtered_out, on_watched },
						   on_deadline,
						   on_event,
						   on_gap,
						   date_arrival };
		memcpy(walk->host.view.watched, subject->watched, sizeof(subject->watched));
		walk->block_cache =
			(struct block_cache){ &subject->graph, &pass->block_cache_table };
		walk->path.edge_kinds = way <= COUNTED ? EDGES_OF_CALLS_AND_JUMPS : EDGES_NONE;
	}
	return pass;
}

/* As the parts of a long chunk are made. */
static void run_in_parts(struct engine *engine, struct decode_slot *slot, struct walk *walk)
{
	const struct packet_stream *packets = &walk->walker.packets;

	while (!walk->walker.done) {
		decode_slot_init(slot, &walk->walker, 0);
		if (slot->stop - packets->at > BYTES_PER_RUN)
			slot->stop = packets->at + BYTES_PER_RUN;
		engine_run(engine, slot, 1, NULL);
		assert_true(walk->walker.done || packets->at > slot->stop);
		assert_true(walk->gap_digest || packets->at - slot->stop < PSB_PLUS_MAX_SIZE);
		walk->stop_digest = hash_combine(walk->stop_digest, (uintptr_t)packets->at);
	}
}

static void run_pass(struct pass *pass, enum way way)
{
	const struct text *packets = &pass->walks->subject->trace.packets;
	struct walker_input input = { { (const uint8_t *)packets->data, packets->length },
				      packets->length };

	for (size_t i = 0; i < SLOTS; i++) {
		struct walk *walk = &pass->walks[i];

		walker_init(&walk->walker, &pass->config, &walk->host, &walk->block_cache,
			    &walk->path);
		walk->walker.deadline = TICKS_PER_VIEW;
		walk->waits = true;
		walker_start(&walk->walker, &input);
		decode_slot_init(&pass->slots[i], &walk->walker, i);
	}
	if (way == COUNTED) {
		engine_run(&pass->engine, pass->slots, SLOTS, &pass->sink);
	} else {
		run_in_parts(&pass->engine, pass->slots, pass->walks);
		if (way != WALKED)
			engine_run(&pass->engine, pass->slots + 1, SLOTS - 1, NULL);
	}
	for (size_t i = 0; i < SLOTS; i++)
		assert_false(pass->walks[i].path.failed);
}

static struct pass *decode(struct subject *subject, enum way way, unsigned cache_bits)
{
	struct pass *pass = create_pass(subject, way, cache_bits);

	run_pass(pass, way);
	if (way == WALKED)
		count_path(pass, &pass->walks->path);
	engine_flush(&pass->engine);
	return pass;
}

static void destroy_pass(struct pass *pass)
{
	for (size_t i = 0; i < SLOTS; i++)
		path_deinit(&pass->walks[i].path);
	engine_deinit(&pass->engine);
	counts_deinit(&pass->counts);
	reserve_release(pass, sizeof(*pass));
}

static struct subject *create_subject(uint64_t seed)
{
	struct subject *subject = calloc(1, sizeof(*subject));

	assert_non_null(subject);
	random_trace_init(&subject->trace, seed, 60000);
	for (uint32_t i = 0; i < ARRAY_SIZE(subject->copies); i++)
		subject->copies[i] =
			(struct copy){ { 0, RANDOM_CODE_SIZE, i, read_code, function_at, is_stub },
				       subject->trace.code };
	/* Some views last so briefly that MTCs and CYCs end them, and some outlast several PSBs. */
	static const unsigned view_lengths[] = { 3,	3,     TICKS_PER_VIEW, TICKS_PER_VIEW,
						 60000, 90000, 150000 };

	subject->ticks_per_view = view_lengths[seed % ARRAY_SIZE(view_lengths)];
	subject->charges = seed / 3 % 2 ? CHARGE_INSTRUCTIONS : CHARGE_FUNCTIONS;
	subject->charge_shift = seed / 6 % 4 * 3;

	/* Some subjects watch the instruction after a call. */
	const uint8_t *call = memchr(subject->trace.code + 400, 0xe8, 400);

	for (size_t i = 0; call && seed % 5 == 0 && i < ARRAY_SIZE(subject->watched); i++)
		subject->watched[i] =
			subject->trace.addresses[i] + (size_t)(call + 5 - subject->trace.code);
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
	const struct block_graph *graph = &pass->walks->subject->graph;
	uint64_t runs[RANDOM_CODE_SIZE] = { 0 };

	vector_for_each(id, &pass->counts.touched) {
		const struct block_count *count = &pass->counts.blocks.items[*id];
		uint64_t offset = graph->infos[*id].offset;

		for (unsigned i = 0; i < graph->blocks[*id].insn_count; i++) {
			runs[offset] += count->runs[0] + count->runs[1];
			offset += block_insn_length(&graph->infos[*id], i);
		}
	}
	assert_memory_equal(runs, pass->walks->subject->trace.runs, sizeof(runs));
	assert_int_equal(pass->walks->gap_digest, 0);
}

static void assert_same_counts(const struct pass *a, const struct pass *b)
{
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

static void assert_same_mark(struct mark a, struct mark b)
{
	a.step = b.step;
	assert_memory_equal(&a, &b, sizeof(a));
}

/* Reads as many steps of a walked path as a step of the engine's stands for. */
static size_t match_step(const struct block *blocks, uint32_t step, const uint32_t *walked)
{
	size_t count = 1;

	assert_int_equal(step_itself(step), *walked);
	if (step_tag(step) == STEP_UNTAGGED)
		return count;

	const struct block *first = &blocks[step_block(*walked)];

	assert_int_equal(step_tag(step) == STEP_CALLS, block_is_call(first));
	assert_int_equal(step_tag(step) == STEP_RETURNS, first->exit == EXIT_RETURN);
	assert_int_equal(step_tag(step) == STEP_STAYS,
			 block_stays_in_function(first, step_taken(step)));
	for (int left = (int)step_instructions(step) - first->insn_count; left; count++) {
		for (size_t i = count - 1; i <= count; i++)
			assert_true(block_stays_in_function(&blocks[step_block(walked[i])],
							    step_taken(walked[i])));
		left -= blocks[step_block(walked[count])].insn_count;
		assert_true(left >= 0);
	}
	return count;
}

static void assert_same_path(const struct block *blocks, const struct path *path,
			     const struct path *walked)
{
	size_t step = 0, walked_step = 0;

	assert_int_equal(path->marks.count, walked->marks.count);
	for (size_t i = 0; i < path->marks.count; i++) {
		for (; step < path->marks.items[i].step; step++)
			walked_step += match_step(blocks, path->steps.items[step],
						  &walked->steps.items[walked_step]);
		assert_int_equal(walked_step, walked->marks.items[i].step);
		assert_same_mark(path->marks.items[i], walked->marks.items[i]);
	}
}

/* The engine goes first, so that it meets code that has no links yet. */
static struct pass *assert_engine_agrees(struct subject *subject, uint64_t seed)
{
	enum way way = COUNTED + seed % 3;

	/* From a thinned path, a draw may give another block of the same function. */
	if (way == THINNED)
		subject->charges = subject->charge_shift ? CHARGE_ROUGHLY : CHARGE_WAITS;

	struct pass *engine = decode(subject, way, seed % 2 ? 3 : 14);
	struct pass *walker = decode(subject, WALKED, 1);
	const struct walk *truth = walker->walks;

	for (const struct walk *walk = engine->walks; walk < engine->walks + SLOTS; walk++) {
		assert_int_equal(walk->walker.flow.instructions, truth->walker.flow.instructions);
		assert_int_equal(walk->walker.losses.undecoded_bytes,
				 truth->walker.losses.undecoded_bytes);
		assert_int_equal(walk->gap_digest, truth->gap_digest);
		assert_int_equal(walk->walker.clock.now, truth->walker.clock.now);
		assert_int_equal(walk->walker.timed_instructions, truth->walker.timed_instructions);
		if (way != COUNTED)
			assert_same_path(subject->graph.blocks, &walk->path, &truth->path);
	}
	if (way == COUNTED)
		assert_same_counts(engine, walker);
	else
		assert_int_equal(engine->walks->stop_digest, truth->stop_digest);
	if (way == COUNTED && !truth->gap_digest)
		assert_true(engine->walked_steps < walker->walked_steps / 2);
	if (way == WRITTEN)
		assert_int_equal(engine->walks->path.steps.count, truth->path.steps.count);
	destroy_pass(engine);
	return walker;
}

static void clean_traces_give_the_true_count_of_every_instruction(void **state)
{
	for (uint64_t seed = 1; seed <= 60; seed++) {
		struct subject *subject = create_subject(seed);
		struct pass *walker = assert_engine_agrees(subject, seed);

		assert_true_counts(walker);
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

		struct pass *walker = assert_engine_agrees(subject, seed);

		assert_int_not_equal(walker->walks->gap_digest, 0);
		destroy_pass(walker);
		destroy_subject(subject);
	}
}

/* Runs `code` from its start on short TNTs that end in a gap. The two mappings are neighbours. */
static void assert_same_gap(const uint8_t *code, size_t size, const uint8_t *tnts, size_t count)
{
	static const uint8_t mode_fup_psbend[] = { 0x99, 1, 0x5d, 0, 0, 0x40, 0, 2, 0x23 };
	struct subject *subject = create_subject(1);
	struct random_trace *trace = &subject->trace;
	char *packets = trace->packets.data;
	char *at = (char *)memchr(packets, OPCODE_EXTENDED, trace->packets.length) + PSB_SIZE;

	trace->addresses[1] = trace->addresses[0] + RANDOM_CODE_SIZE;
	memcpy(trace->code, code, size);
	memset(at, OPCODE_PAD, trace->packets.length - (size_t)(at - packets));
	memcpy(mempcpy(at, mode_fup_psbend, sizeof(mode_fup_psbend)), tnts, count);

	struct pass *walker = assert_engine_agrees(subject, WRITTEN - COUNTED);

	assert_int_not_equal(walker->walks->gap_digest, 0);
	destroy_pass(walker);
	destroy_subject(subject);
}

/* The marks in this loop keep its turns from being taken back, so their number must be the same. */
static void an_endless_loop_is_given_up_at_the_same_turn(void **state)
{
	static const uint8_t code[] = {
		0xeb, 0x00,		      /* 0: jmp 2 */
		0x75, 0xfc,		      /* 2: jnz 0 */
		0xe9, 0x00, 0x10, 0x00, 0x00, /* 4: jmp 9 of the other mapping */
		0xe9, 0xf6, 0xef, 0xff, 0xff, /* 9: jmp 4 of the first */
	};

	assert_same_gap(code, sizeof(code), &(uint8_t){ 0xfa /* TTTTNT */ }, 1);
}

static void a_return_stack_that_fills_within_a_transition_drops_the_same_calls(void **state)
{
	static const uint8_t code[] = {
		0xe8, 0x08, 0x00, 0x00, 0x00, /* 0: call 13 */
		0x74, 0x05,		      /* 5: jz 12 */
		0xe8, 0xf4, 0xff, 0xff, 0xff, /* 7: call 0 */
		0xc3,			      /* 12: ret */
		0xe8, 0x01, 0x00, 0x00, 0x00, /* 13: call 19 */
		0xc3, 0xc3,		      /* 18: ret; 19: ret */
	};
	enum { DOWN = RETURN_STACK_SIZE / 2, UP = RETURN_STACK_SIZE / 6 };
	uint8_t tnts[DOWN + UP];

	memset(tnts, 0xec /* TTN TTN */, DOWN - 1);
	tnts[DOWN - 1] = 0xee; /* TTN TTT */
	memset(tnts + DOWN, 0xfe /* six returns */, UP);
	assert_same_gap(code, sizeof(code), tnts, sizeof(tnts));
}

/* Four thousand million real uses would take a minute, so the entries are given a head start. */
static void an_entry_can_be_used_more_than_2_to_the_32_times(void **state)
{
	struct subject *subject = create_subject(1);
	struct pass *walker = decode(subject, WALKED, 1);
	struct pass *engine = create_pass(subject, COUNTED, 14);
	struct transition_cache *cache = &engine->engine.cache;

	run_pass(engine, COUNTED);
	count_path(walker, &walker->walks->path);
	vector_for_each(index, &cache->used) {
		struct transition *entry = &cache->entries[*index];
		uint32_t more = UINT32_MAX - 1 - entry->uses;

		entry->uses += more;
		for (size_t i = 0; i < transition_step_count(entry); i++)
			counts_add_step(&walker->counts, step_itself(entry->steps[i]), more);
	}
	run_pass(engine, COUNTED);
	engine_flush(&engine->engine);
	assert_same_counts(engine, walker);
	destroy_pass(engine);
	destroy_pass(walker);
	destroy_subject(subject);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(clean_traces_give_the_true_count_of_every_instruction),
		cmocka_unit_test(the_engine_and_the_walker_agree_on_damaged_traces),
		cmocka_unit_test(an_endless_loop_is_given_up_at_the_same_turn),
		cmocka_unit_test(
			a_return_stack_that_fills_within_a_transition_drops_the_same_calls),
		cmocka_unit_test(an_entry_can_be_used_more_than_2_to_the_32_times),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
