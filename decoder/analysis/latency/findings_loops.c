/* Code that a slow call ran more often than usual, and the branch that is the reason. */
#include "decoder/analysis/latency/findings_parts.h"

/* How many times as often as usual a node ran. */
static double node_growth(const struct node *node, const struct function_visit *visit)
{
	return node->now.count / (node->usual.count * visit->scale);
}

bool node_has_grown(const struct node *node, const struct function_visit *visit)
{
	if (node_is_rare(node) || node->more.count < 0.5 || node_growth(node, visit) < 1.05)
		return false;
	return node_growth(node, visit) >= 2 ||
	       node->now.cost <= 2 * node_growth(node, visit) * node->usual.cost * visit->scale;
}

/* How much the odds of a conditional branch have changed in favour of an exit that has grown. */
static double change_of_odds(const struct node *segment, const struct function_visit *visit,
			     unsigned taken)
{
	const struct node_exit *grown = &segment->exits[taken], *other = &segment->exits[!taken];
	double usual = grown->usual_count * visit->scale;

	if (grown->count < usual + 0.5 || other->count + other->usual_count == 0)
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
		    const struct function_visit *visit)
{
	double change = change_of_odds(segment, visit, taken),
	       wanted = node_growth(heaviest, visit);
	double more =
		segment->exits[taken].count - segment->exits[taken].usual_count * visit->scale;
	double fit = (MIN(change, wanted) - 1) / (wanted - 1);

	if (fit < 0.1)
		return 0;
	/* Of two loops that both grew, it is the one that holds the cost, or turns as often. */
	return fit + (segment == heaviest->segment) +
	       MIN(more, heaviest->more.count) / MAX(more, heaviest->more.count) / 2;
}

static const struct node *find_changed_branch(const struct cause_search *search,
					      const struct function_visit *visit,
					      const struct node *heaviest, unsigned *way)
{
	const struct node *best = NULL;
	double best_score = 0;

	segments_for_each_in(each, search->segments, visit->function) {
		const struct node *node = *each;

		for (unsigned taken = 0; node->exit == EXIT_CONDITIONAL && taken < 2; taken++) {
			double score = node_is_rare(node) ? 0 : blame(node, taken, heaviest, visit);

			if (score > best_score) {
				best_score = score;
				best = node;
				*way = taken;
			}
		}
	}
	return best;
}

void search_loops(struct cause_search *search, struct function_visit *visit)
{
	const struct node *heaviest = NULL;
	struct amount sum = { 0 };
	double most = 0;

	segments_for_each_in(each, search->segments, visit->function) {
		const struct node *node = *each;
		struct amount more = node->more;

		if (!node_has_grown(node, visit))
			continue;
		/* The rest of such a call's excess lies in its callee. */
		if (node_is_far_dearer(node))
			more = amount_times(node->usual, node->more.count / node->usual.count);
		amount_add(&sum, more, 1);
		if (more.cost > most) {
			most = more.cost;
			heaviest = node;
		}
	}
	sum.cost -= visit->foreign;
	if (!heaviest || sum.cost < search->least)
		return;

	unsigned taken = 0;
	const struct node *branch = find_changed_branch(search, visit, heaviest, &taken);

	if (!branch)
		return;

	/* A loop's branch has itself run more often. */
	bool is_loop = node_has_grown(branch, visit);
	struct call_finding *finding = search_begin(
		search, visit, is_loop ? CAUSE_LOOP : CAUSE_BRANCH, branch->site->offset);

	finding->times = is_loop ? branch->now.count : branch->exits[taken].count;
	finding->usual_times = (is_loop ? branch->usual.count : branch->exits[taken].usual_count) /
			       visit->sums->usual_calls;
	search_tell(search, visit, sum);
}
