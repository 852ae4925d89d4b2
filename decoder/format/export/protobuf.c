#include "decoder/format/export/protobuf.h"

enum wire_type { WIRE_VARINT = 0, WIRE_SIZED = 2 };

static void add_tag(struct text *text, unsigned field, enum wire_type type)
{
	protobuf_varint(text, field << 3 | type);
}

void protobuf_number(struct text *text, unsigned field, uint64_t value)
{
	add_tag(text, field, WIRE_VARINT);
	protobuf_varint(text, value);
}

void protobuf_bytes(struct text *text, unsigned field, const void *bytes, size_t size)
{
	add_tag(text, field, WIRE_SIZED);
	protobuf_varint(text, size);
	text_add_bytes(text, bytes, size);
}

void protobuf_string(struct text *text, unsigned field, const char *string)
{
	protobuf_bytes(text, field, string, strlen(string));
}

/* Leaves one byte for the size, which is enough for most messages. */
size_t protobuf_begin(struct text *text, unsigned field)
{
	add_tag(text, field, WIRE_SIZED);
	text_add_char(text, 0);
	return text->length;
}

void protobuf_end(struct text *text, size_t begun)
{
	size_t size = text->length - begun, extra = 0;

	for (size_t rest = size >> 7; rest; rest >>= 7)
		extra++;
	if (text->failed || !text_reserve(text, extra))
		return;
	if (extra)
		memmove(text->data + begun + extra, text->data + begun, size);
	text->length += extra;
	for (size_t i = 0; i <= extra; i++, size >>= 7)
		text->data[begun - 1 + i] = (char)(i < extra ? size | 0x80 : size);
}
