/* Sets libipt up for a bare PT stream and a list of images. A failure ends the program. */
#pragma once

#include <intel-pt.h>

struct pt_config raw_trace_config(const char *path);
/* The list has lines of `file offset size vaddr`. The sections go through libipt's cache. */
void raw_images_add(struct pt_image *image, const char *list_path);

/* Passes on a status of libipt's that is not an error. */
int libipt_check(int status, const char *subject);
