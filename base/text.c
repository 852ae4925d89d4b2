#include "base/text.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/vector.h"

bool text_grow(struct text *text, size_t extra)
{
	/* One byte always stays free for the terminator. */
	if (extra < SIZE_MAX)
		text->data = vector_grown(text->data, &text->capacity, text->length,
					  MAX(extra + 1, 64), 1);
	if (text->capacity - text->length > extra)
		return true;
	text->failed = true;
	return false;
}

void text_repeat(struct text *text, char c, size_t times)
{
	if (!text_reserve(text, times))
		return;
	memset(text->data + text->length, c, times);
	text->length += times;
}

static ALWAYS_INLINE void add_number(struct text *text, uint64_t value, unsigned base,
				     unsigned width, char pad)
{
	char digits[20];
	size_t count = 0;

	do {
		digits[sizeof(digits) - ++count] = "0123456789abcdef"[value % base];
		value /= base;
	} while (value);
	if (width > count)
		text_repeat(text, pad, width - count);
	text_add_bytes(text, digits + sizeof(digits) - count, count);
}

void text_add_decimal(struct text *text, uint64_t value, unsigned width, char pad)
{
	add_number(text, value, 10, width, pad);
}

void text_add_signed(struct text *text, int64_t value)
{
	if (value < 0)
		text_add_char(text, '-');
	text_add_decimal(text, value < 0 ? -(uint64_t)value : (uint64_t)value, 0, ' ');
}

void text_add_hex(struct text *text, uint64_t value, unsigned width, char pad)
{
	add_number(text, value, 16, width, pad);
}

void text_printf(struct text *text, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	text_vprintf(text, format, args);
	va_end(args);
}

void text_vprintf(struct text *text, const char *format, va_list args)
{
	for (size_t needed = 0; text_reserve(text, needed);) {
		size_t room = text->capacity - text->length;
		va_list copy;

		va_copy(copy, args);
		int length = vsnprintf(text->data + text->length, room, format, copy);
		va_end(copy);
		if (length < 0) {
			text->failed = true;
			return;
		}
		needed = (size_t)length;
		if (needed < room) {
			text->length += needed;
			return;
		}
	}
}

const char *text_string(struct text *text)
{
	if (!text->data)
		return "";
	text->data[text->length] = '\0';
	return text->data;
}

void text_deinit(struct text *text)
{
	free(text->data);
	*text = (struct text){ 0 };
}
