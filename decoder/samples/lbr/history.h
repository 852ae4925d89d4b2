/*
 * What one thread's samples have shown of its calls: its last chain, and who calls each function.
 * From that comes a guess at the callers that a later sample lacks. A zeroed history is empty.
 */
#pragma once

#include "base/map.h"
#include "decoder/image/symbols/function.h"
#include "decoder/samples/sample.h"

/* A call that has not returned. Its functions are NULL where they are not known. */
struct open_call {
	struct place site;
	uint64_t target;
	const struct function *caller;
	const struct function *running; /* what it led to, perhaps by way of tail calls */
	float risk;			/* the chance that it was a wrong guess when it was made */
	uint8_t origin;			/* enum frame_origin */
};

/* The innermost first. */
struct open_calls {
	VECTOR_OF(struct open_call);
};

struct caller_record {
	struct open_call latest;
	uint64_t sightings; /* samples with the function in their stack */
	uint64_t changes;   /* those that showed a new call site for it */
	uint64_t streak;    /* those since the last change */
	uint64_t last_seen; /* the number of the last sighting's sample */
	/* The sample in which it came back after a long absence, if none has recorded it since. */
	uint64_t returned;
	size_t outermost;  /* its last position in the last chain, if it is there */
	bool is_recursive; /* some chain had it within a cycle */
};

DEFINE_U64_MAP(caller_records, struct caller_record);

struct lbr_history {
	struct open_calls last;
	struct caller_records callers;
	uint64_t samples;	  /* so far */
	uint64_t changed_callers; /* how many of the records have changes */
};

/* These three are false if memory ran out. */

/* Notes a call that a sample has recorded. */
bool lbr_history_learn(struct lbr_history *history, const struct open_call *call);
/* Appends the last chain from its call `first` outwards, as frames of at best this origin. */
bool lbr_history_resume(struct lbr_history *history, size_t first, enum frame_origin origin,
			struct open_calls *chain);
/* Appends the likeliest callers of `function`, as far as there is no doubt which they would be. */
bool lbr_history_infer(struct lbr_history *history, const struct function *function,
		       struct open_calls *chain);

/* Call this once `last` is the chain of the sample at hand. */
void lbr_history_end_sample(struct lbr_history *history);
/* An estimate of the chance that a call of the sample at hand is not the true one. */
float lbr_history_risk(struct lbr_history *history, const struct open_call *call);

void lbr_history_deinit(struct lbr_history *history);
