#include "decoder/format/report/diff/match.h"

#include "base/cleanup.h"
#include "decoder/analysis/diff/names.h"

#define NO_ROW UINT32_MAX

static uint64_t diff_key_hash(struct diff_key key)
{
	return hash_combine(hash_combine(hash_string(key.comm), hash_string(key.dso)),
			    hash_string(key.symbol));
}

static bool diff_key_equal(struct diff_key a, struct diff_key b)
{
	return string_equal(a.symbol, b.symbol) && string_equal(a.dso, b.dso) &&
	       string_equal(a.comm, b.comm) && a.is_selected == b.is_selected;
}

/* The builds that go by one name. Offsets can be compared only while there is one. */
struct builds {
	const char *build_id;
	bool are_several;
};

DEFINE_MAP(position_map, struct diff_key, uint32_t, diff_key_hash, diff_key_equal);
DEFINE_STRING_MAP(build_map, struct builds);
DEFINE_U64_MAP(link_set, bool);

struct matcher {
	struct comparison *comparison;
	struct diff_event *event;
	struct build_map builds;       /* by binary, of those with unnamed functions */
	struct position_map positions; /* in the event's rows, counted from 1 */

	/* Of the side that is being added. */
	VECTOR(uint32_t) rows;	       /* by function; or NO_ROW until it has one */
	VECTOR(uint32_t) charged_rows; /* by depth: where the cost there goes, or NO_ROW */
	struct link_set links;
};

static void matcher_deinit(struct matcher *matcher)
{
	build_map_deinit(&matcher->builds);
	position_map_deinit(&matcher->positions);
	vector_deinit(&matcher->rows);
	vector_deinit(&matcher->charged_rows);
	link_set_deinit(&matcher->links);
}

static bool note_build(struct matcher *matcher, const struct cost_function *function)
{
	const char *binary = stable_binary_name(&matcher->comparison->strings, function->dso);
	const char *build_id = function->build_id;
	struct builds *builds = binary ? build_map_insert(&matcher->builds, binary) : NULL;

	if (!builds)
		return false;
	if (!build_id || (builds->build_id && !string_equal(builds->build_id, build_id)))
		builds->are_several = true;
	builds->build_id = build_id;
	return true;
}

static bool key_of(struct matcher *matcher, const struct cost_function *function,
		   struct diff_key *key)
{
	const struct sort_order *order = &matcher->comparison->rules->order;
	const char *binary = stable_binary_name(&matcher->comparison->strings, function->dso);

	if (!binary)
		return false;
	*key = (struct diff_key){
		.comm = sort_order_has(order, SORT_COMM) ? function->comm : "",
		.dso = sort_order_has(order, SORT_DSO) ? binary : "",
		.symbol = sort_order_has(order, SORT_SYMBOL) ? function->symbol : "",
		.is_selected = function->is_selected,
	};
	if (!*key->symbol || !cost_function_is_unnamed(function))
		return true;

	const struct builds *builds = build_map_find(&matcher->builds, binary);

	/* An offset means nothing without its binary. */
	if (!*key->dso || !builds || builds->are_several)
		key->symbol = UNNAMED_FUNCTIONS;
	return true;
}

static bool find_row(struct matcher *matcher, const struct cost_function *function, uint32_t *row)
{
	struct diff_event *event = matcher->event;
	struct diff_key key;
	uint32_t *position = key_of(matcher, function, &key)
				     ? position_map_insert(&matcher->positions, key)
				     : NULL;

	if (!position || (!*position && !vector_push(&event->rows, (struct diff_row){ key })))
		return false;
	if (!*position)
		*position = (uint32_t)event->rows.count;
	*row = *position - 1;
	event->rows.items[*row].is_uncertain |= function->is_uncertain && *key.symbol;
	if (key.symbol == function->symbol)
		shared_label_add(&event->rows.items[*row].label, function);
	return true;
}

static bool add_link(struct matcher *matcher, unsigned side, uint32_t caller, uint32_t callee)
{
	struct diff_link link = side == OLD ? (struct diff_link){ caller, callee }
					    : (struct diff_link){ callee, caller };
	bool *is_known = link_set_insert(&matcher->links, (uint64_t)caller << 32 | callee);

	if (!is_known || (!*is_known && !vector_push(&matcher->event->links[side], link)))
		return false;
	return *is_known = true;
}

/* With callees, a function has a row only if it is selected. A stub counts as its caller. */
static bool has_own_row(const struct diff_event *event, const struct cost_function *function,
			uint32_t callers_row)
{
	return !event->counts_callees ||
	       (function->is_selected &&
		(callers_row == NO_ROW || !strstr(function->symbol, "@plt")));
}

static bool add_node(struct matcher *matcher, unsigned side, const struct event_costs *costs,
		     const struct cost_node *node)
{
	struct diff_event *event = matcher->event;
	const struct cost_function *function = &costs->functions.items[node->function];
	uint32_t *own = &matcher->rows.items[node->function];

	matcher->charged_rows.count = MIN(matcher->charged_rows.count, node->depth);

	uint32_t charged =
		matcher->charged_rows.count ? *vector_last(&matcher->charged_rows) : NO_ROW;

	if (has_own_row(event, function, charged)) {
		if ((*own == NO_ROW && !find_row(matcher, function, own)) ||
		    (charged != NO_ROW && !add_link(matcher, side, charged, *own)))
			return false;
		charged = *own;

		uint64_t *calls = &event->rows.items[charged].calls[side];

		*calls = add_saturating(*calls, node->calls);
		if (event->counts_callees)
			cost_pair_charge(&event->rows.items[charged].self, side, costs->callees,
					 event_costs_samples_in(costs, costs->callees));
	}
	if (charged != NO_ROW)
		cost_pair_charge(&event->rows.items[charged].self, side, node->self, node->samples);
	return vector_push(&matcher->charged_rows, charged);
}

static bool add_side(struct matcher *matcher, unsigned side, const struct event_costs *costs)
{
	struct diff_event *event = matcher->event;

	link_set_deinit(&matcher->links);
	matcher->rows.count = 0;
	while (matcher->rows.count < costs->functions.count)
		if (!vector_push(&matcher->rows, NO_ROW))
			return false;
	vector_for_each(node, &costs->nodes)
		if (!add_node(matcher, side, costs, node))
			return false;
	vector_for_each(row, &event->rows)
		if (row->key.is_selected)
			cost_pair_charge(&event->total, side, row->self.count[side],
					 row->self.samples[side]);
	cost_pair_charge(&event->whole, side, costs->whole,
			 event_costs_samples_in(costs, costs->whole));
	event->has_tree[side] = costs->has_tree;
	return true;
}

bool match_rows(struct comparison *comparison, const struct event_costs *const costs[SIDE_COUNT],
		struct diff_event *matched)
{
	AUTO(matcher_deinit) struct matcher matcher = { comparison, matched };

	for (unsigned side = 0; side < SIDE_COUNT; side++)
		vector_for_each(function, &costs[side]->functions)
			if (cost_function_is_unnamed(function) && !note_build(&matcher, function))
				return false;
	return add_side(&matcher, OLD, costs[OLD]) && add_side(&matcher, NEW, costs[NEW]);
}
