/*
 * For the files that implement findings.h. The search starts in the function itself, and follows
 * each call that ran as often as usual but cost more. In each function it sorts the code into what
 * typical calls do not run, what they run less often, and the rest.
 */
#pragma once

#include "decoder/analysis/latency/findings.h"

enum { RARE = 4 }; /* what one in so many does, or fewer */

struct cause_search {
	struct segments *segments;
	struct finding_sink *sink;
	const struct function *function;
	double least;		     /* excess of a finding that is told */
	struct call_finding finding; /* its stack has the calls that lead to the function at hand */
};

/* One function that the search has come to. */
struct function_visit {
	const struct function *function;
	const struct node_function *sums;
	struct amount now, usual; /* of the calls that lead here */
	struct amount more;	  /* than in a typical call, and not yet explained */
	double scale;	/* from the sums of the typical calls to what this one should have */
	double foreign; /* at most so much of its nodes' excess came by other stacks */
	size_t depth;	/* of the stack on arrival */
};

static inline struct cause_place place_of(const struct site *site)
{
	return (struct cause_place){ site->function, site->offset };
}

/* How many of all calls came to a node, or at least left it by one exit. */
static inline uint64_t calls_through(const struct segments *segments, const struct node *node)
{
	if (!node_is_segment(node))
		return examples_calls_at(segments->examples, node->number);
	return MAX(examples_calls_at(segments->examples, node->exits[0].site),
		   examples_calls_at(segments->examples, node->exits[1].site));
}

/* findings.c */

/* Starts a finding that lies in the function at hand. */
struct call_finding *search_begin(struct cause_search *search, const struct function_visit *visit,
				  enum cause_kind kind, uint64_t offset);
/* Ends it, as what explains `more` of the visit's excess. */
void search_tell(struct cause_search *search, struct function_visit *visit, struct amount more);
/* Whether the search can go on into the callee of a node at this depth. */
bool search_can_follow(const struct cause_search *search, const struct node *node, size_t depth);
/*
 * Sites have no context, so a callee's also hold what it ran for other callers. This is how much
 * that is beyond `scale` times the usual. Only what is more than that is sure to lie under this
 * call.
 */
double search_cost_for_others(const struct cause_search *search, const struct node *call,
			      double scale);

/* findings_paths.c */

bool node_is_rare(const struct node *node);
/* A call that costs far more here than in the typical calls that make it, however few those are. */
bool node_is_far_dearer(const struct node *node);
/* Code that typical calls do not run. It also sets `more` of the function's nodes, for the rest. */
void search_paths(struct cause_search *search, struct function_visit *visit);

/* findings_loops.c */

/* It ran more often, and that fits what it cost. */
bool node_has_grown(const struct node *node, const struct function_visit *visit);
/* Code that typical calls run less often. */
void search_loops(struct cause_search *search, struct function_visit *visit);

/* findings_absences.c */

/* The time in which the thread ran nothing of its own. `kind` is SITE_WAIT or a later one. */
void search_absences(struct cause_search *search, enum site_kind kind);
