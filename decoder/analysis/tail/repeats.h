/* Finds loops among lines, and recursion among frames. */
#pragma once

#include "decoder/analysis/tail/tail.h"

/*
 * The run of at most `longest` items at the start of an array whose repeats cover the most of it.
 * Zero if none comes `fewest` times. `is_same` compares two items of `size` bytes.
 */
static ALWAYS_INLINE struct repeat find_repeat(const void *items, size_t count, size_t size,
					       bool (*is_same)(const void *, const void *),
					       size_t longest, size_t fewest)
{
	const char *bytes = items;
	struct repeat best = { 0 };

	for (size_t length = 1; length <= longest; length++) {
		size_t end = length;

		while (end < count && is_same(bytes + end * size, bytes + (end - length) * size))
			end++;

		size_t times = end / length;

		if (times >= fewest && times * length > (size_t)best.times * best.length)
			best = (struct repeat){ (uint32_t)length, (uint32_t)times };
		/* A multiple of the length could only take in a part of one more turn. */
		if (best.length && end + length >= count)
			break;
	}
	return best;
}
