#include "decoder/analysis/latency/findings_parts.h"

enum { SMALL_SHARE = 5 }; /* one in so many of a call's excess is too little to be a cause */

struct call_finding *search_begin(struct cause_search *search, const struct function_visit *visit,
				  enum cause_kind kind, uint64_t offset)
{
	struct call_finding *finding = &search->finding;

	finding->kind = kind;
	finding->subject = visit->depth;
	finding->depth = visit->depth + 1;
	finding->stack[visit->depth] = (struct cause_place){ visit->function, offset };
	finding->subject_start = offset;
	finding->branch = (struct cause_place){ 0 };
	finding->calls_that_do = 0;
	finding->times = finding->usual_times = 0;
	return finding;
}

void search_tell(struct cause_search *search, struct function_visit *visit, struct amount more)
{
	search->finding.excess = MIN(more.cost, visit->more.cost);
	amount_add(&visit->more, more, -1);
	if (search->finding.excess >= search->least)
		search->sink->take(search->sink, &search->finding);
}

double search_cost_for_others(const struct cause_search *search, const struct node *call,
			      double scale)
{
	const struct function *callee = call->site->callee;
	double cost = 0;

	if (segments_function(search->segments, callee)->is_recursive)
		return 0;
	vector_for_each(each, &search->segments->reached)
		if (*each != call && (*each)->site->callee == callee &&
		    (*each)->site->kind == SITE_CALL)
			cost += MAX((*each)->now.cost - (*each)->usual.cost * scale, 0);
	return cost;
}

static bool is_on_stack(const struct call_finding *finding, size_t depth,
			const struct function *function)
{
	for (size_t i = 0; i < depth; i++)
		if (finding->stack[i].function == function)
			return true;
	return false;
}

bool search_can_follow(const struct cause_search *search, const struct node *node, size_t depth)
{
	return node->site->kind == SITE_CALL && depth + 2 < MOST_FINDING_FRAMES &&
	       node->site->callee != node->site->function &&
	       !is_on_stack(&search->finding, depth, node->site->callee);
}

/* What is left is no one branch's doing. */
static void tell_rest(struct cause_search *search, struct function_visit *visit)
{
	uint64_t offset = NO_OFFSET; /* of a segment that has most of it */

	segments_for_each_in(each, search->segments, visit->function)
		if (node_is_segment(*each) &&
		    2 * ((*each)->more.cost - visit->foreign) > visit->more.cost)
			offset = (*each)->start;

	/* At the usual pace, the further instructions would account for a tenth of it. */
	bool ran_more = 10 * visit->more.instructions * MAX(visit->usual.cost, 1) >
			visit->more.cost * visit->usual.instructions;

	search_begin(search, visit, ran_more ? CAUSE_MORE_WORK : CAUSE_SLOWER, offset);
	search_tell(search, visit, visit->more);
}

static struct function_visit visit_of(const struct cause_search *search,
				      const struct function *function, struct amount now,
				      struct amount usual, double scale)
{
	struct function_visit visit = { function, segments_function(search->segments, function),
					now,	  usual,
					now,	  scale };

	amount_add(&visit.more, usual, -1);
	return visit;
}

static struct amount search_function(struct cause_search *search, struct function_visit *visit);

/* Goes into the calls that are on no rare path, and in no loop that has grown. */
static void follow_calls(struct cause_search *search, struct function_visit *visit)
{
	segments_for_each_in(each, search->segments, visit->function) {
		const struct node *node = *each;

		if (!search_can_follow(search, node, visit->depth) ||
		    ((node_is_rare(node) || node_has_grown(node, visit)) &&
		     !node_is_far_dearer(node)))
			continue;

		double scale = node->now.count / node->usual.count;
		struct function_visit callee = visit_of(search, node->site->callee, node->now,
							amount_times(node->usual, scale), scale);

		callee.more.cost = MIN(callee.more.cost - visit->foreign, visit->more.cost);
		if (callee.more.cost < search->least)
			continue;
		callee.depth = visit->depth + 1;
		callee.foreign =
			visit->foreign +
			search_cost_for_others(search, node, segments_per_call(search->segments));
		search->finding.stack[visit->depth] = place_of(node->site);
		amount_add(&visit->more, search_function(search, &callee), -1);
	}
}

/* Returns how much of the visit's excess has been explained. */
static struct amount search_function(struct cause_search *search, struct function_visit *visit)
{
	const struct node_function *sums = visit->sums;
	struct amount explained = visit->more;
	/* No site has the call that is being explained. */
	bool is_outermost = !visit->depth;
	double entries = sums->entries + is_outermost;
	double usual_entries =
		sums->usual_entries + (is_outermost ? (double)search->segments->typical_calls : 0);
	double growth = entries / (usual_entries * visit->scale);
	bool is_recursive = sums->is_recursive || (is_outermost && sums->entries > 0);

	/* It was entered more often, and that fits what it cost. */
	if (is_recursive && growth >= 1.1 &&
	    visit->now.cost <= RARE * growth * MAX(visit->usual.cost, 1)) {
		struct call_finding *finding =
			search_begin(search, visit, CAUSE_RECURSION, NO_OFFSET);

		finding->times = entries;
		finding->usual_times = usual_entries / MAX(sums->usual_calls, 1);
		search_tell(search, visit, visit->more);
		return explained;
	}
	if (!is_recursive)
		visit->scale = entries / usual_entries;
	search_paths(search, visit);
	search_loops(search, visit);
	follow_calls(search, visit);
	if (3 * visit->more.cost >= explained.cost)
		tell_rest(search, visit);
	amount_add(&explained, visit->more, -1);
	return explained;
}

static void search_code(struct cause_search *search, double least)
{
	const struct segments *segments = search->segments;
	double scale = segments_per_call(segments);
	struct amount now = { 0 }, usual = { 0 };
	const struct function *first = NULL; /* for an inlined call, that which has this copy */

	vector_for_each(each, &segments->reached) {
		if (!node_is_segment(*each))
			continue;
		amount_add(&now, (*each)->now, 1);
		first = first ?: (*each)->site->function;
	}
	amount_add(&usual, segments->usual_total[SITE_NOT_TAKEN], scale);
	amount_add(&usual, segments->usual_total[SITE_TAKEN], scale);

	struct function_visit visit = visit_of(search, first, now, usual, scale);

	search->least = MAX(least, visit.more.cost / SMALL_SHARE);
	if (visit.more.cost >= search->least)
		search_function(search, &visit);
}

void findings_tell(struct segments *segments, const struct function *function, double excess,
		   double least, struct finding_sink *sink)
{
	struct cause_search search = { segments, sink, function };

	search_code(&search, least);
	search.least = MAX(least, excess / SMALL_SHARE);
	for (enum site_kind kind = SITE_WAIT; kind < SITE_KIND_COUNT; kind++)
		search_absences(&search, kind);
}
