#include "decoder/flow/block.h"

#include <string.h>

#include "base/map.h"
#include "base/reserve.h"

enum {
	FEWEST_BLOCKS = 1 << 16,
	/* Neighbours in the code are neighbours in the table, which keeps few of its pages in use.
	 */
	BUCKET_COUNT = 1 << 22,
	BYTES_PER_BUCKET = 32,
	/* Most blocks fit in one read. */
	WINDOW_SIZE = 96,
};

#define VARIANT_STITCHED UINT32_C(0x80000000)

/* A block before it has an id. */
struct draft {
	struct block block;
	struct block_info info;
	uint64_t function_start, function_end;
};

bool block_graph_init(struct block_graph *graph)
{
	size_t per_block = sizeof(struct block) + sizeof(struct block_info);
	size_t capacity = MIN(BLOCK_GRAPH_MAX_BLOCKS, reserve_allowance() / per_block);

	for (; capacity >= FEWEST_BLOCKS; capacity /= 4) {
		*graph = (struct block_graph){
			.blocks = reserve_zeroed_huge(capacity * sizeof(*graph->blocks)),
			.infos = reserve_zeroed_huge(capacity * sizeof(*graph->infos)),
			.buckets = reserve_zeroed(BUCKET_COUNT * sizeof(*graph->buckets)),
			.count = 1,
			.capacity = (uint32_t)capacity,
		};
		if (graph->blocks && graph->infos && graph->buckets)
			return true;
		block_graph_deinit(graph);
	}
	return false;
}

void block_graph_deinit(struct block_graph *graph)
{
	reserve_release(graph->blocks, graph->capacity * sizeof(*graph->blocks));
	reserve_release(graph->infos, graph->capacity * sizeof(*graph->infos));
	reserve_release((void *)graph->buckets, BUCKET_COUNT * sizeof(*graph->buckets));
	*graph = (struct block_graph){ 0 };
}

static _Atomic uint32_t *bucket_of(const struct block_graph *graph, struct block_key key)
{
	return &graph->buckets[(key.region->salt + key.offset / BYTES_PER_BUCKET) % BUCKET_COUNT];
}

void block_graph_clear(struct block_graph *graph)
{
	for (uint32_t id = MIN(graph->count, graph->capacity); --id;)
		*bucket_of(graph, (struct block_key){ graph->infos[id].region,
						      graph->infos[id].offset }) = 0;
	graph->count = 1;
}

static uint32_t find_in_chain(const struct block_graph *graph, uint32_t id, struct block_key key,
			      uint32_t variant)
{
	for (; id; id = graph->blocks[id].same_bucket) {
		const struct block_info *info = &graph->infos[id];

		if (info->offset == key.offset && info->region == key.region &&
		    info->mode == key.mode && info->variant == variant)
			break;
	}
	return id;
}

static uint32_t find(const struct block_graph *graph, struct block_key key, uint32_t variant)
{
	uint32_t head = atomic_load_explicit(bucket_of(graph, key), memory_order_acquire);

	return find_in_chain(graph, head, key, variant);
}

static bool leads_inside(const struct draft *draft, unsigned taken)
{
	uint64_t next = block_next_offset(&draft->info, taken);

	return draft->function_start <= next && next < draft->function_end;
}

/* Publishes a draft, unless another thread has published the same block first. */
static enum block_result add(struct block_graph *graph, struct block_key key,
			     const struct draft *draft, uint32_t *id)
{
	_Atomic uint32_t *bucket = bucket_of(graph, key);
	uint32_t head = atomic_load_explicit(bucket, memory_order_acquire);
	uint32_t mine = atomic_fetch_add_explicit(&graph->count, 1, memory_order_relaxed);

	if (mine >= graph->capacity)
		return BLOCK_NO_MEMORY;
	graph->blocks[mine] = draft->block;
	graph->blocks[mine].leads_inside =
		(leads_inside(draft, false) | leads_inside(draft, true) << 1) & 3;
	graph->infos[mine] = draft->info;
	while (!(*id = find_in_chain(graph, head, key, draft->info.variant))) {
		graph->blocks[mine].same_bucket = head;
		if (atomic_compare_exchange_strong(bucket, &head, mine)) {
			*id = mine;
			break;
		}
	}
	return BLOCK_FOUND;
}

static enum block_exit exit_of(const struct x86_insn *insn)
{
	switch ((enum x86_insn_kind)insn->kind) {
	case X86_INSN_PLAIN:
	case X86_INSN_PTWRITE:
	case X86_INSN_MOV_CR3:
		return EXIT_FALL;
	case X86_INSN_JUMP:
		return EXIT_JUMP;
	case X86_INSN_CALL:
		/* The processor does not stack a call to the next instruction. */
		return insn->displacement ? EXIT_CALL : EXIT_JUMP;
	case X86_INSN_CONDITIONAL:
		return EXIT_CONDITIONAL;
	case X86_INSN_RETURN:
		return EXIT_RETURN;
	case X86_INSN_JUMP_INDIRECT:
		return EXIT_INDIRECT_JUMP;
	case X86_INSN_CALL_INDIRECT:
		return EXIT_INDIRECT_CALL;
	default:
		return EXIT_FAR;
	}
}

static void draft_init(struct draft *draft, struct block_key key, uint32_t variant)
{
	*draft = (struct draft){
		.info = { key.region, .offset = key.offset, .mode = (uint8_t)key.mode,
			  .variant = variant },
	};
	draft->info.function = key.region->function_at(
		key.region, key.offset, &draft->function_start, &draft->function_end);
	draft->block.is_stub = key.region->is_stub(draft->info.function);
}

static void draft_add_length(struct draft *draft, uint8_t length)
{
	unsigned index = draft->block.insn_count++;

	draft->info.lengths[index / 2] |= (uint8_t)(length << index % 2 * 4);
	draft->info.size += length;
	draft->info.last_length = length;
}

static void draft_end_with(struct draft *draft, const struct x86_insn *last)
{
	draft->block.last_kind = last->kind;
	draft->block.wait = last->wait & 3u;
	draft->block.exit = (uint8_t)exit_of(last);
	draft->info.displacement = last->displacement;
}

static size_t read_region(const struct code_region *region, uint64_t offset, uint8_t *out,
			  size_t size)
{
	return offset < region->end
		       ? region->read(region, offset, out, MIN(size, region->end - offset))
		       : 0;
}

static bool jumps_over_ptwrite_mark(const struct draft *draft)
{
	static const char mark[] = "\x0f\x0b"
				   "perf,ptwrite  ";
	uint8_t code[sizeof(mark) - 1];

	return draft->block.last_kind == X86_INSN_JUMP &&
	       draft->info.displacement == sizeof(code) &&
	       read_region(draft->info.region, block_next_offset(&draft->info, false), code,
			   sizeof(code)) == sizeof(code) &&
	       memcmp(code, mark, sizeof(code)) == 0;
}

/* The bytes of a region that are at hand while a block is decoded. */
struct window {
	uint8_t code[WINDOW_SIZE];
	size_t at, size;
};

static enum block_result next_insn(struct window *window, const struct block_info *info,
				   struct x86_insn *insn)
{
	uint64_t offset = info->offset + info->size;

	if (window->size - window->at < X86_MAX_INSN_LENGTH) {
		window->size = read_region(info->region, offset, window->code, WINDOW_SIZE);
		window->at = 0;
	}

	size_t left = window->size - window->at;

	switch (x86_insn_decode(window->code + window->at, left, info->mode, insn)) {
	case X86_DECODED:
		window->at += insn->length;
		return BLOCK_FOUND;
	case X86_TRUNCATED:
		return left && offset + left == info->region->end ? BLOCK_STRADDLES
								  : BLOCK_NO_BYTES;
	default:
		return BLOCK_INVALID;
	}
}

static enum block_result decode(struct block_key key, struct draft *draft)
{
	struct x86_insn insn;
	struct window window;

	draft_init(draft, key, 0);
	window.at = window.size = 0;
	do {
		enum block_result result = next_insn(&window, &draft->info, &insn);

		/* What cannot be decoded is an error only if a trace gets that far. */
		if (result != BLOCK_FOUND)
			return draft->block.insn_count ? BLOCK_FOUND : result;
		draft_add_length(draft, insn.length);
	} while (insn.kind == X86_INSN_PLAIN && !insn.wait &&
		 draft->block.insn_count < BLOCK_MAX_INSNS &&
		 key.offset + draft->info.size < draft->function_end);
	draft_end_with(draft, &insn);
	draft->block.announces_ptwrite = jumps_over_ptwrite_mark(draft);
	return BLOCK_FOUND;
}

enum block_result block_graph_get(struct block_graph *graph, struct block_key key, uint32_t *id)
{
	struct draft draft;

	*id = find(graph, key, 0);
	if (*id)
		return BLOCK_FOUND;

	enum block_result result = decode(key, &draft);

	return result == BLOCK_FOUND ? add(graph, key, &draft, id) : result;
}

enum block_result block_graph_get_head(struct block_graph *graph, uint32_t whole,
				       unsigned insn_count, uint32_t *id)
{
	const struct block_info *info = &graph->infos[whole];
	struct block_key key = { info->region, info->offset, info->mode };
	struct draft draft;

	*id = find(graph, key, insn_count);
	if (*id)
		return BLOCK_FOUND;
	draft_init(&draft, key, insn_count);
	for (unsigned i = 0; i < insn_count; i++)
		draft_add_length(&draft, (uint8_t)block_insn_length(info, i));
	return add(graph, key, &draft, id);
}

enum block_result block_graph_get_stitched(struct block_graph *graph, struct block_key key,
					   const uint8_t *code, size_t size, uint32_t *id)
{
	struct x86_insn insn;
	struct draft draft;
	enum x86_decode_result result = x86_insn_decode(code, size, key.mode, &insn);

	if (result != X86_DECODED)
		return result == X86_TRUNCATED ? BLOCK_NO_BYTES : BLOCK_INVALID;

	/* Another process may have other bytes after the region. */
	uint32_t variant = VARIANT_STITCHED | (uint32_t)hash_bytes(code, insn.length);

	*id = find(graph, key, variant);
	if (*id)
		return BLOCK_FOUND;
	draft_init(&draft, key, variant);
	draft_add_length(&draft, insn.length);
	draft_end_with(&draft, &insn);
	return add(graph, key, &draft, id);
}
