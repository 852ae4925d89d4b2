/* Writes the wire format of protocol buffers into a text. */
#pragma once

#include "base/text.h"

/* A bare number, as in a packed field. */
static inline void protobuf_varint(struct text *text, uint64_t value)
{
	enum { LONGEST = 10 };

	if (!text_reserve(text, LONGEST))
		return;
	for (; value >= 0x80; value >>= 7)
		text->data[text->length++] = (char)(value | 0x80);
	text->data[text->length++] = (char)value;
}

void protobuf_number(struct text *text, unsigned field, uint64_t value);
void protobuf_bytes(struct text *text, unsigned field, const void *bytes, size_t size);
void protobuf_string(struct text *text, unsigned field, const char *string);

/* A message or a packed field is what is added between these two. They nest. */
size_t protobuf_begin(struct text *text, unsigned field);
void protobuf_end(struct text *text, size_t begun);
