/* Release by scope, so that an early return needs no ladder of labels. */
#pragma once

#include <stdlib.h>
#include <unistd.h>

/* Calls `function` with the variable's address when it goes out of scope. */
#define AUTO(function) __attribute__((cleanup(function)))
#define AUTO_FREE AUTO(cleanup_free)
#define AUTO_CLOSE AUTO(cleanup_close)

/* Takes a pointer out of a variable, so that its cleanup has nothing left to release. */
#define TAKE(variable)                                    \
	({                                                \
		__typeof__(variable) taken_ = (variable); \
		(variable) = NULL;                        \
		taken_;                                   \
	})

static inline void cleanup_free(void *pointer_variable)
{
	free(*(void **)pointer_variable);
}

static inline void cleanup_close(const int *fd)
{
	if (*fd >= 0)
		close(*fd);
}
