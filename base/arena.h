/*
 * Many small allocations that end together. A zeroed arena is ready for use. What it hands out
 * never moves, and is NULL when memory runs out. One thread at a time.
 */
#pragma once

#include "base/compiler.h"

struct arena {
	struct arena_block *newest;
	size_t used; /* of the newest block */
};

/* Zeroed, and aligned for any type. */
void *arena_alloc(struct arena *arena, size_t count, size_t item_size);
#define ARENA_NEW(arena, type) ((type *)arena_alloc(arena, 1, sizeof(type)))

void *arena_copy(struct arena *arena, const void *data, size_t size);
char *arena_strdup(struct arena *arena, const char *string);
/* At most `length` bytes of `string`, and a terminator. */
char *arena_strndup(struct arena *arena, const char *string, size_t length);
char *arena_printf(struct arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);

/* Ends all allocations, and keeps one block for the next ones. */
void arena_reset(struct arena *arena);
void arena_deinit(struct arena *arena);
