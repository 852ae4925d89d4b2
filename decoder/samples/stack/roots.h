/* Where stacks begin. A stack that reaches such a place lacks nothing of the program's own. */
#pragma once

#include "decoder/image/image.h"

/* Whether the offset lies in main() or in the C library's code that starts a thread, by name. */
bool is_start_of_thread(struct image *image, uint64_t offset);
