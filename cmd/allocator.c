/*
 * Ends the program when an allocation fails, wherever that is. The code below cmd/ would return an
 * error, but libdw and capstone crash on some failures of their own. So the program puts these
 * functions in front of the C library's, for all to use.
 */
#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>

#include "cmd/emergency.h"

/* Other libraries must find these. */
#pragma GCC visibility push(default)

/* Only a damaged size asks for this much at once. The refusal is left to whoever believed it. */
#define ABSURD_SIZE BIT(36)

/* OURS names a function here, and NEXT the one that it stands in front of. */
#ifdef WRAPPED_BY_LINKER
#define OURS(function) __wrap_##function
#define NEXT(function) __real_##function

__typeof__(malloc) OURS(malloc), NEXT(malloc);
__typeof__(calloc) OURS(calloc), NEXT(calloc);
__typeof__(realloc) OURS(realloc), NEXT(realloc);
__typeof__(aligned_alloc) OURS(aligned_alloc), NEXT(aligned_alloc);
#else
static void *look_up(void *_Atomic *known, const char *name)
{
	if (unlikely(!*known))
		*known = dlsym(RTLD_NEXT, name);
	return *known;
}

#define OURS(function) function
#define NEXT(function)                                              \
	({                                                          \
		static void *_Atomic known;                         \
		(__typeof__(function) *)look_up(&known, #function); \
	})
#endif

/* errno stays as it was: glibc can leave ENOMEM after a success, which would pass for a shortage.
 */
#define CHECKED(call, count, size)                                                            \
	({                                                                                    \
		int before = errno;                                                           \
		void *memory = call;                                                          \
		if (unlikely(!memory) && (count) && (size) && (count) < ABSURD_SIZE / (size)) \
			emergency_exit_out_of_memory();                                       \
		errno = before;                                                               \
		memory;                                                                       \
	})

void *OURS(malloc)(size_t size)
{
	return CHECKED(NEXT(malloc)(size), 1, size);
}

void *OURS(calloc)(size_t nmemb, size_t size)
{
	return CHECKED(NEXT(calloc)(nmemb, size), nmemb, size);
}

void *OURS(realloc)(void *ptr, size_t size)
{
	return CHECKED(NEXT(realloc)(ptr, size), 1, size);
}

void *OURS(aligned_alloc)(size_t alignment, size_t size)
{
	return CHECKED(NEXT(aligned_alloc)(alignment, size), 1, size);
}
