/*
 * Ends the program when an allocation fails, wherever that is. Told that there is no memory, libelf
 * and libdw pass it off as a file without symbols, the demangler as a plain name, and capstone
 * crashes. So the program puts these functions in front of the C library's, for all to use.
 */
#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>

#include "cmd/emergency.h"

/* Only a damaged size asks for this much at once. The refusal is left to whoever believed it. */
#define ABSURD_SIZE BIT(36)

static void *look_up(void *_Atomic *known, const char *name)
{
	if (unlikely(!*known))
		*known = dlsym(RTLD_NEXT, name);
	return *known;
}

/* The function that this one stands in front of. */
#define NEXT(function)                                              \
	({                                                          \
		static void *_Atomic known;                         \
		(__typeof__(function) *)look_up(&known, #function); \
	})

static void *checked(void *memory, size_t count, size_t size)
{
	if (unlikely(!memory) && count && size && count < ABSURD_SIZE / size)
		emergency_exit_if_exhausted(ENOMEM);
	return memory;
}

void *malloc(size_t size)
{
	return checked(NEXT(malloc)(size), 1, size);
}

void *calloc(size_t nmemb, size_t size)
{
	return checked(NEXT(calloc)(nmemb, size), nmemb, size);
}

void *realloc(void *ptr, size_t size)
{
	return checked(NEXT(realloc)(ptr, size), 1, size);
}

void *aligned_alloc(size_t alignment, size_t size)
{
	return checked(NEXT(aligned_alloc)(alignment, size), 1, size);
}
