/*
 * The block that a timing packet charges (see charge.h) may lie some calls away from the packet's
 * mark, where the stack is another. This is for the readers of a path that keep stacks.
 */
#pragma once

#include "decoder/pt/charge.h"

/*
 * Lets each interval pass just before the step that is charged with it, in a MARK_TIME of its own
 * there. Where another kind of mark comes between, it stays. For CHARGE_FUNCTIONS, any step in
 * the function will do, and the path may be thinned. Sets the path's `failed` if memory runs out.
 */
void path_place_charges(struct path *path, const struct block_graph *graph,
			enum charge_detail detail);
