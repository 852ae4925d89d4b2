#include "decoder/analysis/latency/explanation.h"

#include "base/cleanup.h"
#include "base/limits.h"
#include "base/map.h"

struct node_key {
	const struct function *function;
	uint32_t parent; /* one more than its index, or 0 */
	uint16_t kind, link;
};

static uint64_t node_key_hash(struct node_key key)
{
	return hash_combine((uintptr_t)key.function + key.kind, key.parent);
}

static bool node_key_equal(struct node_key a, struct node_key b)
{
	return a.function == b.function && a.parent == b.parent && a.kind == b.kind &&
	       a.link == b.link;
}

struct growing_node {
	struct explanation_node node;
	/* As a parent is numbered. Each side has a list of the children that it has entered. */
	uint32_t first_child[SIDES], last_child[SIDES], next[SIDES];
	bool is_listed[SIDES];
};

DEFINE_MAP(node_map, struct node_key, struct growing_node, node_key_hash, node_key_equal);

struct open_frame {
	uint32_t node;	   /* as a parent is numbered */
	bool is_in_caller; /* it has its caller's node: it is a stub, or lies too deep */
	uint64_t off_cpu;
};

struct side {
	VECTOR(struct open_frame) frames;
	uint64_t off_cpu;
	bool is_over;
};

struct follower {
	struct timeline_sink sink;
	struct explanation *explanation;
	const struct function *function;
	struct node_map nodes;
	struct side sides[SIDES];
};

static void follower_deinit(struct follower *follower)
{
	node_map_deinit(&follower->nodes);
	for (size_t side = 0; side < SIDES; side++)
		vector_deinit(&follower->sides[side].frames);
}

static struct growing_node *node_at(const struct follower *follower, uint32_t number)
{
	return &follower->nodes.entries.items[number - 1].value;
}

/* The number of a child of the side's top frame, or 0 if memory ran out. */
static uint32_t enter_node(struct follower *follower, size_t side, struct node_key key)
{
	const struct side *open = &follower->sides[side];

	key.parent = open->frames.count ? vector_last(&open->frames)->node : 0;

	struct growing_node *node = node_map_insert(&follower->nodes, key);

	if (!node)
		return 0;

	uint32_t number = (uint32_t)(CONTAINER_OF(node, struct node_map_entry, value) -
				     follower->nodes.entries.items) +
			  1;

	if (key.parent && !node->is_listed[side]) {
		struct growing_node *parent = node_at(follower, key.parent);
		uint32_t last = parent->last_child[side];

		*(last ? &node_at(follower, last)->next[side] : &parent->first_child[side]) =
			number;
		parent->last_child[side] = number;
	}
	node->is_listed[side] = true;
	return number;
}

static bool enter(struct follower *follower, size_t side, const struct call_event *event)
{
	struct side *open = &follower->sides[side];
	struct node_key key = { event->frame.function, .kind = PART_OF_CALLEE,
				.link = (uint16_t)(open->frames.count ? event->frame.link
								      : LINK_CALL) };
	bool is_in_caller = event->frame.is_stub || open->frames.count >= MOST_FRAMES;
	uint32_t node =
		is_in_caller ? vector_last(&open->frames)->node : enter_node(follower, side, key);

	if (!node ||
	    !vector_push(&open->frames, (struct open_frame){ node, is_in_caller, open->off_cpu }))
		return false;
	if (!is_in_caller) {
		struct explanation_node *entered = &node_at(follower, node)->node;

		entered->calls[side] += event->frame.entry == ENTERED_BY_CALL;
		entered->totals[side].instructions -= event->frame.instructions;
	}
	return true;
}

static void leave(struct follower *follower, size_t side, const struct call_event *event)
{
	struct side *open = &follower->sides[side];
	const struct open_frame *frame = &open->frames.items[--open->frames.count];
	struct measured_call *total = &node_at(follower, frame->node)->node.totals[side];

	open->is_over = !open->frames.count;
	if (frame->is_in_caller)
		return;
	total->duration += event->time - event->since;
	total->off_cpu += open->off_cpu - frame->off_cpu;
	total->instructions += event->frame.instructions;
}

static bool add_span(struct follower *follower, size_t side, const struct call_event *event)
{
	bool is_off_cpu = event->kind == CALL_EVENT_OFF_CPU;
	uint64_t span = event->time - event->since;
	uint32_t number =
		enter_node(follower, side,
			   (struct node_key){ .kind = is_off_cpu ? PART_OFF_CPU : PART_UNTRACED });

	if (!number)
		return false;

	struct measured_call *total = &node_at(follower, number)->node.totals[side];

	total->duration += span;
	total->off_cpu += is_off_cpu ? span : 0;
	follower->sides[side].off_cpu += is_off_cpu ? span : 0;
	return true;
}

static bool follow(struct follower *follower, size_t side, const struct call_event *event)
{
	const struct measured_call *call = &follower->explanation->calls[side];
	const struct side *open = &follower->sides[side];

	if (event->thread->id.thread != call->thread || open->is_over)
		return true;
	if (!open->frames.count)
		return event->kind != CALL_EVENT_ENTER ||
		       event->frame.function != follower->function ||
		       event->frame.instructions != call->instructions_before ||
		       enter(follower, side, event);
	if (event->kind == CALL_EVENT_ENTER)
		return enter(follower, side, event);
	if (event->kind == CALL_EVENT_LEAVE)
		leave(follower, side, event);
	return event->kind < CALL_EVENT_UNTRACED || add_span(follower, side, event);
}

static bool is_over(const struct follower *follower)
{
	return follower->sides[SLOW_SIDE].is_over && follower->sides[TYPICAL_SIDE].is_over;
}

static bool take(struct timeline_sink *sink, const struct call_event *event, struct error *err)
{
	struct follower *follower = CONTAINER_OF(sink, struct follower, sink);

	if (!follow(follower, SLOW_SIDE, event) || !follow(follower, TYPICAL_SIDE, event))
		return error_no_memory(err);
	return !is_over(follower);
}

/* There is room for all. It recurses no deeper than MOST_FRAMES. */
static void lay_out(struct follower *follower, uint32_t number, uint32_t depth)
{
	struct explanation *explanation = follower->explanation;
	const struct node_map_entry *entry = &follower->nodes.entries.items[number - 1];
	struct explanation_node *node = &explanation->nodes.items[explanation->nodes.count++];

	*node = entry->value.node;
	node->kind = entry->key.kind;
	node->function = entry->key.function;
	node->link = entry->key.link;
	node->depth = depth;
	for (size_t side = 0; side < SIDES; side++)
		for (uint32_t child = entry->value.first_child[side]; child;
		     child = node_at(follower, child)->next[side])
			if (side == SLOW_SIDE || !node_at(follower, child)->is_listed[SLOW_SIDE])
				lay_out(follower, child, depth + 1);
	node->end = (uint32_t)explanation->nodes.count;
}

bool explanation_find(struct explanation *explanation, struct query *query,
		      const struct function *function, bool inlines, struct error *err)
{
	AUTO(follower_deinit)
	struct follower follower = { { take, .inlined = inlines ? INLINED_ALL : INLINED_NONE },
				     explanation,
				     function };
	AUTO(quality_deinit) struct quality quality = { .query = query };

	/* It is made to fail once both calls are over. */
	if (!timeline_replay(query, &follower.sink, &quality, err) && !is_over(&follower))
		return false;
	if (!vector_reserve(&explanation->nodes, follower.nodes.entries.count))
		return error_no_memory(err);
	if (follower.nodes.entries.count)
		lay_out(&follower, 1, 0);
	return true;
}

void explanation_deinit(struct explanation *explanation)
{
	vector_deinit(&explanation->nodes);
}
