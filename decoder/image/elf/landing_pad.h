/* Where exceptions are caught. Any thread may ask. */
#pragma once

#include "decoder/image/image.h"

/*
 * The offset at which a function goes on when an exception comes out of its call at `offset`, or 0
 * if the exception passes it by. False if the binary does not tell.
 */
bool image_landing_pad(struct image *image, uint64_t offset, uint64_t *pad);
