/*
 * The code that a function's calls ran, as a graph, with what one call spent in each node beside
 * what the typical calls did. It borrows the sites and the examples.
 *
 * A *segment* is the straight code that ends with one branch. Each other site is a node by itself.
 */
#pragma once

#include "decoder/analysis/latency/examples.h"

/* `cost` is in the measure of the examples. */
struct amount {
	double count, cost, instructions;
};

struct node;

/* What the nodes of one function share. */
struct node_function {
	double entries, usual_entries;
	double usual_cost;    /* of all its nodes */
	uint32_t usual_calls; /* how many typical calls ran it */
	bool is_recursive;
	struct node *first, *last;	   /* all between them are its nodes too */
	struct node *latest, *latest_jump; /* of its segments, and of those that jump indirectly */
};

/* One way out of a segment. */
struct node_exit {
	uint32_t site; /* NO_SITE if no call has gone this way */
	uint32_t usual_calls;
	double count, usual_count;
	struct node *to; /* NULL unless it is known to lead on within the function */
};

struct node {
	const struct site *site; /* for a segment, its branch */
	uint32_t number;	 /* of that site */
	struct node_function *function;
	struct amount now, usual; /* the second is a sum over the typical calls */
	uint32_t usual_calls;	  /* how many of them came here */
	struct node *segment;	  /* itself, that which a call ends, or NULL */

	/* Only of a segment. */
	uint64_t start;
	uint8_t exit;		   /* enum block_exit */
	struct node_exit exits[2]; /* by whether the branch is taken */
	/* The segment and its exit by which the call first came here, or NULL. */
	struct node *from;
	const struct node_exit *arrival;

	/* The rest is set by the search for findings. */
	struct amount more; /* than usual */
	struct node *root; /* the first node of its rare path, which sums that up in the next two */
	struct node *heaviest;
	struct amount more_in_all;
};

DEFINE_U64_MAP(node_functions, struct node_function);

struct segments {
	const struct sites *sites;
	const struct examples *examples;
	size_t typical_calls;
	struct amount usual_total[SITE_KIND_COUNT];
	VECTOR(struct node *) reached; /* by the one call, in the order in which it came there */

	/* The rest is private. */
	struct node_functions functions;
	VECTOR(struct node) nodes;
	VECTOR(struct node *) by_site;
};

/* False if memory ran out. Call segments_deinit() even then. */
bool segments_init(struct segments *segments, const struct sites *sites,
		   const struct examples *examples);
void segments_deinit(struct segments *segments);

/* These take examples. The second replaces the one call. */
void segments_add_typical(struct segments *segments, const struct example *example);
void segments_set_call(struct segments *segments, const struct example *example);

/* Visits the `reached` nodes that are a function's segments or calls. */
#define segments_for_each_in(each, segments, wanted) \
	vector_for_each(each, &(segments)->reached)  \
		if ((*each)->site->function == (wanted) && (*each)->site->kind <= SITE_CALL)

/* From a sum over the typical calls to their mean. */
static inline double segments_per_call(const struct segments *segments)
{
	return 1 / (double)segments->typical_calls;
}

/* NULL if none of its code ran. */
static inline struct node_function *segments_function(const struct segments *segments,
						      const struct function *function)
{
	return node_functions_find(&segments->functions, (uintptr_t)function);
}

static inline bool node_is_segment(const struct node *node)
{
	return node->segment == node;
}

static inline struct amount amount_times(struct amount amount, double times)
{
	return (struct amount){ amount.count * times, amount.cost * times,
				amount.instructions * times };
}

static inline void amount_add(struct amount *sum, struct amount more, double times)
{
	sum->count += more.count * times;
	sum->cost += more.cost * times;
	sum->instructions += more.instructions * times;
}
