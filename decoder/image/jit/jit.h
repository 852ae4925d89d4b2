/*
 * Code that a program compiled as it ran, straight from its jitdump.
 *
 * The dump is one image of kind IMAGE_JITDUMP, named by the map of jit-PID.dump that announces it.
 * Each load is a map of a part of that image, which replaces what it overlaps from its time on.
 */
#pragma once

#include "decoder/image/image.h"

struct jit_load {
	uint64_t time;
	uint64_t address, size;
	uint64_t offset; /* the map's pgoff */
};

struct jit_loads {
	const struct jit_load *items; /* in the order of the file; moved code is loaded again */
	size_t count;
	uint32_t pid;	    /* as the program saw it */
	bool times_are_tsc; /* else they are nanoseconds, normally of CLOCK_MONOTONIC */
	size_t unread_size; /* of a tail that is cut short or damaged */
};

/* Never NULL: there are no loads if the dump was not found. Any thread may call this. */
const struct jit_loads *image_jit_loads(struct image *image);
