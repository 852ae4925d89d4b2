/* Two snapshots of one ring buffer can hold the same trace. This finds where the new part starts.
 */
#pragma once

#include "base/cursor.h"

/* The recorder pads a buffer to a multiple of eight bytes, with zeros. */
enum { AUX_MAX_PADDING = 7 };

struct overlap {
	size_t padding; /* at the end of the earlier snapshot, which is not trace */
	size_t shared;	/* the later one goes on from the earlier after so many bytes */
};

/* False if the later snapshot cannot be shown to continue the earlier: there is a hole. */
bool overlap_find(struct bytes earlier, struct bytes later, struct overlap *overlap);
