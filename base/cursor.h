/*
 * The checked reader for untrusted bytes.
 *
 * A read past the end yields zeros and is remembered, so a parser can read a whole structure field
 * by field and ask cursor_overran() once. Nothing needs to be aligned. A cursor borrows its bytes.
 */
#pragma once

#include <string.h>

#include "base/compiler.h"

/* Bytes that belong to someone else. */
struct bytes {
	const uint8_t *data;
	size_t size;
};

struct cursor {
	const uint8_t *at;
	size_t left;
	bool swapped; /* the bytes are in the other byte order than this machine's */
	bool overran;
};

#define HOST_IS_BIG_ENDIAN (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)

static inline struct cursor cursor_over(struct bytes bytes, bool swapped)
{
	return (struct cursor){ .at = bytes.data, .left = bytes.size, .swapped = swapped };
}

static inline struct cursor cursor_little_endian(struct bytes bytes)
{
	return cursor_over(bytes, HOST_IS_BIG_ENDIAN);
}

static inline size_t cursor_left(const struct cursor *c)
{
	return c->left;
}

static inline bool cursor_overran(const struct cursor *c)
{
	return c->overran;
}

static inline void cursor_fail(struct cursor *c)
{
	c->overran = true;
	c->left = 0;
}

/* The next `size` bytes, or none if there are not that many. */
static inline struct bytes cursor_bytes(struct cursor *c, uint64_t size)
{
	struct bytes taken = { c->at, (size_t)size };

	if (unlikely(size > c->left)) {
		cursor_fail(c);
		return (struct bytes){ NULL, 0 };
	}
	if (size) {
		c->at += size;
		c->left -= (size_t)size;
	}
	return taken;
}

/* The bytes of `count` items, however large the product. `item_size` is not 0. */
static inline struct bytes cursor_array(struct cursor *c, uint64_t count, size_t item_size)
{
	return cursor_bytes(c, count > c->left / item_size ? UINT64_MAX : count * item_size);
}

static inline void cursor_skip(struct cursor *c, uint64_t size)
{
	cursor_bytes(c, size);
}

/* A cursor over the next `size` bytes. If they are not there, both cursors have overrun. */
static inline struct cursor cursor_split(struct cursor *c, uint64_t size)
{
	struct cursor part = cursor_over(cursor_bytes(c, size), c->swapped);

	part.overran = c->overran;
	return part;
}

/* A cursor over `size` bytes that start `offset` bytes ahead of `c`, which does not move. */
static inline struct cursor cursor_window(struct cursor c, uint64_t offset, uint64_t size)
{
	cursor_skip(&c, offset);
	return cursor_split(&c, size);
}

/* Fills `out` with the next `size` bytes, or with zeros. */
static inline void cursor_copy(struct cursor *c, void *out, size_t size)
{
	struct bytes taken = cursor_bytes(c, size);

	if (likely(taken.data))
		memcpy(out, taken.data, size);
	else
		memset(out, 0, size);
}

static inline uint8_t cursor_u8(struct cursor *c)
{
	uint8_t value;

	cursor_copy(c, &value, sizeof(value));
	return value;
}

static inline uint16_t cursor_u16(struct cursor *c)
{
	uint16_t value;

	cursor_copy(c, &value, sizeof(value));
	return c->swapped ? __builtin_bswap16(value) : value;
}

static inline uint32_t cursor_u32(struct cursor *c)
{
	uint32_t value;

	cursor_copy(c, &value, sizeof(value));
	return c->swapped ? __builtin_bswap32(value) : value;
}

static inline uint64_t cursor_u64(struct cursor *c)
{
	uint64_t value;

	cursor_copy(c, &value, sizeof(value));
	return c->swapped ? __builtin_bswap64(value) : value;
}

/* Of 8 bytes, or else of 4. */
static inline uint64_t cursor_word(struct cursor *c, size_t size)
{
	return size == 8 ? cursor_u64(c) : cursor_u32(c);
}

/* A string that ends within the cursor's bytes, or "" and an overrun. It is not copied. */
static inline const char *cursor_string(struct cursor *c)
{
	const uint8_t *start = c->at;
	const uint8_t *nul = c->left ? memchr(start, 0, c->left) : NULL;

	if (!nul) {
		cursor_fail(c);
		return "";
	}
	cursor_skip(c, (size_t)(nul - start) + 1);
	return (const char *)start;
}
