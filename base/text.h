/*
 * A growing buffer of text or bytes. A zeroed one is empty and ready for use.
 *
 * Running out of memory is remembered in `failed` and drops what is added, so a writer checks once
 * at its end. The numbers are written without printf, which is what makes a line per branch cheap.
 */
#pragma once

#include <stdarg.h>
#include <string.h>

#include "base/cursor.h"

struct text {
	char *data; /* not terminated: see text_string() */
	size_t length, capacity;
	bool failed;
};

bool text_grow(struct text *text, size_t extra);

/* Makes room for `extra` more bytes at data + length. */
static inline bool text_reserve(struct text *text, size_t extra)
{
	return likely(text->capacity - text->length > extra) || text_grow(text, extra);
}

static inline void text_add_bytes(struct text *text, const void *bytes, size_t size)
{
	if (!size || !text_reserve(text, size))
		return;
	memcpy(text->data + text->length, bytes, size);
	text->length += size;
}

static inline void text_add(struct text *text, const char *string)
{
	text_add_bytes(text, string, strlen(string));
}

static inline void text_add_char(struct text *text, char c)
{
	if (text_reserve(text, 1))
		text->data[text->length++] = c;
}

void text_repeat(struct text *text, char c, size_t times);
/* Right-aligned in at least `width` columns, which are filled with `pad`. */
void text_add_decimal(struct text *text, uint64_t value, unsigned width, char pad);
void text_add_signed(struct text *text, int64_t value);
/* Like text_add_decimal(), in lower-case hexadecimal, with no prefix. */
void text_add_hex(struct text *text, uint64_t value, unsigned width, char pad);
void text_printf(struct text *text, const char *format, ...) PRINTF_LIKE(2, 3);
void text_vprintf(struct text *text, const char *format, va_list args) PRINTF_LIKE(2, 0);

/* The text so far, terminated. It is valid until the next change. */
const char *text_string(struct text *text);

static inline struct bytes text_bytes(const struct text *text)
{
	return (struct bytes){ (const uint8_t *)text->data, text->length };
}

static inline void text_clear(struct text *text)
{
	text->length = 0;
}

void text_deinit(struct text *text);
