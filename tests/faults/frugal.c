/*
 * Vectors and arenas allocate ahead, so on a small recording most of their callers would never see
 * a failure. The linker puts these in front of them, so that each call needs an allocation.
 */
#include <stdarg.h>
#include <stdio.h>

#include "base/arena.h"
#include "base/vector.h"

#define WRAPPED(function) __typeof__(function) __wrap_##function, __real_##function

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
WRAPPED(vector_grown);
WRAPPED(arena_alloc);
WRAPPED(arena_copy);
WRAPPED(arena_strdup);
WRAPPED(arena_strndup);
WRAPPED(arena_printf);

void *__wrap_vector_grown(void *items, size_t *capacity, size_t count, size_t extra,
			  size_t item_size)
{
	enum { SMALL_SIZE = 4096 };
	void *grown = __real_vector_grown(items, capacity, count, extra, item_size);

	if (count * item_size < SMALL_SIZE)
		*capacity = MIN(*capacity, count + extra);
	return grown;
}

static bool can_allocate(void)
{
	void *volatile memory = malloc(1);
	bool can = memory;

	free(memory);
	return can;
}

void *__wrap_arena_alloc(struct arena *arena, size_t count, size_t item_size)
{
	return can_allocate() ? __real_arena_alloc(arena, count, item_size) : NULL;
}

void *__wrap_arena_copy(struct arena *arena, const void *data, size_t size)
{
	return can_allocate() ? __real_arena_copy(arena, data, size) : NULL;
}

char *__wrap_arena_strdup(struct arena *arena, const char *string)
{
	return can_allocate() ? __real_arena_strdup(arena, string) : NULL;
}

char *__wrap_arena_strndup(struct arena *arena, const char *string, size_t length)
{
	return can_allocate() ? __real_arena_strndup(arena, string, length) : NULL;
}

char *__wrap_arena_printf(struct arena *arena, const char *format, ...)
{
	char text[1 << 14];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	return __wrap_arena_strdup(arena, text);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
