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

/* Pads to `width`, and returns the end of room for `count` digits, or NULL. */
static char *claim_digits(struct text *text, size_t count, unsigned width, char pad)
{
	if (width > count)
		text_repeat(text, pad, width - count);
	if (!text_reserve(text, count))
		return NULL;
	text->length += count;
	return text->data + text->length;
}

void text_add_decimal(struct text *text, uint64_t value, unsigned width, char pad)
{
	size_t count = 1;

	for (uint64_t power = 10; count < 20 && value >= power; power *= 10)
		count++;
	for (char *end = claim_digits(text, count, width, pad); end && count--; value /= 10)
		*--end = (char)('0' + value % 10);
}

void text_add_signed(struct text *text, int64_t value)
{
	if (value < 0)
		text_add_char(text, '-');
	text_add_decimal(text, value < 0 ? -(uint64_t)value : (uint64_t)value, 0, ' ');
}

void text_add_hex(struct text *text, uint64_t value, unsigned width, char pad)
{
	size_t count = (size_t)(67 - __builtin_clzll(value | 1)) / 4;

	for (char *end = claim_digits(text, count, width, pad); end && count--; value >>= 4)
		*--end = "0123456789abcdef"[value & 15];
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
