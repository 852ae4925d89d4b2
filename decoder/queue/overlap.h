/* How an AUX buffer joins the one before: after its padding, or with trace that both hold. */
#pragma once

#include "base/cursor.h"

/* The recorder pads a buffer to a multiple of eight bytes, with zeros. */
enum { AUX_MAX_PADDING = 7 };

/*
 * Whether the buffer at `next_offset` in the stream goes on from one of `*size` bytes at `offset`.
 * If so, the padding is taken off the size: only that offset tells how much there is.
 */
static inline bool aux_buffer_is_continued(uint64_t offset, size_t *size, uint64_t next_offset)
{
	uint64_t padding = offset + *size - next_offset;

	if (padding > MIN(*size, AUX_MAX_PADDING))
		return false;
	*size -= padding;
	return true;
}

/* Of two snapshots of one ring buffer. */
struct overlap {
	size_t padding; /* at the end of the earlier snapshot, which is not trace */
	size_t shared;	/* the later one goes on from the earlier after so many bytes */
};

/* False if the later snapshot cannot be shown to continue the earlier: there is a hole. */
bool overlap_find(struct bytes earlier, struct bytes later, struct overlap *overlap);
