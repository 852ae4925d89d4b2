/* The counts of a quality that its summary, its problems and its JSON all go through. */
#pragma once

#include "decoder/format/quality/problems.h"

struct quality_count {
	const char *key;	 /* in JSON; NULL ends a table */
	size_t offset;		 /* in struct quality */
	const char *noun, *fate; /* "3 records lost" */
	const char *warning;	 /* follows those words; NULL if the summary is enough */
	enum problem_kind kind;	 /* of the warning */
};

/* What was lost, skipped or repaired among the recorded samples. */
extern const struct quality_count sample_counts[];
/* What it took to keep the call stacks of a trace right. Those that leave a doubt have a fate. */
extern const struct quality_count stack_repair_counts[];

static inline uint64_t quality_count_of(const struct quality *quality,
					const struct quality_count *count)
{
	return *(const uint64_t *)(const void *)((const char *)quality + count->offset);
}

bool quality_has_sample_counts(const struct quality *quality);
