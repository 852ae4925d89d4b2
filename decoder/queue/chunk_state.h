/* All that passes from a chunk to the next one of its range. */
#pragma once

#include "decoder/queue/task_tracker.h"

struct chunk_state {
	struct walker_carry walker;
	struct attribution attribution;
};

bool chunk_state_equal(const struct chunk_state *a, const struct chunk_state *b);
/* Equal for equal states even in different processes, where the ids of blocks differ. */
uint64_t chunk_state_hash(const struct chunk_state *state, const struct block_graph *graph);
