/* Appends the pieces that perf.data is made of, in this machine's byte order. */
#pragma once

#include "base/text.h"

static inline void add_u16(struct text *out, uint16_t value)
{
	text_add_bytes(out, &value, sizeof(value));
}

static inline void add_u32(struct text *out, uint32_t value)
{
	text_add_bytes(out, &value, sizeof(value));
}

static inline void add_u64(struct text *out, uint64_t value)
{
	text_add_bytes(out, &value, sizeof(value));
}

/* A string and at least one zero, up to a multiple of `alignment` bytes. */
static inline void add_padded(struct text *out, const char *string, size_t alignment)
{
	text_add(out, string);
	text_repeat(out, 0, alignment - strlen(string) % alignment);
}

/* Returns where the record starts, for record_end(), which fills in its size. */
static inline size_t record_begin(struct text *out, uint32_t type, uint16_t misc)
{
	size_t start = out->length;

	add_u32(out, type);
	add_u16(out, misc);
	add_u16(out, 0);
	return start;
}

static inline void record_end(struct text *out, size_t start)
{
	uint16_t size = out->length - start;

	if (!out->failed)
		memcpy(out->data + start + 6, &size, sizeof(size));
}
