/*
 * A cruise runs past timing packets. Afterwards they are replayed in order, each as things stood at
 * its milestone, with the effect that they would have had on the walker.
 */
#pragma once

#include "decoder/pt/engine_lane.h"

/* Whether the lane's timing packets can be left for later: none can reach the deadline. */
bool engine_time_can_wait(const struct walker *walker);

/*
 * Replays the timing packets before the token `next`. They are marked in the path, or, if the lane
 * writes none, their time goes straight to its counts. Then the biases are not known, so a gap for
 * a leap of the clock has no valid address.
 */
void engine_time_catch_up(struct engine_lane *lane, size_t next);
