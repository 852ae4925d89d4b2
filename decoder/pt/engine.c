#include "decoder/pt/engine.h"

#include "decoder/pt/walker_parts.h"

/* A packet has six bits at most, and each can end a transition. */
enum { MOST_USES_PER_SCAN = 7 * SCAN_MAX_PACKETS, LONGEST_PATH = 1024 };

/* The packets that a scan has found, and how far they have been used. */
struct scan {
	const uint8_t *base;
	const uint16_t *next, *end;
};

/* The part of the walker that changes with every transition, kept apart so as to stay in registers.
 */
struct cruise {
	struct spot at;
	uint64_t last_ip, instructions;
	uint32_t last_block;
	unsigned top;
	int depth;
	uint64_t *edge;
};

/* Where the newest call returns to; block 0 if the walker has to find out. */
static ALWAYS_INLINE struct spot return_spot(const struct cruise *cruise, const struct flow *flow)
{
	const struct return_site *site = &flow->returns.sites[cruise->top % RETURN_STACK_SLOTS];

	if (unlikely(!cruise->depth || site->view != flow->locator->view_id))
		return (struct spot){ 0 };
	return (struct spot){ site->bias,
			      block_next(&flow->locator->graph->blocks[site->call], false) };
}

static ALWAYS_INLINE void apply(struct cruise *cruise, struct flow *flow,
				const struct transition *transition)
{
	int deepest = MIN(cruise->depth + transition->peak, RETURN_STACK_SIZE);

	/* Writing every push, needed or not, is cheaper than a branch. The ring has room to spare.
	 */
#pragma GCC unroll 4
	for (unsigned i = 0; i < TRANSITION_MAX_PUSHES; i++)
		flow->returns.sites[(cruise->top + 1 + i) % RETURN_STACK_SLOTS] =
			(struct return_site){ cruise->at.bias, transition->pushes[i],
					      flow->locator->view_id };
	cruise->top += (unsigned)transition->depth_change;
	cruise->depth = MAX(deepest - transition->peak + transition->depth_change, 0);
	cruise->instructions += transition->instructions;
	cruise->last_block = transition->last;
}

/*
 * Spends a token, whose TIP, if it has one, goes to `target`. Returns what is left of the token for
 * the walker, which is 0 nearly always.
 */
static ALWAYS_INLINE unsigned spend_token(struct cruise *cruise, struct flow *flow,
					  struct transition_cache *cache, unsigned token,
					  struct spot target)
{
	while (token) {
		uint32_t key = transition_key(cruise->at.block, token);
		struct transition *transition = transition_cache_slot(cache, key);
		bool is_new = transition->key != key;

		if (unlikely(is_new) &&
		    !transition_cache_fill(cache, key, return_spot(cruise, flow).block))
			break;
		if (!transition->returns) {
			transition->reuses += !is_new;
			apply(cruise, flow, transition);
			*cruise->edge = edge_key(transition->last, target.block);
			cruise->edge += transition->makes_edge;
			cruise->at.block = token & TOKEN_HAS_TIP ? target.block : transition->next;
			cruise->at.bias = token & TOKEN_HAS_TIP ? target.bias : cruise->at.bias;
			return 0;
		}

		struct spot caller = return_spot(cruise, flow);

		if (unlikely(!caller.block))
			break;
		transition->reuses += !is_new;
		apply(cruise, flow, transition);
		cruise->at = caller;
		token = transition->rest;
	}
	return token;
}

static ALWAYS_INLINE bool is_tip_with_ip(uint8_t opcode)
{
	const unsigned forms =
		1 << IP_LOW_16 | 1 << IP_LOW_32 | 1 << IP_SIGNED_48 | 1 << IP_LOW_48 | 1 << IP_FULL;

	return ((opcode & OPCODE_IP_MASK) == OPCODE_TIP) & (forms >> (opcode >> 5));
}

/*
 * The hot loop: spends TNTs and TIPs until another packet comes, or one that is too much for the
 * cache. Returns the TNT bits that are left over, as a token; `scan` is then past their packet.
 */
static NO_INLINE unsigned run_transitions(struct cruise *state, struct flow *flow,
					  struct transition_cache *cache, struct scan *scan)
{
	struct cruise cruise = *state;
	const uint16_t *next = scan->next;
	unsigned left = 0;

	/* The last packet is not ours, so that a TNT can always look at the one after it. */
	while (next + 1 < scan->end) {
		uint8_t opcode = scan->base[*next];
		unsigned token = opcode_is_short_tnt(opcode) ? opcode : 0;
		struct spot target = { 0 };
		uint64_t ip = cruise.last_ip;

		next += token != 0;
		if (is_tip_with_ip(scan->base[*next])) {
			ip = packet_read_ip(scan->base + *next, ip);

			const struct locator_slot *slot = locator_peek(flow->locator, ip);

			if (likely(slot)) {
				target = (struct spot){ slot->bias, slot->block };
				token |= TOKEN_HAS_TIP;
			}
		}
		if (!token || (left = spend_token(&cruise, flow, cache, token, target)))
			break;
		if (token & TOKEN_HAS_TIP) {
			cruise.last_ip = ip;
			next++;
		}
	}
	*state = cruise;
	scan->next = next;
	return left & ~(unsigned)TOKEN_HAS_TIP;
}

static bool is_cruising(const struct walker *walker)
{
	const struct binding *binding = &walker->binding;

	return walker->status.tracing == TRACING_ON && walker->flow.at.block &&
	       walker->flow.tnt == TNT_EMPTY && walker->clock.now < walker->deadline &&
	       walker->status.mode == walker->status.next_mode &&
	       !(binding->held_count | binding->fups_owed | binding->cr3_writes) &&
	       !(binding->may_take_fup | binding->aborts | binding->interrupted);
}

static void cruise_along(struct tally_engine *engine, struct walker *walker, struct scan *scan)
{
	struct flow *flow = &walker->flow;
	const uint16_t *first = scan->next;
	struct cruise cruise = {
		.at = flow->at,
		.last_ip = walker->packets.last_ip,
		.instructions = flow->instructions,
		.last_block = walker->charged_block,
		.top = flow->returns.top,
		.depth = (int)flow->returns.depth,
		.edge = engine->edges,
	};
	unsigned tnt_left = run_transitions(&cruise, flow, &engine->cache, scan);

	if (scan->next == first)
		return;
	flow->at = cruise.at;
	flow->instructions = cruise.instructions;
	flow->returns.top = cruise.top;
	flow->returns.depth = (unsigned)cruise.depth;
	walker->charged_block = cruise.last_block;
	walker->status.after_cyc = false;
	walker->packets.last_ip = cruise.last_ip;
	walker->packets.packet_start = scan->base + scan->next[-1];
	walker->packets.at = walker->packets.packet_start + 1;
	if (is_tip_with_ip(*walker->packets.packet_start))
		walker->packets.at += ip_form_size(*walker->packets.packet_start >> 5);
	for (const uint64_t *edge = engine->edges; edge < cruise.edge; edge++)
		if (!counts_add_edge(engine->cache.counts, edge_from(*edge), edge_to(*edge), 1))
			flow->path->failed = true;
	if (tnt_left)
		walker_on_tnt(walker, tnt_of_short_packet((uint8_t)tnt_left));
}

/* False if the walker has not ended up where the scan says that it should. */
static bool use_scan(struct tally_engine *engine, struct walker *walker, struct scan scan)
{
	struct path *path = walker->flow.path;

	while (scan.next < scan.end) {
		const uint16_t *before = scan.next;

		/* A mark may change the owner of what is counted next. */
		if (path->marks.count || path->steps.count > LONGEST_PATH)
			engine->count_path(engine, path);
		if (path->failed || walker->packets.at > scan.base + *scan.next)
			return false;
		if (is_cruising(walker))
			cruise_along(engine, walker, &scan);
		if (scan.next != before)
			continue;
		if (skip_padding(walker->packets.at, walker->packets.end) !=
		    scan.base + *scan.next++)
			return false;
		walker_read_packet(walker);
	}
	return true;
}

static void run(struct walker_shortcut *shortcut, struct walker *walker)
{
	struct tally_engine *engine = CONTAINER_OF(shortcut, struct tally_engine, shortcut);
	const struct packet_stream *packets = &walker->packets;
	size_t count;

	do {
		/* The PSB after the segment ends a scan, so it may read on beyond. */
		struct bytes rest = { packets->at,
				      (size_t)(walker_input_end(walker) - packets->at) };

		if (packets->context.item_size)
			return;
		count = packet_scan(rest, engine->starts);
		/* Damage can make a packet seem to run into that PSB. */
		while (count && engine->starts[count - 1] + 9 > packets->end - packets->at)
			count--;
		if (engine->uses_left < MOST_USES_PER_SCAN)
			tally_engine_flush(engine);
		engine->uses_left -= 7 * count;
	} while (count &&
		 use_scan(engine, walker,
			  (struct scan){ packets->at, engine->starts, engine->starts + count }));
}

bool tally_engine_init(struct tally_engine *engine, unsigned cache_bits,
		       const struct block_graph *graph, struct counts *counts,
		       enum edge_kinds edge_kinds)
{
	engine->shortcut.run = run;
	engine->uses_left = UINT32_MAX;
	return transition_cache_init(&engine->cache, cache_bits, graph, counts, edge_kinds);
}

void tally_engine_deinit(struct tally_engine *engine)
{
	transition_cache_deinit(&engine->cache);
}

void tally_engine_flush(struct tally_engine *engine)
{
	transition_cache_flush(&engine->cache);
	engine->uses_left = UINT32_MAX;
}
