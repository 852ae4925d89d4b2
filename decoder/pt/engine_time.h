/*
 * The fast path runs past timing packets. Afterwards they are replayed in order, each as things
 * stood at its snapshot, with the effect that they would have had on the walker.
 */
#pragma once

#include "decoder/pt/decode_slot.h"

/*
 * The first of the timing packets ahead that may take the clock to the deadline, or else their
 * number. The host may change the view there, so that one cannot be left for later.
 */
size_t engine_time_first_urgent(const struct decode_slot *slot);

/*
 * Replays the timing packets before the token `next`. They are marked in the path, or, if the slot
 * writes none, their time goes straight to its counts. Then the biases are not known, so a gap for
 * a jump of the clock has no valid address.
 */
void engine_time_catch_up(struct decode_slot *slot, size_t next);
