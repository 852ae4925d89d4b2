/* "Did you mean ...?": finds the known name that is nearest to a word, if any is near. */
#pragma once

#include "base/compiler.h"

struct suggestion {
	const char *word;
	size_t length;
	const char *best; /* NULL while nothing is near enough */
	size_t distance_to_beat;
};

struct suggestion suggestion_for(const char *word, size_t length);
void suggestion_consider(struct suggestion *suggestion, const char *name);
