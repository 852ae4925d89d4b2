/* Why one call took more than the typical ones: each difference that is large enough to matter. */
#pragma once

#include "decoder/analysis/latency/causes.h"
#include "decoder/analysis/latency/segments.h"

/* A longer stack loses its outer frames, or is followed no deeper. */
enum { MOST_FINDING_FRAMES = 64 };

struct call_finding {
	enum cause_kind kind;
	double excess;
	/* Calls, and then the place itself. */
	struct cause_place stack[MOST_FINDING_FRAMES];
	size_t depth;
	/* The rest is as in a cause. */
	size_t subject;		   /* in the stack. What follows it is only where the time went. */
	uint64_t subject_start;	   /* of the straight code that ends at that place */
	struct cause_place branch; /* in the subject's function, unless it is zeroed */
	const struct function *handler;
	uint64_t calls_that_do;
	double times, usual_times;
};

/* Embed it. */
struct finding_sink {
	void (*take)(struct finding_sink *sink, const struct call_finding *finding);
};

/* Tells of those in the segments' one call that come to `least` or more. */
void findings_tell(struct segments *segments, const struct function *function, double excess,
		   double least, struct finding_sink *sink);
