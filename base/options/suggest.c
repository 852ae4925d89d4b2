#include "base/options/suggest.h"

#include <string.h>

enum { LONGEST_WORD = 40 };

/* The fewest insertions, removals, changes and swaps of neighbours that turn `a` into `b`. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
	size_t cost[LONGEST_WORD + 1][LONGEST_WORD + 1];

	for (size_t i = 0; i <= a_length; i++) {
		for (size_t j = 0; j <= b_length; j++) {
			if (!i || !j) {
				cost[i][j] = i + j;
				continue;
			}

			size_t best = MIN(cost[i - 1][j], cost[i][j - 1]) + 1;

			best = MIN(best, cost[i - 1][j - 1] + (a[i - 1] != b[j - 1]));
			if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
				best = MIN(best, cost[i - 2][j - 2] + 1);
			cost[i][j] = best;
		}
	}
	return cost[a_length][b_length];
}

struct suggestion suggestion_for(const char *word, size_t length)
{
	return (struct suggestion){ word, length, .distance_to_beat = length < 6 ? 2 : 3 };
}

void suggestion_consider(struct suggestion *suggestion, const char *name)
{
	size_t length = strlen(name);

	if (length > LONGEST_WORD || suggestion->length > LONGEST_WORD)
		return;

	bool abbreviates =
		suggestion->length > 1 && strncmp(name, suggestion->word, suggestion->length) == 0;
	size_t distance =
		abbreviates ? 1 : edit_distance(suggestion->word, suggestion->length, name, length);

	if (distance < suggestion->distance_to_beat) {
		suggestion->best = name;
		suggestion->distance_to_beat = distance;
	}
}
