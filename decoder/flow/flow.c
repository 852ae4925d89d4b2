#include "decoder/flow/flow.h"

#include "decoder/flow/lookahead.h"

/* After this many steps on one packet, it is worth checking for an endless loop. */
enum { STRIDE = 512 };

void flow_init(struct flow *flow, struct block_cache *block_cache, struct path *path)
{
	*flow = (struct flow){ .block_cache = block_cache, .path = path, .tnt = TNT_EMPTY };
}

static ALWAYS_INLINE void enter(struct flow *flow, struct block_address where)
{
	bool same_bias = flow->bias_is_marked && where.bias == flow->at.bias;

	flow->at = where;
	if (same_bias)
		return;
	flow_add_mark(flow, MARK_BIAS)->bias = where.bias;
	flow->bias_is_marked = true;
}

static ALWAYS_INLINE bool enter_if_cached(struct flow *flow, uint64_t address)
{
	const struct block_cache_entry *slot = block_cache_peek(flow->block_cache, address);

	if (slot)
		enter(flow, (struct block_address){ slot->bias, slot->block });
	return slot;
}

enum flow_result flow_locate(struct flow *flow)
{
	struct block_address where;

	if (flow->at.block || enter_if_cached(flow, flow->ip))
		return FLOW_OK;
	switch (block_cache_search(flow->block_cache, flow->ip, &where)) {
	case BLOCK_FOUND:
		enter(flow, where);
		return FLOW_OK;
	case BLOCK_INVALID:
		return FLOW_MISMATCH;
	case BLOCK_NO_MEMORY:
		flow->path->failed = true;
		return FLOW_NO_MEMORY;
	default:
		return FLOW_NO_CODE;
	}
}

/* A branch has gone to `address`. If there is no code, that shows when it is needed. */
static void arrive(struct flow *flow, uint64_t address, bool unconditional)
{
	flow_move(flow, address);
	if (unconditional && block_cache_is_watched(flow->block_cache, address))
		flow->block_cache->view->on_watched(flow->block_cache->view, address);
	flow_locate(flow);
}

static void add_edge(struct flow *flow, uint32_t from)
{
	struct path *path = flow->path;
	bool is_call = !from || block_is_call(&flow->block_cache->graph->blocks[from]);

	if (path->edge_kinds >= (is_call ? EDGES_OF_CALLS : EDGES_OF_CALLS_AND_JUMPS) &&
	    flow->at.block &&
	    !vector_push(&path->edges,
			 (struct edge){ (uint32_t)path->steps.count, from, flow->at.block }))
		path->failed = true;
}

void flow_note_unfinished(struct flow *flow)
{
	add_edge(flow, 0);
}

/* Whether every process that has the block `from` also has the one at hand after it. */
static bool can_link(const struct flow *flow, struct block_address from, unsigned taken)
{
	const struct block_graph *graph = flow->block_cache->graph;
	const struct block_info *source = &graph->infos[from.block];
	const struct block_info *target = flow_block_info(flow);

	return flow->at.block && target->region == source->region && !target->variant &&
	       target->offset == block_next_offset(source, taken) && target->mode == source->mode &&
	       !block_cache_is_watched(flow->block_cache, flow_ip(flow));
}

/* Goes on from the retired block `from` in the way that no link covers yet, or ever will. */
static NO_INLINE void leave_unlinked(struct flow *flow, struct block_address from, unsigned taken)
{
	struct block_graph *graph = flow->block_cache->graph;
	struct block *block = &graph->blocks[from.block];

	arrive(flow, block_address_next(graph, from, taken), taken && !block_needs_packet(block));
	if (block->announces_ptwrite) {
		struct mark *mark = flow_add_mark(flow, MARK_PTWRITE);

		mark->flags |= MARK_EMULATED | MARK_EXACT_IP;
		mark->item.value = flow->tnt;
		flow->unread_ptwrite = flow->path->marks.count;
	} else if (can_link(flow, from, taken)) {
		block_link(block, taken, flow->at.block);
	} else if (taken) {
		add_edge(flow, from.block);
	}
}

/* Goes on from the block at hand, which has been retired, by one of its direct ways out. */
static ALWAYS_INLINE void leave(struct flow *flow, unsigned taken)
{
	uint32_t next = block_next(flow_block(flow), taken);

	if (likely(next))
		flow->at.block = next;
	else
		leave_unlinked(flow, flow->at, taken);
}

void flow_land_on(struct flow *flow, struct block_address where)
{
	enter(flow, where);
}

void flow_land_after_call(struct flow *flow, struct return_site site)
{
	struct block_graph *graph = flow->block_cache->graph;
	struct block_address call = { site.bias, site.call };
	uint32_t next = block_next(&graph->blocks[call.block], false);

	if (next && !site.is_foreign) {
		enter(flow, (struct block_address){ site.bias, next });
		return;
	}
	arrive(flow, block_address_next(graph, call, false), true);
	if (can_link(flow, call, false))
		block_link(&graph->blocks[call.block], false, flow->at.block);
}

void flow_land_at_target(struct flow *flow, uint32_t from, uint64_t target)
{
	if (!enter_if_cached(flow, target))
		arrive(flow, target, true);
	if (flow->block_cache->graph->blocks[from].exit != EXIT_RETURN)
		add_edge(flow, from);
}

static ALWAYS_INLINE void push_return(struct flow *flow, uint32_t call)
{
	return_stack_push(&flow->returns, call, flow->at.bias);
}

/* Writes the step for the block at hand, and stays on it. */
static ALWAYS_INLINE bool retire(struct flow *flow, unsigned taken)
{
	flow->instructions += flow_block(flow)->insn_count;
	if (vector_push(&flow->path->steps, step_make(flow->at.block, taken)))
		return true;
	flow->path->failed = true;
	return false;
}

/* Retires the block at hand, which needs no packet, and goes on to the next. */
static ALWAYS_INLINE enum flow_result step_directly(struct flow *flow)
{
	const struct block *block = flow_block(flow);
	unsigned taken = block->exit != EXIT_FALL;

	if (!retire(flow, taken))
		return FLOW_NO_MEMORY;
	if (block->exit == EXIT_CALL)
		push_return(flow, flow->at.block);
	leave(flow, taken);
	return FLOW_OK;
}

enum flow_result flow_fall_through(struct flow *flow)
{
	return step_directly(flow);
}

/* Retires the first `count` instructions of the block at hand. */
static enum flow_result retire_head(struct flow *flow, unsigned count)
{
	uint32_t head;

	if (block_graph_get_head(flow->block_cache->graph, flow->at.block, count, &head) !=
	    BLOCK_FOUND)
		return FLOW_NO_MEMORY;
	flow->at.block = head;
	return step_directly(flow);
}

/* The branch that ends the block at hand does not fit the trace. Stops right before it. */
static NO_INLINE enum flow_result balk(struct flow *flow, enum flow_result why)
{
	unsigned before_branch = flow_block(flow)->insn_count - 1u;

	return before_branch && retire_head(flow, before_branch) ? FLOW_NO_MEMORY : why;
}

/* How far a walk on one packet, or one bit, has come. */
struct walk {
	size_t first_step;
	size_t check_at; /* the step count at which to look for a loop */
};

static struct walk walk_start(const struct flow *flow)
{
	return (struct walk){ flow->path->steps.count, flow->path->steps.count + STRIDE };
}

/* Takes back the turns made in a loop: no packet says how many there were. */
static void take_back_direct_steps(struct flow *flow, size_t first_step)
{
	struct path *path = flow->path;

	if (path->marks.count)
		first_step = MAX(first_step, vector_last(&path->marks)->step);
	if (path->edges.count)
		first_step = MAX(first_step, vector_last(&path->edges)->step);
	for (; path->steps.count > first_step; path->steps.count--) {
		uint32_t id = step_block(*vector_last(&path->steps));
		const struct block *block = &flow->block_cache->graph->blocks[id];

		if (block_needs_packet(block))
			break;
		flow->instructions -= block->insn_count;
		flow->at.block = id;
	}
}

static NO_INLINE bool is_endless(struct flow *flow, struct walk *walk)
{
	uint64_t length = 0;
	bool circles = flow_locate(flow) == FLOW_OK &&
		       lookahead_circles(flow->block_cache, flow->at, &length);

	walk->check_at = flow->path->steps.count + length + STRIDE;
	/* One whole turn may still lead to the goal of the walk. */
	if (!circles || flow->path->steps.count - walk->first_step < 2 * length)
		return false;
	take_back_direct_steps(flow, walk->first_step);
	return true;
}

/* Makes sure that there is a block at hand, and that the walk is getting somewhere. */
static ALWAYS_INLINE enum flow_result walk_check(struct flow *flow, struct walk *walk)
{
	if (unlikely(flow->path->steps.count >= walk->check_at) && is_endless(flow, walk))
		return FLOW_ENDLESS;
	return likely(flow->at.block) ? FLOW_OK : flow_locate(flow);
}

enum flow_result flow_to_branch(struct flow *flow)
{
	struct walk walk = walk_start(flow);
	enum flow_result result;

	while (!(result = walk_check(flow, &walk)) && !block_needs_packet(flow_block(flow)))
		if ((result = step_directly(flow)))
			break;
	return result;
}

enum flow_result flow_take_target(struct flow *flow, uint64_t target)
{
	uint32_t from = flow->at.block;
	enum block_exit exit = flow_block(flow)->exit;

	if (exit == EXIT_CONDITIONAL)
		return balk(flow, FLOW_MISMATCH);
	if (!retire(flow, true))
		return FLOW_NO_MEMORY;
	if (exit == EXIT_INDIRECT_CALL)
		push_return(flow, from);
	else if (exit == EXIT_RETURN)
		return_stack_pop(&flow->returns);

	/* After a far branch the mode or the view may be about to change. */
	if (exit == EXIT_FAR) {
		flow->bias_is_marked = false;
		flow_move(flow, target);
	} else {
		flow_land_at_target(flow, from, target);
	}
	return FLOW_OK;
}

static enum flow_result return_compressed(struct flow *flow)
{
	struct return_site site = return_stack_peek(&flow->returns);

	if (!flow->returns.depth)
		return balk(flow, FLOW_NO_CALL);
	if (!(flow->tnt >> 63))
		return balk(flow, FLOW_MISMATCH);
	if (!retire(flow, true))
		return FLOW_NO_MEMORY;
	flow->tnt <<= 1;
	return_stack_pop(&flow->returns);
	flow_land_after_call(flow, site);
	return FLOW_OK;
}

/* Retires the block at hand, with a bit if it needs one. */
static enum flow_result step_with_bits(struct flow *flow)
{
	const struct block *block = flow_block(flow);
	unsigned taken = (unsigned)(flow->tnt >> 63);

	if (!block_needs_packet(block))
		return step_directly(flow);
	if (block->exit == EXIT_RETURN)
		return return_compressed(flow);
	if (block->exit != EXIT_CONDITIONAL)
		return FLOW_WANTS_TARGET;
	if (!retire(flow, taken))
		return FLOW_NO_MEMORY;
	flow->tnt <<= 1;
	leave(flow, taken);
	return FLOW_OK;
}

enum flow_result flow_spend_bits(struct flow *flow)
{
	struct walk walk = walk_start(flow);
	enum flow_result result = FLOW_OK;

	while (flow->tnt != TNT_EMPTY && !result && !(result = walk_check(flow, &walk))) {
		uint64_t tnt = flow->tnt;

		result = step_with_bits(flow);
		/* The engine may hand over at any bit, which must not move the end of a loop. */
		if (flow->tnt != tnt)
			walk = walk_start(flow);
	}
	return result;
}

enum flow_result flow_to_address(struct flow *flow, uint64_t address)
{
	struct walk walk = walk_start(flow);
	enum flow_result result = FLOW_OK;

	while (flow_ip(flow) != address && !result && !(result = walk_check(flow, &walk))) {
		int index = block_address_insn_index(flow->block_cache->graph, flow->at, address);

		if (index > 0)
			return retire_head(flow, (unsigned)index);
		result = block_needs_packet(flow_block(flow)) ? balk(flow, FLOW_MISMATCH)
							      : step_directly(flow);
	}
	return result;
}

static bool stops_tracing(struct flow *flow, struct flow_stop *stop)
{
	const struct block *block = flow_block(flow);
	struct code_view *view = flow->block_cache->view;

	if (block_needs_packet(block))
		return true;
	if (block->exit == EXIT_FALL)
		return block->last_kind == X86_INSN_MOV_CR3 && !stop->target && !stop->cr3_writes--;

	uint64_t target = block_address_next(flow->block_cache->graph, flow->at, true);

	/* SKL014 withholds the target of a direct branch that leaves an address filter. */
	return stop->target ? target == stop->target : view->is_filtered_out(view, target);
}

enum flow_result flow_to_stop(struct flow *flow, struct flow_stop stop)
{
	struct walk walk = walk_start(flow);
	enum flow_result result;

	while (!(result = walk_check(flow, &walk)) && !stops_tracing(flow, &stop))
		if ((result = step_directly(flow)))
			break;
	return result;
}

/*
 * The return stack stays as it is: the other half of a call or return that crosses the edge of the
 * trace lies outside.
 */
enum flow_result flow_take_stop(struct flow *flow, uint64_t target)
{
	enum block_exit exit = flow_block(flow)->exit;
	bool fell_through =
		exit == EXIT_FALL ||
		(exit == EXIT_CONDITIONAL &&
		 target == block_address_next(flow->block_cache->graph, flow->at, false));

	if (!retire(flow, !fell_through))
		return FLOW_NO_MEMORY;
	flow_move(flow, target);
	return FLOW_OK;
}

bool flow_can_reach(struct flow *flow, uint64_t address)
{
	return address == flow_ip(flow) ||
	       (flow_locate(flow) == FLOW_OK &&
		lookahead_reaches(flow->block_cache, flow->at, address));
}

uint64_t flow_find_insn(struct flow *flow, enum x86_insn_kind kind)
{
	return flow_locate(flow) == FLOW_OK ? lookahead_find_insn(flow->block_cache, flow->at, kind)
					    : 0;
}
