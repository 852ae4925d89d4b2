/* Rare paths: where a slow call leaves the usual one, and what it enters there. */
#include "decoder/analysis/latency/findings_parts.h"
#include "decoder/image/dwarf/source.h"

static bool is_rare(uint32_t usual_calls, const struct node_function *function)
{
	return !usual_calls || usual_calls * RARE < function->usual_calls;
}

static bool is_in_rare_loop(const struct node *node)
{
	return node_is_segment(node) && node->now.count >= RARE &&
	       is_rare(node->usual_calls, node->function);
}

/* The first segment of a loop starts with what leads up to that, which runs only once. */
static uint64_t start_of(const struct node *node)
{
	return node_is_segment(node) && !is_in_rare_loop(node) ? node->start : node->site->offset;
}

/* Rare code that runs into usual code with no branch between is a part of the same segment. */
bool node_is_rare(const struct node *node)
{
	return is_rare(node->usual_calls, node->function) ||
	       (node->from && is_rare(node->arrival->usual_calls, node->function) &&
		node->now.instructions * node->usual.count >
			node->usual.instructions * node->now.count &&
		node->now.count * node->usual_calls < 2 * node->usual.count);
}

bool node_is_far_dearer(const struct node *node)
{
	return node->site->kind == SITE_CALL && node->usual.count > 0 &&
	       node->now.cost * node->usual.count > RARE * node->usual.cost * node->now.count &&
	       node->now.instructions * node->usual.count >
		       2 * node->usual.instructions * node->now.count;
}

static bool is_on_rare_path(const struct node *node)
{
	return node_is_rare(node) && !node_is_far_dearer(node);
}

/* Whether at most so many of all calls leave the segment before `node` as this one did. */
static bool few_branch_to(const struct segments *segments, const struct node *node, uint64_t most)
{
	if (node->from->exit == EXIT_INDIRECT_JUMP)
		return calls_through(segments, node) <= most;
	return node->from->exit == EXIT_CONDITIONAL &&
	       examples_calls_at(segments->examples, node->arrival->site) <= most;
}

/* The first branch on the way to a node after which hardly more calls are left than come to it. */
static const struct node *find_branch(const struct segments *segments, const struct node *node)
{
	uint64_t most = 2 * calls_through(segments, node);
	const struct node *branch = NULL, *at = node->segment;

	/* A call through a pointer, or a tail call, is its own branch. */
	if (at && at != node && at->exit != EXIT_CALL && calls_through(segments, at) > most)
		return at;
	for (; at && at->from && node_is_rare(at); at = at->from)
		if (few_branch_to(segments, at, most) &&
		    (!node_is_rare(at->from) || calls_through(segments, at->from) > most))
			branch = at->from;
	return branch;
}

static void make_subject(struct cause_search *search, const struct node *node, size_t depth)
{
	const struct node *branch = find_branch(search->segments, node);
	struct call_finding *finding = &search->finding;

	finding->subject = depth;
	finding->subject_start = start_of(node);
	finding->branch = branch ? place_of(branch->site) : (struct cause_place){ 0 };
	finding->calls_that_do = calls_through(search->segments, node);
}

static bool are_near(double a, double b)
{
	return a <= 2 * b && b <= 2 * a;
}

/*
 * Calls that ran the same code must get the same cause. So instructions decide where times are
 * near, and within a loop, whose timing packets can fall on the same branch in every turn.
 */
static bool outweighs(const struct node *a, struct amount of_a, const struct node *b,
		      struct amount of_b)
{
	if (are_near(of_a.cost, of_b.cost) ||
	    (is_in_rare_loop(a) && is_in_rare_loop(b) && are_near(of_a.count, of_b.count)))
		return of_a.instructions > of_b.instructions;
	return of_a.cost > of_b.cost;
}

static const struct node *heaviest_in(const struct cause_search *search,
				      const struct function *function)
{
	const struct node *heaviest = NULL;

	segments_for_each_in(each, search->segments, function)
		if (!heaviest || outweighs(*each, (*each)->now, heaviest, heaviest->now))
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

/* A compiler may copy a branch or a call, and give rare values a copy of their own. */
static const struct node *usual_copy_of(const struct node *node)
{
	for (const struct node *copy = node->function->first; copy <= node->function->last; copy++)
		if (copy->site->kind <= SITE_CALL && copy->site->callee == node->site->callee &&
		    !node_is_rare(copy) && is_same_line(copy->site, node->site))
			return copy;
	return NULL;
}

/* A call that is made in place of its usual copy is no rare one, and is compared with that. */
static void adopt_usual_copies(const struct cause_search *search,
			       const struct function_visit *visit)
{
	segments_for_each_in(each, search->segments, visit->function) {
		struct node *node = *each;

		if (node->site->kind != SITE_CALL || node->now.cost < search->least ||
		    node->now.count >= RARE || !node_is_rare(node))
			continue;

		const struct node *copy = usual_copy_of(node);

		if (copy && copy->now.count == 0) {
			amount_add(&node->usual, copy->usual, 1);
			node->usual_calls += copy->usual_calls;
		}
	}
}

/* If the first turn of a loop is a copy, only slow calls run the loop itself. */
static bool tell_of_copied_loop(struct cause_search *search, struct function_visit *visit,
				const struct node *node, struct amount more)
{
	const struct node *copy = node->now.count >= RARE ? usual_copy_of(node) : NULL;

	if (!copy)
		return false;

	struct call_finding *finding = search_begin(search, visit, CAUSE_LOOP, node->site->offset);

	finding->times = node->now.count + copy->now.count;
	finding->usual_times = copy->usual.count / visit->sums->usual_calls;
	search_tell(search, visit, more);
	return true;
}

/* Follows most of a rare path's cost down. Where yet fewer calls go, that is the cause instead. */
static void tell_path(struct cause_search *search, struct function_visit *visit,
		      const struct node *node, struct amount more)
{
	struct call_finding *finding = search_begin(search, visit, CAUSE_PATH, node->site->offset);
	double foreign = visit->foreign;

	make_subject(search, node, visit->depth);
	while (node->site->kind == SITE_CALL) {
		const struct function *callee = node->site->callee;
		bool can_go_on = search_can_follow(search, node, finding->depth - 1);

		foreign += search_cost_for_others(search, node, 0);
		node = can_go_on ? heaviest_in(search, callee) : NULL;
		/* A part of a function is no callee to the user. But parts can form a cycle. */
		if (node && finding->subject == finding->depth - 1 &&
		    function_part_suffix(callee) &&
		    !function_part_suffix(finding->stack[finding->subject].function)) {
			finding->stack[finding->subject] = place_of(node->site);
			finding->subject_start = start_of(node);
			continue;
		}
		finding->stack[finding->depth++] = (struct cause_place){ callee, NO_OFFSET };
		if (!node || 2 * (node->now.cost - foreign) < more.cost)
			break;
		finding->stack[finding->depth - 1].offset = node->site->offset;
		if (calls_through(search->segments, node) * RARE <= finding->calls_that_do)
			make_subject(search, node, finding->depth - 1);
	}
	search_tell(search, visit, more);
}

/* Sums up each path in its first node. Returns what they all come to, less the code they avoid. */
static double sum_up_paths(struct cause_search *search, const struct function_visit *visit)
{
	double total = -visit->sums->usual_cost * visit->scale;

	segments_for_each_in(each, search->segments, visit->function) {
		struct node *node = *each;
		struct node *before = node_is_segment(node) ? node->from : node->segment;

		node->more = node->now;
		amount_add(&node->more, node->usual, -visit->scale);
		node->more_in_all = (struct amount){ 0 };
		node->heaviest = node;
		node->root = before && is_on_rare_path(before) ? before->root : node;
		total += node->usual.cost * visit->scale;
		if (!is_on_rare_path(node))
			continue;
		total += node->more.cost;
		amount_add(&node->root->more_in_all, node->more, 1);
		if (outweighs(node, node->more, node->root->heaviest, node->root->heaviest->more))
			node->root->heaviest = node;
	}
	return total;
}

void search_paths(struct cause_search *search, struct function_visit *visit)
{
	adopt_usual_copies(search, visit);

	double total = sum_up_paths(search, visit);

	segments_for_each_in(each, search->segments, visit->function) {
		struct amount more = (*each)->more_in_all;

		more.cost = MIN(more.cost, total) - visit->foreign;
		if (more.cost >= search->least &&
		    !tell_of_copied_loop(search, visit, (*each)->heaviest, more))
			tell_path(search, visit, (*each)->heaviest, more);
	}
}
