/* The MD5 sums of source files that DWARF 5 may have. Any thread may ask. */
#pragma once

#include "decoder/image/image.h"

/* Whether a file with this very text was compiled into the image. False also if it has no sums. */
bool image_has_md5_of_source(struct image *image, struct bytes text);
