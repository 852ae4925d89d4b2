/*
 * A cruise runs past timing packets. Afterwards they are replayed in order, each as things stood at
 * its milestone, with the effect that they would have had on the walker.
 */
#pragma once

#include "decoder/pt/engine_lane.h"

/*
 * The first of the timing packets ahead that may take the clock to the deadline, or else their
 * number. The host may change the view there, so that one cannot be left for later.
 */
size_t engine_time_first_urgent(const struct engine_lane *lane);

/*
 * Replays the timing packets before the token `next`. They are marked in the path, or, if the lane
 * writes none, their time goes straight to its counts. Then the biases are not known, so a gap for
 * a leap of the clock has no valid address.
 */
void engine_time_catch_up(struct engine_lane *lane, size_t next);
