/* The call tree of one call beside that of another. It points into the session. */
#pragma once

#include "decoder/analysis/latency/call.h"
#include "decoder/analysis/timeline/timeline.h"

/* What the time of a call went to. */
enum part_kind { PART_OF_SELF, PART_OF_CALLEE, PART_UNTRACED, PART_OFF_CPU };

enum { SLOW_SIDE, TYPICAL_SIDE, SIDES };

struct explanation_node {
	enum part_kind kind;		 /* never PART_OF_SELF */
	const struct function *function; /* NULL for other kinds, and where no binary is known */
	enum frame_link link;
	uint32_t depth;
	uint32_t end; /* the index after its last descendant */
	/* With all below it. Only `duration`, `off_cpu` and `instructions` are set. */
	struct measured_call totals[SIDES];
	uint64_t calls[SIDES];
};

struct explanation {
	struct measured_call calls[SIDES];
	/* In preorder. Siblings come as the slow call first entered them, and then the others. */
	VECTOR(struct explanation_node) nodes;
};

/*
 * Replays the trace as far as the `calls`, which the caller has set. They must be of `function`,
 * and come from a timeline of the same query. Call explanation_deinit() even after a failure.
 */
bool explanation_find(struct explanation *explanation, struct query *query,
		      const struct function *function, bool inlines, struct error *err);
void explanation_deinit(struct explanation *explanation);
