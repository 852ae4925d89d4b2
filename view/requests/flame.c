/*
 * api/flame: the call tree, or with `inverted` the callers of all that ran, as far as can be seen.
 *
 * `path` lists the functions down to the box that fills the width. Under it, boxes of less than a
 * share of 1/`parts` are summed up, and so is all that lies beside the path.
 *
 * "boxes" has six numbers for each, in preorder: depth, function, total, self, calls and the
 * thousandths that are inferred. A sum has the function -1, and for calls how many boxes it holds.
 */
#include "base/cleanup.h"
#include "view/requests/costs.h"
#include "view/requests/table.h"

enum { MOST_BOXES = 8000, MOST_LEVELS = 300, MOST_PARTS = 1 << 20, SUM = -1 };

struct node {
	uint64_t total, self, calls;
	uint32_t function, parent, end;
	float inferred; /* the share of `total` */
};

/* What a box stands for. Going up to callers, `origin` stays the node that has the cost. */
struct member {
	uint32_t function, node, origin;
};

struct box {
	uint64_t total, self, calls;
	double inferred;
	int64_t function;
	uint32_t depth;
};

struct flame {
	struct costs costs;
	VECTOR(struct node) nodes; /* in preorder, after a root over all */
	VECTOR(uint32_t) open;	   /* the latest node of each depth */
	bool is_inverted;
	struct id_list path;
	uint64_t parts;
	VECTOR(struct member) members; /* a stack, with the children of each box that is open */
	VECTOR(struct box) boxes;
};

static void flame_deinit(struct flame *flame)
{
	costs_deinit(&flame->costs);
	vector_deinit(&flame->nodes);
	vector_deinit(&flame->open);
	vector_deinit(&flame->path);
	vector_deinit(&flame->members);
	vector_deinit(&flame->boxes);
}

static void close_nodes(struct flame *flame, size_t kept)
{
	while (flame->open.count > kept)
		flame->nodes.items[flame->open.items[--flame->open.count]].end =
			(uint32_t)flame->nodes.count;
}

static bool add_node(struct flame *flame, struct node node)
{
	return vector_push(&flame->open, (uint32_t)flame->nodes.count) &&
	       vector_push(&flame->nodes, node);
}

static int take_nodes(void *context, const void *items, size_t count)
{
	struct flame *flame = context;
	struct costs *costs = &flame->costs;

	for (const struct ptd_node *node = items; count-- && !costs->failed; node++) {
		if (!costs_want(costs, node->key.event))
			continue;
		close_nodes(flame, node->depth + 1);
		costs->failed |= !add_node(
			flame,
			(struct node){ costs_weigh(costs, node->inclusive, node->inclusive_ns),
				       costs_weigh(costs, node->self, node->self_ns), node->calls,
				       node->key.function, *vector_last(&flame->open),
				       .inferred = (float)node->inferred /
						   (float)MAX(node->inclusive, 1) });
	}
	return costs->failed;
}

static bool push_member(struct flame *flame, uint32_t node, uint32_t origin)
{
	return vector_push(&flame->members,
			   (struct member){ flame->nodes.items[node].function, node, origin });
}

/* Pushes those that lie one level beyond it. */
static bool push_next(struct flame *flame, struct member member)
{
	const struct node *nodes = flame->nodes.items, *node = &nodes[member.node];

	if (flame->is_inverted && member.node)
		return !node->parent || push_member(flame, node->parent, member.origin);
	for (uint32_t i = member.node + 1; i < node->end;
	     i = flame->is_inverted ? i + 1 : nodes[i].end)
		if (!push_member(flame, i, i))
			return false;
	return true;
}

static void add_member(const struct flame *flame, struct box *box, const struct member *member)
{
	const struct node *node = &flame->nodes.items[member->node];
	const struct node *origin = &flame->nodes.items[member->origin];
	uint64_t total = flame->is_inverted ? origin->self : node->total;

	box->total = add_saturating(box->total, total);
	box->self += !flame->is_inverted ? node->self : node->parent ? 0 : total;
	box->calls += origin->calls;
	box->inferred += (double)node->inferred * (double)total;
}

static int by_function(const void *a, const void *b)
{
	return COMPARE(((const struct member *)a)->function, ((const struct member *)b)->function);
}

/* Adds all beyond a box, which has the members from `first` to `end`. False if memory ran out. */
static bool add_boxes(struct flame *flame, struct box parent, size_t first, size_t end,
		      uint64_t least)
{
	size_t start = flame->members.count;
	bool is_on_path = parent.depth < flame->path.count;
	struct box rest = { .function = SUM, .depth = parent.depth + 1 };

	if (parent.depth == flame->path.count)
		least = MAX(1, parent.total / flame->parts);
	if (parent.depth == flame->path.count + MOST_LEVELS)
		least = UINT64_MAX;
	for (size_t i = first; i < end; i++)
		if (!push_next(flame, flame->members.items[i]))
			return false;
	if (flame->members.count > start + 1)
		qsort(&flame->members.items[start], flame->members.count - start,
		      sizeof(struct member), by_function);
	for (size_t at = start, next; at < flame->members.count; at = next) {
		struct box box = { .function = flame->members.items[at].function,
				   .depth = rest.depth };

		for (next = at; next < flame->members.count &&
				flame->members.items[next].function == box.function;
		     next++)
			add_member(flame, &box, &flame->members.items[next]);
		if (is_on_path ? box.function != flame->path.items[parent.depth]
			       : box.total < least) {
			rest.self = rest.total = add_saturating(rest.total, box.total);
			rest.calls += box.total > 0;
		} else if (flame->boxes.count <= MOST_BOXES + flame->path.count &&
			   (!vector_push(&flame->boxes, box) ||
			    !add_boxes(flame, box, at, next, least))) {
			return false;
		}
	}
	flame->members.count = start;
	return !rest.total || vector_push(&flame->boxes, rest);
}

/* If there are too many boxes, it tries again with coarser ones. */
static bool prune(struct flame *flame)
{
	const struct ptd_row *total = &flame->costs.total;
	struct box root = { costs_weigh(&flame->costs, total->inclusive, total->inclusive_ns) };

	close_nodes(flame, 0);
	if (!push_member(flame, 0, 0))
		return false;
	for (;; flame->parts = MAX(1, flame->parts / 2)) {
		flame->boxes.count = 0;
		if (!add_boxes(flame, root, 0, 1, 0))
			return false;
		if (flame->boxes.count <= MOST_BOXES + flame->path.count || flame->parts == 1)
			return true;
	}
}

bool answer_flame(struct request *request)
{
	AUTO(flame_deinit)
	struct flame flame = { .is_inverted = request_text(request, "inverted"), .parts = 4000 };
	struct json *json = &request->json;

	if (!costs_init(&flame.costs, request) || !request_ids(request, "path", &flame.path) ||
	    !request_number(request, "parts", MOST_PARTS, &flame.parts))
		return false;
	if (!flame.parts || flame.path.count > 4 * MOST_LEVELS)
		return request_refuse(request, "'parts' is 0, or 'path' is too long");
	flame.costs.failed = !add_node(&flame, (struct node){ 0 });
	if (!costs_conclude(&flame.costs, ptd_call_tree(request->query, sizeof(struct ptd_node),
							take_nodes, &flame)))
		return false;
	if (!prune(&flame))
		return error_no_memory(&request->error);
	json_begin_array(json, "boxes");
	vector_for_each(box, &flame.boxes) {
		json_unsigned(json, NULL, box->depth);
		json_signed(json, NULL, box->function);
		json_unsigned(json, NULL, box->total);
		json_unsigned(json, NULL, box->self);
		json_unsigned(json, NULL, box->calls);
		json_unsigned(
			json, NULL,
			box->inferred > 0
				? MAX(1,
				      (uint64_t)(1000 * box->inferred / (double)box->total + 0.5))
				: 0);
		if (box->function != SUM)
			request_name_function(request, (uint32_t)box->function);
	}
	json_end_array(json);
	return true;
}
