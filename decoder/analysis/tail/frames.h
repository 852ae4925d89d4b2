/* From the stack that a thread stopped with to the frames that are shown, with recursion folded. */
#pragma once

#include "decoder/analysis/tail/stops.h"
#include "decoder/analysis/tail/tail.h"

/* Where in its function the frame with this index stands. */
struct end_frame end_frame_of(const struct thread_stop *stop, size_t index);
/* `shows_root` lists the hole under the outermost frame. False if memory ran out. */
bool thread_end_add_frames(struct thread_end *end, const struct thread_stop *stop, bool shows_root);
