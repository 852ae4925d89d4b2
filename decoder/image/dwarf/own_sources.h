/*
 * Which source files are the user's own, and not those of a standard library, a compiler or a
 * package that was installed. It goes by paths alone, since the files may be on another machine.
 * Once the folders have been added, any thread may ask. An answer takes some string searches, so
 * keep it if you need it for each instruction.
 */
#pragma once

#include "base/error.h"
#include "base/vector.h"
#include "decoder/image/image.h"

/* Zeroed, it has no folders: all is then the user's own that is not known to be another's. */
struct own_sources {
	VECTOR(char *) folders; /* each ends with a slash */
};

void own_sources_deinit(struct own_sources *own);
/*
 * Adds a list such as "/work/app,lib". A relative folder stands for that in the current one, and
 * for any of its name among the files that would be the user's own without a list.
 */
bool own_sources_add_list(struct own_sources *own, const char *list, struct error *err);

/* `file` is what the debug information of `image` has. NULL is nobody's own. */
bool source_is_own(const struct own_sources *own, const struct image *image, const char *file);
/* It is neither the kernel's nor in a folder of the system's libraries. */
bool image_may_be_own(const struct image *image);
/* Such as those in /usr/bin. Only debug information can tell whether one is the user's own. */
bool image_is_installed_program(const struct image *image);
