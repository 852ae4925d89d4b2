/* Call frame information for a stack unwinder: from .eh_frame, .debug_frame or a jitdump. */
#pragma once

#include <elfutils/libdw.h>

#include "decoder/image/image.h"

typedef bool frame_user(Dwarf_Frame *frame, void *context);

/*
 * Calls `use` with the rules that hold at `offset` and returns its result, or false if there are
 * none. Any thread may call this. libdw has no locks, so `use` runs under the image's: it must not
 * ask this image for frames or source lines, nor keep the frame or its Dwarf_Ops.
 */
bool image_with_frame(struct image *image, uint64_t offset, frame_user *use, void *context);
