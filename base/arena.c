#include "base/arena.h"

#include <stdalign.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/poison.h"

enum { FIRST_BLOCK_SIZE = 1 << 10, LARGEST_BLOCK_SIZE = 1 << 20 };

struct arena_block {
	struct arena_block *older;
	size_t size;
	alignas(max_align_t) char data[];
};

static bool add_block(struct arena *arena, size_t at_least)
{
	size_t size =
		arena->newest ? MIN(2 * arena->newest->size, LARGEST_BLOCK_SIZE) : FIRST_BLOCK_SIZE;

	size = MAX(size, at_least);

	struct arena_block *block = malloc(sizeof(*block) + size);

	if (!block)
		return false;
	block->older = arena->newest;
	block->size = size;
	poison(block->data, size);
	*arena = (struct arena){ .newest = block };
	return true;
}

static void *take(struct arena *arena, size_t size, size_t alignment)
{
	size_t start = (arena->used + alignment - 1) & ~(alignment - 1);

	if (size > SIZE_MAX / 4)
		return NULL;
	if (!arena->newest || start + size > arena->newest->size) {
		if (!add_block(arena, size))
			return NULL;
		start = 0;
	}
	arena->used = start + size;
	unpoison(arena->newest->data + start, size);
	return arena->newest->data + start;
}

void *arena_alloc(struct arena *arena, size_t count, size_t item_size)
{
	size_t size;

	if (__builtin_mul_overflow(count, item_size, &size))
		return NULL;

	void *memory = take(arena, size, alignof(max_align_t));

	return memory ? memset(memory, 0, size) : NULL;
}

void *arena_copy(struct arena *arena, const void *data, size_t size)
{
	void *copy = take(arena, size, alignof(max_align_t));

	return copy && size ? memcpy(copy, data, size) : copy;
}

char *arena_strdup(struct arena *arena, const char *string)
{
	return arena_strndup(arena, string, strlen(string));
}

char *arena_strndup(struct arena *arena, const char *string, size_t length)
{
	length = strnlen(string, length);

	char *copy = take(arena, length + 1, 1);

	if (!copy)
		return NULL;
	memcpy(copy, string, length);
	copy[length] = '\0';
	return copy;
}

char *arena_printf(struct arena *arena, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	int length = vsnprintf(NULL, 0, format, args);
	va_end(args);

	char *string = length < 0 ? NULL : take(arena, (size_t)length + 1, 1);

	if (!string)
		return NULL;
	va_start(args, format);
	vsnprintf(string, (size_t)length + 1, format, args);
	va_end(args);
	return string;
}

static void free_blocks(struct arena_block *block)
{
	while (block) {
		struct arena_block *older = block->older;

		free(block);
		block = older;
	}
}

void arena_reset(struct arena *arena)
{
	if (!arena->newest)
		return;
	free_blocks(arena->newest->older);
	arena->newest->older = NULL;
	poison(arena->newest->data, arena->used);
	arena->used = 0;
}

void arena_deinit(struct arena *arena)
{
	free_blocks(arena->newest);
	*arena = (struct arena){ 0 };
}
