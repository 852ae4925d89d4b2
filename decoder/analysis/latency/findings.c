/*
 * The search starts in the function itself, and follows each call that ran as often as usual but
 * cost more. In each function it sorts the code into what typical calls do not run, what they run
 * less often, and the rest.
 */
#include "decoder/analysis/latency/findings.h"

#include "decoder/image/dwarf/source.h"
#include "decoder/image/symbols/role.h"

enum {
	RARE = 4,	 /* what one in so many does, or fewer */
	SMALL_SHARE = 5, /* one in so many of a call's excess is too little to be a cause */
};

struct search {
	struct segments *segments;
	struct finding_sink *sink;
	const struct function *function;
	double least;
	struct difference finding; /* its stack has the calls that lead to the function at hand */
};

/* One function that the search has come to. */
struct visit {
	const struct function *function;
	const struct node_function *sums;
	struct amount more; /* than in a typical call, and not yet explained */
	double scale;	    /* from the sums of the typical calls to what this one should have */
	double foreign;	    /* at most so much of its nodes' excess came by other stacks */
	size_t depth;	    /* of the stack on arrival */
};

#define for_each_node_in(each, segments, wanted)    \
	vector_for_each(each, &(segments)->reached) \
		if ((*each)->site->function == (wanted) && (*each)->site->kind <= SITE_CALL)

static struct cause_place place_of(const struct site *site)
{
	return (struct cause_place){ site->function, site->offset };
}

static uint64_t start_of(const struct node *node)
{
	return node_is_segment(node) ? node->start : node->site->offset;
}

static uint64_t calls_at(const struct search *search, uint32_t site)
{
	return examples_calls_at(search->segments->examples, site);
}

/* How many of all calls came to a node, or at least left it by one exit. */
static uint64_t calls_through(const struct search *search, const struct node *node)
{
	if (!node_is_segment(node))
		return calls_at(search, node->number);
	return MAX(calls_at(search, node->exits[0].site), calls_at(search, node->exits[1].site));
}

/* Starts a finding that lies in the function at hand. */
static struct difference *begin(struct search *search, const struct visit *visit,
				enum cause_kind kind, uint64_t offset)
{
	struct difference *finding = &search->finding;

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

static void tell(struct search *search, struct visit *visit, struct amount more)
{
	search->finding.excess = MIN(more.cost, visit->more.cost);
	amount_add(&visit->more, more, -1);
	if (search->finding.excess >= search->least)
		search->sink->take(search->sink, &search->finding);
}

/*
 * Sites have no context, so a callee's also hold what it ran for other callers. This is how much
 * that is beyond `scale` times the usual. Only what is more than that is sure to lie under this
 * call.
 */
static double cost_for_others(const struct search *search, const struct node *call, double scale)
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

static bool is_on_stack(const struct difference *finding, size_t depth,
			const struct function *function)
{
	for (size_t i = 0; i < depth; i++)
		if (finding->stack[i].function == function)
			return true;
	return false;
}

/* Whether the search can go on into the callee of a node at this depth. */
static bool can_follow(const struct search *search, const struct node *node, size_t depth)
{
	return node->site->kind == SITE_CALL && depth + 2 < MOST_FINDING_FRAMES &&
	       node->site->callee != node->site->function &&
	       !is_on_stack(&search->finding, depth, node->site->callee);
}

static bool is_rare(uint32_t usual_calls, const struct node_function *function)
{
	return !usual_calls || usual_calls * RARE < function->usual_calls;
}

/* Rare code that runs into usual code with no branch between is a part of the same segment. */
static bool is_new(const struct node *node)
{
	return is_rare(node->usual_calls, node->function) ||
	       (node->from && is_rare(node->arrival->usual_calls, node->function) &&
		node->now.instructions * node->usual.count >
			node->usual.instructions * node->now.count &&
		node->now.count * node->usual_calls < 2 * node->usual.count);
}

/* The first branch on the way to a node after which hardly more calls are left than come to it. */
static const struct node *find_branch(const struct search *search, const struct node *node)
{
	uint64_t most = 2 * calls_through(search, node);
	const struct node *branch = NULL, *at = node->segment;

	if (at && at != node && at->exit != EXIT_CALL && calls_through(search, at) > most)
		return at;
	for (; at && at->from && is_new(at); at = at->from) {
		const struct node *from = at->from;

		if (from->exit == EXIT_INDIRECT_JUMP
			    ? calls_through(search, at) <= most
			    : from->exit == EXIT_CONDITIONAL &&
				      calls_at(search, at->arrival->site) <= most)
			branch = from;
	}
	return branch;
}

static void make_subject(struct search *search, const struct node *node, size_t depth)
{
	const struct node *branch = find_branch(search, node);
	struct difference *finding = &search->finding;

	finding->subject = depth;
	finding->subject_start = start_of(node);
	finding->branch = branch ? place_of(branch->site) : (struct cause_place){ 0 };
	finding->calls_that_do = calls_through(search, node);
}

static const struct node *heaviest_in(const struct search *search, const struct function *function)
{
	const struct node *heaviest = NULL;

	for_each_node_in(each, search->segments,
			 function) if (!heaviest || (*each)->now.cost > heaviest->now.cost)
		heaviest = *each;
	return heaviest;
}

static bool is_same_line(const struct site *a, const struct site *b)
{
	struct source_location of_a = image_source_at(a->function->image, a->offset),
			       of_b = image_source_at(b->function->image, b->offset);

	if (!of_a.count || of_a.count != of_b.count)
		return false;
	for (size_t i = 0; i < of_a.count; i++)
		if (!of_a.frames[i].line || of_a.frames[i].line != of_b.frames[i].line ||
		    of_a.frames[i].column != of_b.frames[i].column)
			return false;
	return true;
}

/* A compiler may copy the first turn of a loop, and only slow calls then run the loop itself. */
static bool tell_of_copied_loop(struct search *search, struct visit *visit, const struct node *node,
				struct amount more)
{
	if (node->now.count < RARE)
		return false;
	for_each_node_in(each, search->segments, visit->function)
	{
		const struct node *copy = *each;

		if (is_new(copy) || copy->site->callee != node->site->callee ||
		    !is_same_line(copy->site, node->site))
			continue;

		struct difference *finding = begin(search, visit, CAUSE_LOOP, node->site->offset);

		finding->times = node->now.count + copy->now.count;
		finding->usual_times = copy->usual.count / visit->sums->usual_calls;
		tell(search, visit, more);
		return true;
	}
	return false;
}

/* Follows most of a rare path's cost down. Where yet fewer calls go, that is the cause instead. */
static void tell_path(struct search *search, struct visit *visit, const struct node *node,
		      struct amount more)
{
	struct difference *finding = begin(search, visit, CAUSE_PATH, node->site->offset);
	double foreign = visit->foreign;

	make_subject(search, node, visit->depth);
	while (node->site->kind == SITE_CALL) {
		const struct function *callee = node->site->callee;
		bool can_go_on = can_follow(search, node, finding->depth - 1);

		foreign += cost_for_others(search, node, 0);
		node = can_go_on ? heaviest_in(search, callee) : NULL;
		/* What a compiler has moved out of a function is no callee to the user. */
		if (node && finding->subject == finding->depth - 1 &&
		    function_part_suffix(callee)) {
			finding->stack[finding->subject] = place_of(node->site);
			finding->subject_start = start_of(node);
			continue;
		}
		finding->stack[finding->depth++] = (struct cause_place){ callee, NO_OFFSET };
		if (!node || 2 * (node->now.cost - foreign) < more.cost)
			break;
		finding->stack[finding->depth - 1].offset = node->site->offset;
		if (calls_through(search, node) * RARE <= finding->calls_that_do)
			make_subject(search, node, finding->depth - 1);
	}
	tell(search, visit, more);
}

/* A call that few make, but that costs far more here than where they do, is no new path. */
static bool is_dearer_than_ever(const struct node *node)
{
	return node->site->kind == SITE_CALL && node->usual.count &&
	       node->now.cost * node->usual.count > RARE * node->usual.cost * node->now.count &&
	       node->now.instructions * node->usual.count >
		       2 * node->usual.instructions * node->now.count;
}

static bool is_on_new_path(const struct node *node)
{
	return is_new(node) && !is_dearer_than_ever(node);
}

/* Sums up each path in its first node. Returns what they all come to, less the code they avoid. */
static double sum_up_paths(struct search *search, const struct visit *visit)
{
	double total = -visit->sums->usual_cost * visit->scale;

	for_each_node_in(each, search->segments, visit->function)
	{
		struct node *node = *each;
		struct node *before = node_is_segment(node) ? node->from : node->segment;

		node->more = node->now;
		amount_add(&node->more, node->usual, -visit->scale);
		node->more_in_all = (struct amount){ 0 };
		node->heaviest = node;
		node->root = before && is_on_new_path(before) ? before->root : node;
		total += node->usual.cost * visit->scale;
		if (!is_on_new_path(node))
			continue;
		total += node->more.cost;
		amount_add(&node->root->more_in_all, node->more, 1);
		if (node->more.cost > node->root->heaviest->more.cost)
			node->root->heaviest = node;
	}
	return total;
}

static void find_paths(struct search *search, struct visit *visit)
{
	double total = sum_up_paths(search, visit);

	for_each_node_in(each, search->segments, visit->function)
	{
		struct amount more = (*each)->more_in_all;

		more.cost = MIN(more.cost, total) - visit->foreign;
		if (more.cost >= search->least &&
		    !tell_of_copied_loop(search, visit, (*each)->heaviest, more))
			tell_path(search, visit, (*each)->heaviest, more);
	}
}

/* How many times as often as usual a node ran. */
static double growth(const struct node *node, const struct visit *visit)
{
	return node->now.count / (node->usual.count * visit->scale);
}

/* It ran more often, and that fits what it cost. */
static bool has_grown(const struct node *node, const struct visit *visit)
{
	if (is_new(node) || node->more.count < 0.5 || growth(node, visit) < 1.05)
		return false;
	return growth(node, visit) >= 2 ||
	       node->now.cost <= 2 * growth(node, visit) * node->usual.cost * visit->scale;
}

/* How much the odds of a conditional branch have changed in favour of an exit that has grown. */
static double change_of_odds(const struct node *segment, const struct visit *visit, unsigned taken)
{
	const struct node_exit *grown = &segment->exits[taken], *other = &segment->exits[!taken];
	double usual = grown->usual_count * visit->scale;

	if (grown->count < usual + 0.5 || (!other->count && !other->usual_count))
		return 1;
	/* Half a time stands in for none. */
	return grown->count / MAX(usual, 0.5) * MAX(other->usual_count * visit->scale, 0.5) /
	       MAX(other->count, 0.5);
}

/*
 * How well a branch explains that `heaviest` ran more often; 0 if not at all. All in a loop runs
 * more often if that turns more often, inner loops too, but only its own branch then has other
 * odds.
 */
static double blame(const struct node *segment, unsigned taken, const struct node *heaviest,
		    const struct visit *visit)
{
	double change = change_of_odds(segment, visit, taken), wanted = growth(heaviest, visit);
	double more =
		segment->exits[taken].count - segment->exits[taken].usual_count * visit->scale;
	double fit = (MIN(change, wanted) - 1) / (wanted - 1);

	if (fit < 0.1)
		return 0;
	/* Of two loops that both grew, it is the one that holds the cost, or turns as often. */
	return fit + (segment == heaviest->segment) +
	       MIN(more, heaviest->more.count) / MAX(more, heaviest->more.count) / 2;
}

static const struct node *find_changed_branch(const struct search *search,
					      const struct visit *visit,
					      const struct node *heaviest, unsigned *way)
{
	const struct node *best = NULL;
	double best_score = 0;

	for_each_node_in(each, search->segments, visit->function)
	{
		const struct node *node = *each;

		for (unsigned taken = 0; node->exit == EXIT_CONDITIONAL && taken < 2; taken++) {
			double score = is_new(node) ? 0 : blame(node, taken, heaviest, visit);

			if (score > best_score) {
				best_score = score;
				best = node;
				*way = taken;
			}
		}
	}
	return best;
}

static void find_loop(struct search *search, struct visit *visit)
{
	const struct node *heaviest = NULL;
	struct amount sum = { 0 };
	double most = 0;
	unsigned taken = 0;

	for_each_node_in(each, search->segments, visit->function)
	{
		const struct node *node = *each;
		struct amount more = node->more;

		if (!has_grown(node, visit))
			continue;
		if (is_dearer_than_ever(node)) {
			more = (struct amount){ 0 };
			amount_add(&more, node->usual, node->more.count / node->usual.count);
		}
		amount_add(&sum, more, 1);
		if (more.cost > most) {
			most = more.cost;
			heaviest = node;
		}
	}

	sum.cost -= visit->foreign;

	const struct node *branch = heaviest && sum.cost >= search->least
					    ? find_changed_branch(search, visit, heaviest, &taken)
					    : NULL;

	if (!branch)
		return;

	bool is_loop = has_grown(branch, visit);
	struct difference *finding =
		begin(search, visit, is_loop ? CAUSE_LOOP : CAUSE_BRANCH, branch->site->offset);

	finding->times = is_loop ? branch->now.count : branch->exits[taken].count;
	finding->usual_times = (is_loop ? branch->usual.count : branch->exits[taken].usual_count) /
			       visit->sums->usual_calls;
	tell(search, visit, sum);
}

/* What is left is no one branch's doing. */
static void tell_rest(struct search *search, struct visit *visit, struct amount usual)
{
	const struct node *heaviest = NULL;

	for_each_node_in(each, search->segments,
			 visit->function) if (node_is_segment(*each) &&
					      2 * ((*each)->more.cost - visit->foreign) >
						      visit->more.cost) heaviest = *each;

	/* At the usual pace, the further instructions would account for a tenth of it. */
	bool ran_more = 10 * visit->more.instructions * MAX(usual.cost, 1) >
			visit->more.cost * usual.instructions;

	begin(search, visit, ran_more ? CAUSE_MORE_WORK : CAUSE_SLOWER,
	      heaviest ? heaviest->start : NO_OFFSET);
	tell(search, visit, visit->more);
}

static struct amount search_function(struct search *search, struct visit visit, struct amount now,
				     struct amount usual);

static void follow_calls(struct search *search, struct visit *visit)
{
	for_each_node_in(each, search->segments, visit->function)
	{
		const struct node *node = *each;
		struct amount usual = { 0 };

		if (!can_follow(search, node, visit->depth) ||
		    ((is_new(node) || has_grown(node, visit)) && !is_dearer_than_ever(node)))
			continue;
		amount_add(&usual, node->usual, node->now.count / node->usual.count);

		struct visit callee = { node->site->callee, .more = node->now,
					.scale = node->now.count / node->usual.count,
					.depth = visit->depth + 1 };

		amount_add(&callee.more, usual, -1);
		callee.more.cost = MIN(callee.more.cost - visit->foreign, visit->more.cost);
		if (callee.more.cost < search->least)
			continue;
		callee.foreign =
			visit->foreign +
			cost_for_others(search, node, 1 / (double)search->segments->typical_calls);
		search->finding.stack[visit->depth] = place_of(node->site);
		amount_add(&visit->more, search_function(search, callee, node->now, usual), -1);
	}
}

/* `now` and `usual` are those of the calls that lead here. Returns how much has been explained. */
static struct amount search_function(struct search *search, struct visit visit, struct amount now,
				     struct amount usual)
{
	const struct node_function *sums = segments_function(search->segments, visit.function);
	struct amount explained = visit.more;
	/* No site has the call that is being explained. */
	double entries = sums->entries + !visit.depth;
	double usual_entries =
		sums->usual_entries + (visit.depth ? 0 : (double)search->segments->typical_calls);
	double growth = entries / (usual_entries * visit.scale);
	bool is_recursive = sums->is_recursive || (!visit.depth && sums->entries);

	visit.sums = sums;
	if (is_recursive && growth >= 1.1 && now.cost <= RARE * growth * MAX(usual.cost, 1)) {
		struct difference *finding = begin(search, &visit, CAUSE_RECURSION, NO_OFFSET);

		finding->times = entries;
		finding->usual_times = usual_entries / MAX(sums->usual_calls, 1);
		tell(search, &visit, visit.more);
		return explained;
	}
	if (!is_recursive)
		visit.scale = entries / usual_entries;
	find_paths(search, &visit);
	find_loop(search, &visit);
	follow_calls(search, &visit);
	if (3 * visit.more.cost >= explained.cost)
		tell_rest(search, &visit, usual);
	amount_add(&explained, visit.more, -1);
	return explained;
}

static void search_code(struct search *search, double least)
{
	const struct segments *segments = search->segments;
	double scale = 1 / (double)segments->typical_calls;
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

	struct visit visit = { first, .more = now, .scale = scale };

	amount_add(&visit.more, usual, -1);
	search->least = MAX(least, visit.more.cost / SMALL_SHARE);
	if (visit.more.cost >= search->least)
		search_function(search, visit, now, usual);
}

/* Linux names the entries of exceptions alike. */
static bool is_fault(const struct node *node)
{
	static const char prefix[] = "asm_exc_";
	const struct function *handler = node->site->callee;

	return handler &&
	       strncmp(function_linkage_name(handler), prefix, sizeof(prefix) - 1) == 0 &&
	       function_role(handler) != ROLE_NMI;
}

static enum cause_kind kind_of_absence(const struct node *node)
{
	static const enum cause_kind kinds[SITE_KIND_COUNT] = {
		[SITE_WAIT] = CAUSE_WAIT,
		[SITE_SYSCALL] = CAUSE_SYSCALL,
		[SITE_UNTRACED] = CAUSE_UNTRACED,
		[SITE_INTERRUPT] = CAUSE_INTERRUPT,
		[SITE_PREEMPTION] = CAUSE_PREEMPTION,
	};

	if (node->site->kind == SITE_INTERRUPT && node->site->callee &&
	    !image_is_kernel(node->site->callee->image))
		return CAUSE_SIGNAL;
	return is_fault(node) ? CAUSE_FAULT : kinds[node->site->kind];
}

/* A site's stack starts in the outermost open call, which may be that of another function. */
static void take_stack(struct search *search, const struct site *site)
{
	struct difference *finding = &search->finding;
	struct cause_place *place = finding->stack + MOST_FINDING_FRAMES;

	do
		*--place = place_of(site);
	while (site->caller && site->function != search->function && place > finding->stack &&
	       (site = sites_get(search->segments->sites, site->caller)));
	finding->depth = (size_t)(finding->stack + MOST_FINDING_FRAMES - place);
	finding->subject = finding->depth - 1;
	memmove(finding->stack, place, finding->depth * sizeof(*place));
}

static void tell_absence(struct search *search, const struct node *node, enum cause_kind kind,
			 double excess)
{
	search->finding = (struct difference){
		kind,
		excess,
		.handler = kind == CAUSE_PREEMPTION ? NULL : node->site->callee,
		.calls_that_do = calls_through(search, node),
		.times = node->now.count,
		.usual_times = node->usual.count / (double)search->segments->typical_calls,
	};
	take_stack(search, node->site);
	search->sink->take(search->sink, &search->finding);
}

/* Interrupts fall anywhere, so they count as one. Many at one instruction are rather its faults. */
static void search_absences(struct search *search, enum site_kind kind)
{
	const struct segments *segments = search->segments;
	double scale = 1 / (double)segments->typical_calls, stops = 0;
	double rest = -segments->usual_total[kind].cost * scale;
	const struct node *heaviest = NULL;

	vector_for_each(each, &segments->reached) {
		if ((*each)->site->kind != kind)
			continue;
		rest += (*each)->now.cost;
		stops += (*each)->now.count;
	}
	vector_for_each(each, &segments->reached) {
		struct node *node = *each;

		if (node->site->kind != kind)
			continue;
		node->more.cost = MIN(node->now.cost - node->usual.cost * scale, rest);
		if (node->more.cost >= search->least && (kind < SITE_INTERRUPT || is_fault(node))) {
			tell_absence(search, node, kind_of_absence(node), node->more.cost);
			rest -= node->more.cost;
		} else if (!heaviest || node->more.cost > heaviest->more.cost) {
			heaviest = node;
		}
	}
	if (!heaviest || rest < search->least)
		return;

	bool repeats = kind >= SITE_INTERRUPT && !heaviest->site->callee &&
		       heaviest->now.count >= RARE && 2 * heaviest->now.count > stops;

	tell_absence(search, heaviest, repeats ? CAUSE_FAULT : kind_of_absence(heaviest), rest);
}

void findings_tell(struct segments *segments, const struct function *function, double excess,
		   double least, struct finding_sink *sink)
{
	struct search search = { segments, sink, function };

	search_code(&search, least);
	search.least = MAX(least, excess / SMALL_SHARE);
	for (enum site_kind kind = SITE_WAIT; kind < SITE_KIND_COUNT; kind++)
		search_absences(&search, kind);
}
