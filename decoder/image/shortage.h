/*
 * Notes that memory or file descriptors ran out while an image was read.
 *
 * A lookup of code, a name or a line cannot fail, and libelf and libdw mostly take a failed
 * allocation for something that the file lacks. But all of them leave ENOMEM in errno. So whatever
 * reads an image runs between shortage_watch() and shortage_end_watch(), and calls shortage_check()
 * before anything that sets errno anew. From then on no answer of any image of the store counts,
 * until image_store_recover() has dropped what was built since. Any thread may use these.
 */
#pragma once

#include <errno.h>
#include <stdbool.h>

struct shortage {
	_Atomic int error_number;	  /* ENOMEM, EMFILE or ENFILE, or 0 if there is none */
	void (*notify)(int error_number); /* or NULL */
};

/* Notes errno if it tells of a shortage. Whether there is one now, noted by any thread. */
bool shortage_check(struct shortage *shortage);

/* Returns what shortage_end_watch() needs as `outer`. Watches may nest. */
int shortage_watch(void);
/* As shortage_check(). */
bool shortage_end_watch(struct shortage *shortage, int outer);
