/* The answer of each analysis as text, which holds no pointer and so can be compared. */
#pragma once

#include "base/text.h"
#include "decoder/query/query.h"

struct analysis {
	const char *name;
	/* `text` is NULL if the answer is only to be worked out. */
	bool (*answer)(struct query *query, struct text *text, struct error *err);
	const struct analysis *serial; /* if not NULL, it gives the answer to expect */
};

/* The last is zeroed. */
extern const struct analysis analyses[];

/* False if the hook cancels it. Any other error is the answer. */
bool ask(struct session *session, const struct analysis *analysis, const struct time_filter *times,
	 struct progress_hook progress, struct text *text);
