/* Warnings about the names of --symbols that are not in a result. */
#pragma once

#include "decoder/format/writer.h"
#include "decoder/query/query.h"

struct missing_names {
	const struct name_set *names;
	const char *file;
	const struct query *query; /* in place of `file`, a recording to look for near names in */
	bool (*is_used)(const void *context, size_t index); /* then the name is not missing */
	const void *context;
};

void warn_of_missing_names(struct writer *out, const struct missing_names *missing);

/* Of the query's names that have selected nothing, if another has. */
void warn_of_unused_names(struct writer *out, const struct query *query);
/* Of the rest, for a result that is empty. */
void warn_of_all_names(struct writer *out, const struct query *query);
