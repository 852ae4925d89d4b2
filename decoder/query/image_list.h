/* The --images file of a bare PT stream: lines of "FILE OFFSET SIZE ADDRESS", in hexadecimal. */
#pragma once

#include "decoder/image/store.h"
#include "decoder/machine/machine.h"

/*
 * Maps each line's code into the space of pid -1; a later line wins where two overlap. Lines that
 * start with '#' are comments. An error gives the line, and leaves naming the list to the caller.
 */
bool image_list_apply(struct bytes text, struct image_store *images, struct machine *machine,
		      struct error *err);
